//! The evidence, for people: the report's sections, and the summary on the terminal.

mod bounds;
mod causes;
mod classes;
mod document;
mod html;
mod markdown;
mod model;
mod plot;
mod setting;
mod sites;
mod terminal;
mod verdicts;

use twinproof::{Result, Spec};

pub use causes::{heat_map_path, heat_map_svg};
pub use plot::plot_path;
pub use terminal::summary;

use crate::model::Impact;
use crate::provenance::Provenance;
use crate::study::{Cell, Findings, Study};
use crate::text;
use document::{Block, Document, Table};

/// A table with more rows than this is folded away under its title.
const UNFOLDED_ROWS: usize = 24;

/// A finished sweep.
pub struct Run {
    pub provenance: Provenance,
    pub specs: Vec<Spec>,
    pub studies: Vec<Study>,
    /// The scores of `--model`.
    pub impact: Option<Impact>,
}

impl Run {
    fn cells(&self) -> impl Iterator<Item = (&Study, &Cell)> {
        self.studies.iter().flat_map(|study| study.cells.iter().map(move |cell| (study, cell)))
    }

    fn sections(&self) -> impl Iterator<Item = Section<'_>> {
        self.specs.iter().map(|spec| {
            let studies = self.studies.iter().filter(|study| study.spec == *spec).collect();
            Section { spec, studies }
        })
    }
}

/// The studies of one feature.
struct Section<'a> {
    spec: &'a Spec,
    studies: Vec<&'a Study>,
}

impl<'a> Section<'a> {
    /// Each fixture on which the reference ran, with what it showed.
    fn findings(&self) -> impl Iterator<Item = (&'a str, &'a Findings)> {
        let ran = |study: &&'a Study| Some((study.fixture.as_str(), study.findings.as_ref().ok()?));
        self.studies.iter().filter_map(ran)
    }

    /// The shortest way to name some of the fixtures.
    fn name_fixtures(&self, some: &[&str]) -> String {
        let in_domain = self.studies.iter().filter(|study| study.is_in_domain());
        let in_domain: Vec<&str> = in_domain.map(|study| study.fixture.as_str()).collect();
        let others: Vec<_> = in_domain.iter().filter(|name| !some.contains(name)).collect();
        let all = if in_domain.len() == self.studies.len() { "all" } else { "all in the domain" };
        match some.len() {
            0 | 1 => text::list(some),
            count if count == self.studies.len() => "all".to_owned(),
            count if count + others.len() != in_domain.len() => text::list(some),
            _ if others.is_empty() => all.to_owned(),
            count if 2 * others.len() < count => format!("{all} but {}", text::list(others)),
            _ => text::list(some),
        }
    }

    /// A titled table in which a row that several fixtures share appears once, with their names.
    fn shared_table(
        &self,
        title: &str,
        header: &[&str],
        rows: impl IntoIterator<Item = (Vec<String>, &'a str)>,
    ) -> Vec<Block> {
        let rows = text::grouped(rows).into_iter().map(|(mut row, fixtures)| {
            row.push(self.name_fixtures(&fixtures));
            row
        });
        titled(title, Table::new(&[header, &["fixtures"]].concat(), rows))
    }
}

/// Nothing for an empty table, and a fold for a long one.
fn titled(title: &str, table: Table) -> Vec<Block> {
    match table.rows.len() {
        0 => Vec::new(),
        1..=UNFOLDED_ROWS => vec![Block::Heading(3, title.to_owned()), Block::Table(table)],
        rows => {
            vec![Block::Heading(3, title.to_owned()), Block::Fold(text::count(rows, "row"), table)]
        }
    }
}

pub fn document(run: &Run) -> Result<Document> {
    let mut blocks = vec![
        Block::Paragraph(verdicts::conclusion(run)),
        Block::Heading(2, "Verdicts".to_owned()),
        Block::Table(verdicts::matrix(run)),
    ];
    blocks.extend(run.impact.iter().flat_map(model::blocks));
    blocks.extend(causes::blocks(run)?);
    blocks.extend(setting::blocks(run));
    for section in run.sections() {
        blocks.push(Block::Heading(2, section.spec.to_string()));
        blocks.push(Block::Paragraph(section.spec.feature().summary().to_owned()));
        blocks.extend(verdicts::reasons(&section));
        blocks.extend(bounds::blocks(&section));
        blocks.extend(
            plot::figure(&section, plot_path(&run.specs, section.spec))?.map(Block::Figure),
        );
        blocks.extend(classes::blocks(&section));
        blocks.extend(sites::blocks(&section));
    }
    Ok(Document { title: "twinproof sweep".to_owned(), blocks })
}
