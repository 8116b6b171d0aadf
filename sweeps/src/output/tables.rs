//! The columns of `cells.csv`, `values.csv`, `values.parquet`, `wraps.csv` and `vmaf.csv`.

use std::collections::HashMap;
use std::io::{self, Write};

use polars::prelude::{
    Column, CsvWriter, DataFrame, NamedFrom, ParquetWriter, PolarsResult, SerWriter, Series,
};
use twinproof_oracles::Enclosure;

use crate::model::Impact;
use crate::study::{Study, TermRecord};
use crate::text;
use crate::verdict::Verdict;

/// A column with one value from each row. `None` is an empty field.
fn column<R, T>(name: &str, rows: &[R], value: impl Fn(&R) -> T) -> Column
where
    Series: NamedFrom<Vec<T>, [T]>,
{
    Series::new(name.into(), rows.iter().map(value).collect::<Vec<T>>()).into()
}

pub fn cells(studies: &[Study]) -> Vec<Column> {
    let rows: Vec<_> = studies
        .iter()
        .flat_map(|study| study.cells.iter().map(move |cell| (study, cell)))
        .collect();
    vec![
        column("fixture", &rows, |(study, _)| study.fixture.as_str()),
        column("feature", &rows, |(study, _)| study.spec.to_string()),
        column("backend", &rows, |(_, cell)| cell.backend.as_str()),
        column("verdict", &rows, |(_, cell)| cell.judgement.verdict.name()),
        column("frames", &rows, |(study, _)| study.frames as i64),
        column("identical_frames", &rows, |(_, cell)| cell.judgement.identical_frames as i64),
        column("max_abs_diff", &rows, |(_, cell)| cell.judgement.max_abs_diff),
        column("vacuous", &rows, |(_, cell)| cell.judgement.vacuous),
        column("reason", &rows, |(_, cell)| cell.judgement.reason.as_str()),
        column("weak", &rows, |(_, cell)| cell.judgement.weak),
        column("required", &rows, |(_, cell)| cell.required.map(Verdict::name)),
        column("contract", &rows, |(_, cell)| cell.standing.name()),
    ]
}

pub fn values(studies: &[Study]) -> Vec<Column> {
    let specs: Vec<String> = studies.iter().map(|study| study.spec.to_string()).collect();
    let mut rows = Vec::new();
    for (study, spec) in studies.iter().zip(&specs) {
        let Ok(findings) = &study.findings else { continue };
        let classes: HashMap<_, _> =
            findings.classes.iter().map(|term| (&term.name, term.class.describe())).collect();
        for cell in &study.cells {
            rows.extend(cell.readings.iter().map(|reading| {
                let term = &findings.terms[reading.term];
                ValueRow {
                    cell: [&study.fixture, spec, &cell.backend],
                    term,
                    value: reading.value,
                    error: reading.error,
                    class: classes.get(&term.name).copied(),
                    tier: findings.tier.map(|tier| tier.name()),
                }
            }));
        }
    }
    let enclosed = |name, part: fn(&Enclosure) -> Option<f64>| {
        column(name, &rows, |row| row.term.enclosure.as_ref().and_then(part))
    };
    vec![
        column("fixture", &rows, |row| row.cell[0]),
        column("feature", &rows, |row| row.cell[1]),
        column("backend", &rows, |row| row.cell[2]),
        column("frame", &rows, |row| row.term.frame.map(|frame| frame as i64)),
        column("term", &rows, |row| row.term.name.as_str()),
        column("value", &rows, |row| row.value),
        column("reference", &rows, |row| row.term.reference),
        enclosed("oracle", Enclosure::oracle),
        enclosed("radius", |enclosure| Some(enclosure.radius())),
        column("error", &rows, |row| row.error),
        enclosed("bound", |enclosure| Some(enclosure.bound())),
        enclosed("probable_bound", |enclosure| Some(enclosure.probable_bound())),
        column("kind", &rows, |row| if row.term.is_output { "output" } else { "intermediate" }),
        column("class", &rows, |row| row.class),
        column("tier", &rows, |row| row.tier),
        column("unbounded_at", &rows, |row| {
            Some(row.term.unbounded_at.join(" ")).filter(|sites| !sites.is_empty())
        }),
        column("libm_shift", &rows, |row| row.term.libm_shift),
        column("log2f_shift", &rows, |row| row.term.log2f_shift),
    ]
}

struct ValueRow<'a> {
    /// The fixture, the feature and the backend.
    cell: [&'a str; 3],
    term: &'a TermRecord,
    value: Option<f64>,
    error: Option<f64>,
    class: Option<&'static str>,
    tier: Option<&'static str>,
}

pub fn wraps(studies: &[Study]) -> Vec<Column> {
    let mut rows = Vec::new();
    for study in studies {
        for site in study.findings.iter().flat_map(|findings| &findings.sites) {
            let wraps = site.headroom.iter().flat_map(|headroom| &headroom.wraps);
            rows.extend(wraps.map(|wrap| (study, site.name, wrap)));
        }
    }
    vec![
        column("fixture", &rows, |(study, ..)| study.fixture.as_str()),
        column("feature", &rows, |(study, ..)| study.spec.to_string()),
        column("site", &rows, |(_, site, _)| *site),
        column("frame", &rows, |(.., wrap)| wrap.frame as i64),
        column("part", &rows, |(.., wrap)| wrap.part),
        column("y", &rows, |(.., wrap)| wrap.y as i64),
        column("x", &rows, |(.., wrap)| wrap.x as i64),
        column("exact", &rows, |(.., wrap)| wrap.exact.to_string()),
        column("stored", &rows, |(.., wrap)| wrap.stored.to_string()),
    ]
}

pub fn vmaf(impact: &Impact) -> Vec<Column> {
    let all = impact.predictions.iter();
    let rows: Vec<_> =
        all.flat_map(|one| one.frames.iter().map(move |frame| (one, frame))).collect();
    vec![
        column("fixture", &rows, |(one, _)| one.fixture.as_str()),
        column("backend", &rows, |(one, _)| one.backend.as_str()),
        column("frame", &rows, |(_, (frame, ..))| *frame as i64),
        column("vmaf", &rows, |(_, (_, vmaf, _))| *vmaf),
        column("reference", &rows, |(_, (.., reference))| *reference),
    ]
}

pub fn write_csv(columns: Vec<Column>, file: &mut dyn Write) -> io::Result<()> {
    // The spelling of numbers is part of the format, so it is not left to the library.
    let spelled = columns.into_iter().map(|numbers| match numbers.f64() {
        Ok(values) => {
            let values: Vec<Option<f64>> = values.iter().collect();
            column(numbers.name(), &values, |value| value.map(text::round_trip))
        }
        Err(_) => numbers,
    });
    write_frame(spelled.collect(), |frame| CsvWriter::new(file).finish(frame))
}

pub fn write_parquet(columns: Vec<Column>, file: &mut dyn Write) -> io::Result<()> {
    write_frame(columns, |frame| ParquetWriter::new(file).finish(frame).map(drop))
}

fn write_frame(
    columns: Vec<Column>,
    write: impl FnOnce(&mut DataFrame) -> PolarsResult<()>,
) -> io::Result<()> {
    let frame = DataFrame::new_infer_height(columns);
    frame.and_then(|mut frame| write(&mut frame)).map_err(io::Error::other)
}
