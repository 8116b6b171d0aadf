//! Contrast sensitivity and contrast masking in binary32.
//!
//! A position's threshold is the masker's weighted magnitude over all three bands: 1/30 of each of
//! its eight neighbours, and 1/15 of its own. Those two factors are binary64.

use crate::features::adm::scale::{Scale, masking_border};
use crate::number::{Arithmetic, F32};
use crate::run::{Plane, Run};

/// One part's three bands at one position.
pub struct Weighted<A: Arithmetic> {
    pub magnitudes: [F32<A>; 3],
    /// What each adds to a neighbour's threshold.
    neighbour_shares: [F32<A>; 3],
}

pub struct Masking {
    weights: [f32; 3],
    neighbour_share: f64,
    centre_share: f64,
}

impl Masking {
    pub fn new(run: &Run, weights: [f32; 3]) -> Self {
        let shares = run.table("threshold.shares", [0.0333333351, 0.0666666701]);
        Self { weights, neighbour_share: shares[0], centre_share: shares[1] }
    }

    #[inline]
    pub fn magnitude<A: Arithmetic>(&self, band: usize, coefficient: F32<A>) -> F32<A> {
        (coefficient * self.weights[band]).abs()
    }

    pub fn weigh<A: Arithmetic>(&self, run: &Run, bands: [F32<A>; 3]) -> Weighted<A> {
        let magnitudes = [0, 1, 2].map(|band| self.magnitude(band, bands[band]));
        let share = |x: F32<A>| run.store("threshold.neighbour", x.wide() * self.neighbour_share);
        Weighted { magnitudes, neighbour_shares: magnitudes.map(share) }
    }

    /// The thresholds that part `masker` sets along the scored columns of band row `y`. Each band's
    /// nine terms are added in raster order, the centre's in binary64.
    pub fn thresholds<A: Arithmetic>(
        &self,
        run: &Run,
        scale: &Scale,
        y: usize,
        parts: &Plane<[Weighted<A>; 2]>,
        masker: usize,
    ) -> Vec<F32<A>> {
        let border = masking_border(run);
        let rows = scale.rows.around(y, border).map(|row| parts.row(row));
        let threshold = |x: usize| {
            let columns = scale.columns.around(x, border.across());
            let cell = |index: usize| &rows[index / 3][columns[index % 3]][masker];
            let bands = [0, 1, 2].map(|band| {
                let share = |index| cell(index).neighbour_shares[band];
                let before = run.total("threshold.sum", [share(0), share(1), share(2), share(3)]);
                let centre = cell(4).magnitudes[band].wide();
                let half =
                    run.mul_then_add("threshold.centre", centre, self.centre_share, before.wide());
                let half = run.store("threshold.store", half);
                run.total("threshold.sum", [half, share(5), share(6), share(7), share(8)])
            });
            run.total("threshold.bands", bands)
        };
        scale.columns.scored.clone().map(threshold).collect()
    }
}
