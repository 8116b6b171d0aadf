//! What an arithmetic provides to become an ADM extractor: each stage, on one row.

use std::ops::Range;

use twinproof::Sample;
use twinproof::trace::Trace;

use super::rows::Rows;
use crate::host::adm::{AIM, NUM, Norms, Sums};

/// The first of three detail bands in a row of signals.
pub const REFERENCE: usize = 0;
pub const RESTORED: usize = 3;
pub const ADDITIVE: usize = 6;
pub const DISTORTED: usize = 9;
pub const SIGNAL_ROWS: usize = 12;

/// Each part that is masked, and the signal that masks it.
pub const MASKED_PARTS: [(usize, usize); 2] = [(NUM, ADDITIVE), (AIM, RESTORED)];

/// One row of weighted signals, as the masking stage reads it.
pub struct Weighted<T> {
    /// What each sum raises to a power, by part and band: the first three signals, in order.
    pub magnitudes: Rows<T>,
    /// What the restored and the additive signal contribute to thresholds, three rows for each.
    pub masks: Rows<T>,
}

impl<T: Copy + Default> Weighted<T> {
    pub const MASK_ROWS: usize = 6;

    pub fn new(width: usize) -> Self {
        Self { magnitudes: Rows::new(width, 9), masks: Rows::new(width, Self::MASK_ROWS) }
    }
}

/// The first of a signal's rows in [`Weighted::masks`].
pub const fn mask_rows(signal: usize) -> usize {
    signal - RESTORED
}

/// The stages of one scale. Each computes at least the `columns` that it is given.
pub trait Stages: Send + Sync + 'static {
    type Value: Copy + Default + Send + Sync;
    type Sum: Copy + Default + Send;

    /// The wavelet's vertical pass at scale 0.
    fn filter_samples<T: Sample>(
        &self,
        rows: [&[T]; 4],
        columns: &Range<usize>,
        phases: &mut Rows<Self::Value>,
    );

    /// The vertical pass at the other scales.
    fn filter_approximation(
        &self,
        rows: [&[Self::Value]; 4],
        columns: &Range<usize>,
        phases: &mut Rows<Self::Value>,
    );

    /// The horizontal pass, into the approximation and the three detail bands.
    fn filter_row(
        &self,
        phases: &Rows<Self::Value>,
        columns: &Range<usize>,
        bands: [&mut [Self::Value]; 4],
    );

    /// Splits the distorted signal into the restored and the additive one, and weighs them.
    /// It leaves the restored one in `signals`.
    fn weigh(
        &self,
        signals: &mut Rows<Self::Value>,
        columns: &Range<usize>,
        weighted: &mut Weighted<Self::Value>,
    );

    /// The sums over exactly `columns` of the middle one of three rows, which are at `slots` of
    /// `ring`. Its magnitudes may be overwritten. A trace needs each part's row of `thresholds`.
    fn pool(
        &self,
        ring: &mut [Weighted<Self::Value>; 3],
        slots: [usize; 3],
        columns: &Range<usize>,
        thresholds: &mut Rows<Self::Value>,
        is_traced: bool,
    ) -> Sums<Self::Sum>;

    fn close(&self, rows: &[Sums<Self::Sum>], trace: Option<&mut Trace>) -> Norms;

    fn record(trace: &mut Trace, name: String, width: usize, plane: Vec<Self::Value>);
}
