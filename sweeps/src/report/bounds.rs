//! The error and the bound of each output, where no bound exists, and the undecided branches.

use super::document::{Block, Table};
use super::{Detail, Section, titled};
use crate::record::{Findings, Term};
use crate::text;

const FIGURES: [&str; 6] =
    ["error", "bound", "bound / error", "probable bound", "tier", "values with a bound"];

pub(super) fn blocks(section: &Section, detail: Detail) -> Vec<Block> {
    let mut blocks = bounds(section, detail);
    blocks.extend(unbounded(section));
    if detail == Detail::Brief {
        return blocks;
    }
    let branches = section.findings().flat_map(|(fixture, findings)| {
        let undecided = findings.undecided_branches.iter();
        undecided.map(move |(site, count)| (vec![site.clone(), count.to_string()], fixture))
    });
    let header = ["site", "comparisons that the error could flip"];
    blocks.extend(section.shared_table("Undecided branches", &header, branches));
    blocks
}

/// One output of one frame, with the tier of its oracle.
type Certified<'a> = (&'a Term, &'a str);

fn outputs(findings: &Findings) -> impl Iterator<Item = (&str, Certified<'_>)> {
    let outputs = findings.terms.iter().filter(|term| term.is_output);
    outputs.filter_map(|term| Some((term.name.as_str(), (term, findings.tier.as_deref()?))))
}

fn bounds(section: &Section, detail: Detail) -> Vec<Block> {
    let row = |labels: &[&str], values: &[Certified]| -> Vec<String> {
        labels.iter().map(|&label| label.to_owned()).chain(figures(values)).collect()
    };
    let pooled = text::grouped(section.findings().flat_map(|(_, findings)| outputs(findings)));
    let rows = pooled.iter().map(|(term, values)| row(&[term], values));
    let mut blocks =
        titled("Error and bound", Table::new(&[&["term"], &FIGURES[..]].concat(), rows));

    if detail == Detail::Full && section.findings().count() > 1 && !blocks.is_empty() {
        let rows = section.findings().flat_map(|(fixture, findings)| {
            let terms = text::grouped(outputs(findings)).into_iter();
            terms.map(move |(term, values)| row(&[fixture, term], &values))
        });
        let table = Table::new(&[&["fixture", "term"], &FIGURES[..]].concat(), rows);
        blocks.push(Block::Fold("Fixture by fixture".to_owned(), table));
    }
    blocks
}

/// The largest figures over the values that have a bound, or over all if none has.
fn figures(values: &[Certified]) -> [String; 6] {
    let all: Vec<&Term> = values.iter().map(|&(term, _)| term).collect();
    let bounded: Vec<&Term> = all.iter().copied().filter(|term| has_bound(term)).collect();
    let largest = |figure: fn(&Term) -> Option<f64>| {
        let terms = if bounded.is_empty() { &all } else { &bounded };
        terms.iter().filter_map(|term| figure(term)).reduce(f64::max)
    };
    let error = largest(|term| term.error);
    let bound = largest(|term| term.bound).filter(|bound| bound.is_finite());
    let probable = largest(|term| term.probable_bound);
    let ratio = bound.zip(error).map(|(bound, error)| bound / error);
    let finite_or = |figure: Option<f64>, word: &str| {
        figure.filter(|figure| figure.is_finite()).map_or(word.to_owned(), text::rounded)
    };
    [
        error.map_or("undecided".to_owned(), text::rounded),
        finite_or(bound, "unbounded"),
        finite_or(ratio, "-"),
        finite_or(probable, "-"),
        text::list(text::distinct(values.iter().map(|(_, tier)| tier))),
        format!("{} of {}", bounded.len(), all.len()),
    ]
}

fn has_bound(term: &Term) -> bool {
    term.finite_bound().is_some()
}

fn unbounded(section: &Section) -> Vec<Block> {
    let rows = section.findings().flat_map(|(fixture, findings)| {
        let lost = outputs(findings).filter(|(_, (term, _))| !has_bound(term));
        let by_sites = text::grouped(lost.map(|(name, (term, _))| (&term.unbounded_at, name)));
        by_sites.into_iter().map(move |(sites, terms)| {
            (vec![text::list(text::distinct(terms)), text::list(sites)], fixture)
        })
    });
    section.shared_table("Unbounded", &["terms", "sites where the bound was lost"], rows)
}
