//! Writes columns as CSV or Parquet.

use std::io::{self, Write};

use polars::prelude::{Column, CsvWriter, DataFrame, ParquetWriter, PolarsResult, SerWriter};

use super::tables::column;
use crate::text;

pub fn write_csv(columns: Vec<Column>, file: &mut dyn Write) -> io::Result<()> {
    write_csv_batches([columns], file)
}

pub fn write_csv_batches(
    batches: impl IntoIterator<Item = Vec<Column>>,
    file: &mut dyn Write,
) -> io::Result<()> {
    let written = batches.into_iter().enumerate().try_for_each(|(index, columns)| {
        let mut frame = DataFrame::new_infer_height(columns.into_iter().map(spelled).collect())?;
        CsvWriter::new(&mut *file).include_header(index == 0).finish(&mut frame)
    });
    written.map_err(io::Error::other)
}

/// The spelling of numbers is part of the format, so it is not left to the library.
fn spelled(field: Column) -> Column {
    if let Ok(values) = field.f64() {
        let values: Vec<Option<f64>> = values.iter().collect();
        column(field.name(), &values, |value| value.map(text::round_trip))
    } else if let Ok(texts) = field.str() {
        column(field.name(), &texts.iter().collect::<Vec<_>>(), |text| text.map(inert))
    } else {
        field
    }
}

/// `text` with an apostrophe before it, if a spreadsheet would take it for a formula.
pub fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && text.parse::<i128>().is_err() { format!("'{text}") } else { text.to_owned() }
}

pub fn write_parquet(
    batches: impl Iterator<Item = Vec<Column>>,
    file: &mut dyn Write,
) -> io::Result<()> {
    let write = || -> PolarsResult<()> {
        let mut frames = batches.map(DataFrame::new_infer_height);
        let Some(first) = frames.next().transpose()? else { return Ok(()) };
        let mut writer = ParquetWriter::new(file).batched(first.schema())?;
        [Ok(first)].into_iter().chain(frames).try_for_each(|frame| writer.write_batch(&frame?))?;
        writer.finish().map(drop)
    };
    write().map_err(io::Error::other)
}
