//! The three layouts of a log. Each parser takes lower-case text, and says what is wrong with it.

use std::collections::BTreeMap;

use quick_xml::events::{BytesStart, Event};
use serde::Deserialize;

use super::Log;

const CUT_SHORT: &str = "it is cut short";

pub fn parse(text: &str) -> Result<Log, String> {
    match text.trim_start_matches('"') {
        "" => Err("it is empty".to_owned()),
        start if start.starts_with('{') => json(text),
        start if start.starts_with('<') => xml(text),
        start if start.starts_with("frame") => csv(text),
        _ => Err("it is not libvmaf's JSON, XML or CSV".to_owned()),
    }
}

#[derive(Deserialize)]
struct JsonLog {
    version: Option<String>,
    frames: Vec<JsonFrame>,
    #[serde(default)]
    aggregate_metrics: BTreeMap<String, Option<f64>>,
    #[serde(default)]
    feature_backends: Vec<JsonBackend>,
}

#[derive(Deserialize)]
struct JsonFrame {
    framenum: usize,
    metrics: BTreeMap<String, Option<f64>>,
}

#[derive(Deserialize)]
struct JsonBackend {
    extractor: String,
    backend: String,
}

fn json(text: &str) -> Result<Log, String> {
    let parsed: JsonLog = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => CUT_SHORT.to_owned(),
        false => format!("it is not libvmaf's JSON: {error}"),
    })?;
    let with_nan = |(key, value): (String, Option<f64>)| (key, value.unwrap_or(f64::NAN));
    let backends = parsed.feature_backends.into_iter();
    let mut log = Log {
        version: parsed.version,
        aggregates: parsed.aggregate_metrics.into_iter().map(with_nan).collect(),
        extractor_backends: backends.map(|each| (each.extractor, each.backend)).collect(),
        nan_is_null: true,
        ..Log::default()
    };
    for frame in parsed.frames {
        log.push(frame.framenum, frame.metrics.into_iter().map(with_nan))?;
    }
    Ok(log)
}

fn xml(text: &str) -> Result<Log, String> {
    if !text.ends_with("</vmaf>") {
        return Err(
            if text.contains("<vmaf") { CUT_SHORT } else { "it is not libvmaf's XML" }.into()
        );
    }
    let (mut reader, mut log) = (quick_xml::Reader::from_str(text), Log::default());
    loop {
        let element = match reader.read_event().map_err(|error| format!("bad XML: {error}"))? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => return Ok(log),
            _ => continue,
        };
        let mut attributes = attributes(&element)?;
        match element.name().as_ref() {
            b"vmaf" => log.version = attributes.remove("version"),
            b"params" => {
                let side = |name| attributes.get(name)?.parse().ok();
                log.size = side("qualitywidth").zip(side("qualityheight"));
            }
            b"frame" => {
                let frame = attributes.remove("framenum").ok_or("a frame has no frameNum")?;
                log.push(frame_number(&frame)?, numbers(attributes)?)?;
            }
            b"aggregate_metrics" => log.aggregates.extend(numbers(attributes)?),
            _ => {}
        }
    }
}

fn attributes(element: &BytesStart) -> Result<BTreeMap<String, String>, String> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    let pairs = element.attributes().map(|attribute| {
        let attribute = attribute.map_err(|error| format!("bad XML: {error}"))?;
        Ok((text(attribute.key.as_ref()), text(&attribute.value)))
    });
    pairs.collect()
}

/// libvmaf ends every line with a comma. It leaves out a value that it does not have, comma and
/// all, so the values of a short line cannot be matched to their keys.
fn csv(text: &str) -> Result<Log, String> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    let header = reader.headers().map_err(|error| error.to_string())?.clone();
    if header.len() == 1 {
        // A spreadsheet also rounds to 15 digits, which would pass for a difference.
        return Err("its header has no commas: give the file that libvmaf wrote, \
                    not a spreadsheet's copy"
            .to_owned());
    }
    let mut log = Log::default();
    for row in reader.records() {
        let row = row.map_err(|error| error.to_string())?;
        if row.iter().all(str::is_empty) {
            continue;
        }
        if row.len() != header.len() {
            let (frame, found, wanted) = (&row[0], row.len(), header.len());
            return Err(format!(
                "the line of frame {frame} has {found} fields, not {wanted}: \
                 it is cut short, or values are missing"
            ));
        }
        let fields = header.iter().zip(&row).skip(1).filter(|(_, field)| !field.is_empty());
        let fields = fields.map(|(key, field)| (key.to_owned(), field.to_owned()));
        log.push(frame_number(&row[0])?, numbers(fields)?)?;
    }
    Ok(log)
}

fn frame_number(text: &str) -> Result<usize, String> {
    text.parse().map_err(|_| format!("`{text:.40}` is not a frame number"))
}

fn numbers(
    fields: impl IntoIterator<Item = (String, String)>,
) -> Result<Vec<(String, f64)>, String> {
    // Microsoft's printf writes a NaN as `-nan(ind)`.
    let number = |(key, text): (String, String)| match text.trim_end_matches("(ind)").parse() {
        Ok(value) => Ok((key, value)),
        Err(_) => Err(format!("{key:.80} is `{text:.40}`, which is not a number")),
    };
    fields.into_iter().map(number).collect()
}
