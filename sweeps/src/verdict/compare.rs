//! Compares a backend's values with the reference's, as bits.

use twinproof::{Series, Values};

use crate::text;

/// |a − b|: zero for the same bits, and infinite between a NaN and anything else.
pub fn distance(a: f64, b: f64) -> f64 {
    match (a - b).abs() {
        _ if Values::same_bits(a, b) => 0.0,
        gap if gap.is_nan() => f64::INFINITY,
        gap => gap,
    }
}

/// A value whose bits are not the reference's.
#[derive(Debug)]
pub(super) struct Difference<'a> {
    pub key: &'a str,
    pub frame: Option<usize>,
    pub value: f64,
    pub reference: f64,
}

impl Difference<'_> {
    pub fn size(&self) -> f64 {
        distance(self.value, self.reference)
    }

    pub fn describe(&self) -> String {
        let frame = self.frame.map(|frame| format!(" of frame {frame}")).unwrap_or_default();
        let [value, reference] = [self.value, self.reference].map(text::round_trip);
        format!("{}{frame} is {value}, not {reference}", self.key)
    }
}

#[derive(Debug)]
pub(super) struct Comparison<'a> {
    /// Keys that are missing, extra, or of the wrong length.
    pub mismatches: Vec<String>,
    pub differences: Vec<Difference<'a>>,
    /// Frames on which every per-frame value has the reference's bits.
    pub identical_frames: usize,
}

pub(super) fn compare<'a>(values: &Values, reference: &'a Values, frames: usize) -> Comparison<'a> {
    let (mut mismatches, mut differences) = (Vec::new(), Vec::new());
    for (key, expected) in reference.iter() {
        let Some(found) = values.get(key) else {
            mismatches.push(format!("{key} is missing"));
            continue;
        };
        if shape(found) != shape(expected) {
            mismatches.push(format!("{key} has {}, not {}", shape(found), shape(expected)));
            continue;
        }
        for ((frame, value), &reference) in found.iter().zip(expected.as_slice()) {
            if !Values::same_bits(value, reference) {
                differences.push(Difference { key, frame, value, reference });
            }
        }
    }
    let extra = values.iter().filter(|(key, _)| reference.get(key).is_none());
    mismatches.extend(extra.map(|(key, _)| format!("{key} is not one of the reference's keys")));

    let mut differing: Vec<usize> = differences.iter().filter_map(|found| found.frame).collect();
    differing.sort_unstable();
    differing.dedup();
    let identical_frames =
        if mismatches.is_empty() { frames.saturating_sub(differing.len()) } else { 0 };
    Comparison { mismatches, differences, identical_frames }
}

fn shape(series: &Series) -> String {
    match series {
        Series::PerFrame(values) => text::count(values.len(), "frame"),
        Series::WholeClip(_) => "one value for the clip".to_owned(),
    }
}
