//! The verdict matrix, and each cell's reason.

use super::document::{Block, Entry, Table, Tone};
use super::{Run, Section, titled};
use crate::study::Cell;
use crate::text;
use crate::verdict::{Standing, Verdict};

/// One sentence that says whether the run passed.
pub(super) fn conclusion(run: &Run) -> String {
    let cells: Vec<&Cell> = run.cells().map(|(_, cell)| cell).collect();
    let with = |standing| cells.iter().filter(|cell| cell.standing == standing).count();
    let outcome = match [Standing::Broken, Standing::Held, Standing::Untested].map(with) {
        [1, ..] => "1 contract is broken".to_owned(),
        [broken @ (2..), ..] => format!("{broken} contracts are broken"),
        [_, 0, _] => "Nothing was tested".to_owned(),
        [_, _, 0] => "Every contract holds".to_owned(),
        _ => "No contract is broken, but the skipped cells are untested".to_owned(),
    };
    let vacuous = match cells.iter().filter(|cell| is_vacuous_pass(cell)).count() {
        0 => String::new(),
        count => format!("; {count} vacuous"),
    };
    let tally = tally(&cells, |cell| cell.judgement.verdict.to_string());
    let tally = text::list(tally.iter().map(|(verdict, count)| format!("{count} {verdict}")));
    format!("{}: {tally}{vacuous}. {outcome}.", text::count(cells.len(), "cell"))
}

/// Features down, backends across. Where there are several fixtures, verdicts are counted.
pub(super) fn matrix(run: &Run) -> Table {
    let backends: Vec<&str> = run.provenance.backends.iter().map(|one| one.name.as_str()).collect();
    let rows = run.sections().map(|section| {
        let column = |index: usize| {
            let cells: Vec<&Cell> =
                section.studies.iter().map(|study| &study.cells[index]).collect();
            let counted =
                tally(&cells, flagged).into_iter().map(|(verdict, count)| match cells.len() {
                    1 => verdict,
                    _ => format!("{count} {verdict}"),
                });
            Entry { text: text::list(counted), tone: cells.iter().filter_map(|c| tone(c)).max() }
        };
        [section.spec.to_string().into()]
            .into_iter()
            .chain((0..backends.len()).map(column))
            .collect()
    });
    Table::new::<Entry>(&[&["feature"], &backends[..]].concat(), rows)
}

/// Every cell of a feature, with those that share a verdict and a reason on one row.
pub(super) fn reasons(section: &Section) -> Vec<Block> {
    let cells = section.studies.iter().flat_map(|study| {
        study.cells.iter().map(|cell| {
            let verdict = Entry { text: flagged(cell), tone: tone(cell) };
            ((cell.backend.as_str(), verdict, explained(cell)), study.fixture.as_str())
        })
    });
    let by_backend = text::grouped(cells).into_iter();
    let shared =
        by_backend.map(|((backend, verdict, why), fixtures)| ((verdict, fixtures, why), backend));
    let mut rows = text::grouped(shared);
    rows.sort_by_key(|((verdict, ..), _)| std::cmp::Reverse(verdict.tone));
    let rows = rows.into_iter().map(|((verdict, fixtures, why), backends)| {
        let fixtures = section.name_fixtures(&fixtures);
        vec![verdict, backends.join("; ").into(), fixtures.into(), why.into()]
    });
    titled("Cells", Table::new(&["verdict", "backends", "fixtures", "reason"], rows))
}

/// The reason, and what the contract asked for if that is why the cell broke it.
pub(super) fn explained(cell: &Cell) -> String {
    let (verdict, reason) = (cell.judgement.verdict, &cell.judgement.reason);
    match (cell.standing, cell.required) {
        (Standing::Broken, Some(least)) if verdict.meets(least) => {
            format!("{reason} (a weak bound, and further than 1e-4 from the reference)")
        }
        (Standing::Broken, Some(least)) if verdict != Verdict::Diverged => {
            format!("{reason} (the contract is {least})")
        }
        (Standing::Broken, _) if verdict == Verdict::Refused => {
            format!("{reason} (inside the domain)")
        }
        _ => reason.clone(),
    }
}

fn tally(cells: &[&Cell], label: fn(&Cell) -> String) -> Vec<(String, usize)> {
    let mut cells = cells.to_vec();
    cells.sort_by_key(|cell| (cell.judgement.verdict, cell.judgement.vacuous));
    let groups = text::grouped(cells.into_iter().map(|cell| (label(cell), ())));
    groups.into_iter().map(|(label, members)| (label, members.len())).collect()
}

fn is_vacuous_pass(cell: &Cell) -> bool {
    cell.judgement.vacuous && cell.judgement.verdict.meets(Verdict::Bounded)
}

fn flagged(cell: &Cell) -> String {
    let vacuous = if is_vacuous_pass(cell) { " (vacuous)" } else { "" };
    let weak = if cell.judgement.weak { " (weak)" } else { "" };
    format!("{}{weak}{vacuous}", cell.judgement.verdict)
}

fn tone(cell: &Cell) -> Option<Tone> {
    match cell.standing {
        Standing::Broken => Some(Tone::Bad),
        Standing::Untested => Some(Tone::Caution),
        Standing::Held if cell.judgement.verdict == Verdict::Diverged => Some(Tone::Caution),
        Standing::Held if !cell.judgement.vacuous => Some(Tone::Good),
        Standing::Held | Standing::Exempt => None,
    }
}
