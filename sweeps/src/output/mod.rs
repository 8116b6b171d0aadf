//! The files that a run writes.

mod atomic;
mod folder;
mod tables;

use twinproof::{Result, Spec};

pub use atomic::{check_writable, write_atomically, write_error};
pub use folder::Folder;

use crate::report::{self, Run};

const CELLS_CSV: &str = "cells.csv";
const VALUES_CSV: &str = "values.csv";
const VALUES_PARQUET: &str = "values.parquet";
const WRAPS_CSV: &str = "wraps.csv";
const VMAF_CSV: &str = "vmaf.csv";
const REPORT_MD: &str = "report.md";
const REPORT_HTML: &str = "report.html";

/// Every file that a run of `specs` may write, besides `run.json`.
pub fn file_names(specs: &[Spec]) -> Vec<String> {
    let fixed =
        [CELLS_CSV, VALUES_CSV, VALUES_PARQUET, WRAPS_CSV, VMAF_CSV, REPORT_MD, REPORT_HTML];
    let plots = specs.iter().map(|spec| report::plot_path(specs, spec));
    fixed.map(String::from).into_iter().chain(plots).collect()
}

pub fn write_run(run: &Run, folder: Folder) -> Result<()> {
    let mut staged = folder.stage()?;
    staged.write(CELLS_CSV, |file| tables::write_csv(tables::cells(&run.studies), file))?;
    staged.write(WRAPS_CSV, |file| tables::write_csv(tables::wraps(&run.studies), file))?;
    let values = tables::values(&run.studies);
    staged.write(VALUES_CSV, |file| tables::write_csv(values.clone(), file))?;
    staged.write(VALUES_PARQUET, |file| tables::write_parquet(values, file))?;
    if let Some(impact) = &run.impact {
        staged.write(VMAF_CSV, |file| tables::write_csv(tables::vmaf(impact), file))?;
    }

    let document = report::document(run)?;
    staged.write(REPORT_MD, |file| file.write_all(document.to_markdown().as_bytes()))?;
    staged.write(REPORT_HTML, |file| file.write_all(document.to_html().as_bytes()))?;
    for figure in document.figures() {
        staged.write(&figure.path, |file| file.write_all(figure.svg.as_bytes()))?;
    }
    staged.publish(&run.provenance)
}
