//! `--baseline`: the cells of an earlier run, which no cell may fall below.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use twinproof::{Error, Result};

use super::load::{open, unreadable};
use super::merge::clash;
use super::{Cell, Manifest, Run};
use crate::output::{CELLS_CSV, inert};
use crate::provenance::InputRecord;
use crate::text;
use crate::verdict::{Standing, Verdict};

/// Best first. A clean refusal is better than a wrong value, and a skipped cell has no rank.
const RANKS: [Verdict; 7] = [
    Verdict::Exact,
    Verdict::Identical,
    Verdict::Libm,
    Verdict::Bounded,
    Verdict::Refused,
    Verdict::Diverged,
    Verdict::Error,
];

pub struct Earlier {
    folder: PathBuf,
    inputs: Vec<InputRecord>,
    /// The rank and the largest difference of each cell; the best, where runs were merged.
    cells: HashMap<[String; 3], (usize, Option<f64>)>,
}

#[derive(Deserialize)]
struct Row {
    fixture: String,
    feature: String,
    backend: String,
    verdict: String,
    max_abs_diff: Option<f64>,
}

impl Earlier {
    /// It reads `cells.csv`, which a brief folder has too.
    pub fn read(folder: &Path) -> Result<Self> {
        let inputs = Manifest::read(folder)?.provenance.inputs;
        let (path, mut cells) = (folder.join(CELLS_CSV), HashMap::new());
        for row in csv::Reader::from_reader(open(&path)?).deserialize() {
            let row: Row = row.map_err(|error| unreadable(&path, error))?;
            match RANKS.iter().position(|verdict| verdict.name() == row.verdict) {
                Some(rank) => {
                    let found = (rank, row.max_abs_diff);
                    let best =
                        cells.entry([row.fixture, row.feature, row.backend]).or_insert(found);
                    if found < *best {
                        *best = found;
                    }
                }
                None if row.verdict == Verdict::Skipped.name() => {}
                None => return Err(unreadable(&path, format!("`{}` is no verdict", row.verdict))),
            }
        }
        Ok(Self { folder: folder.to_owned(), inputs, cells })
    }

    pub fn check_inputs(&self, inputs: &[InputRecord]) -> Result<()> {
        clash(inputs, &self.inputs).map_or(Ok(()), |why| Err(self.unfit(&why)))
    }

    /// Breaks each cell that got worse, and says how many were compared.
    pub fn hold(&self, run: &mut Run) -> Result<String> {
        self.check_inputs(&run.provenance.inputs)?;
        let (mut shared, mut worse) = (0, 0);
        for study in &mut run.studies {
            for cell in &mut study.cells {
                let place = [&study.fixture, &study.feature, &cell.backend].map(|name| inert(name));
                let Some(&earlier) = self.cells.get(&place) else { continue };
                shared += 1;
                if let Some(was) = decline(cell, earlier) {
                    worse += 1;
                    cell.standing = Standing::Broken;
                    let also = cell.breach.take().map(|breach| breach + "; ").unwrap_or_default();
                    cell.breach =
                        Some(format!("{also}worse than the baseline, where it was {was}"));
                }
            }
        }
        if shared == 0 && run.missing_shards().is_none() {
            return Err(self.unfit("it ran none of these cells"));
        }
        let left_out = self.cells.len().saturating_sub(shared);
        let shared = text::count(shared, "shared cell");
        Ok(format!(
            "Baseline: {worse} of {shared} got worse; {left_out} more are not in this run.\n"
        ))
    }

    fn unfit(&self, why: &str) -> Error {
        Error::Input(format!("{} cannot be the baseline: {why}", self.folder.display()))
    }
}

/// What the cell was before, if that was better.
fn decline(cell: &Cell, (rank, gap): (usize, Option<f64>)) -> Option<String> {
    let now = RANKS.iter().position(|&verdict| verdict == cell.verdict)?;
    match gap.zip(cell.max_abs_diff) {
        _ if now > rank => Some(RANKS[rank].to_string()),
        Some((before, after)) if after > before => {
            Some(format!("off by {}", text::rounded(before)))
        }
        _ => None,
    }
}
