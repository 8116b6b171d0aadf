//! Contrast sensitivity and contrast masking in binary32.
//!
//! A position's threshold is the masker's weighted magnitude over all three bands: 1/30 of each of
//! its eight neighbours, and 1/15 of its own. Those two factors are binary64.

use crate::features::adm::scale::{Scale, masking_border};
use crate::number::{Arithmetic, F32, pointwise};
use crate::run::{Plane, Run};

/// One part's three bands at one position.
pub struct Weighted<A: Arithmetic> {
    pub magnitudes: [F32<A>; 3],
    /// What each adds to a neighbour's threshold.
    pub neighbour_shares: [F32<A>; 3],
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
    pub fn weight<A: Arithmetic>(&self, band: usize) -> F32<A> {
        self.weights[band].into()
    }

    /// A coefficient's weighted magnitude, and its share of a neighbour's threshold.
    #[inline]
    pub fn weigh<A: Arithmetic>(
        &self,
        run: &Run,
        coefficient: F32<A>,
        weight: F32<A>,
    ) -> [F32<A>; 2] {
        let magnitude = (coefficient * weight).abs();
        [magnitude, run.store("threshold.neighbour", magnitude.wide() * self.neighbour_share)]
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
        let scored = &scale.columns.scored;
        let around: Vec<_> =
            scored.clone().map(|x| scale.columns.around(x, border.across())).collect();
        let bands = [0, 1, 2].map(|band| {
            let square = |x: usize| {
                let cell = |row: usize, column: usize| &rows[row][around[x][column]][masker];
                let share = |row, column| cell(row, column).neighbour_shares[band];
                let centre = cell(1, 1).magnitudes[band];
                [
                    share(0, 0),
                    share(0, 1),
                    share(0, 2),
                    share(1, 0),
                    centre,
                    share(1, 2),
                    share(2, 0),
                    share(2, 1),
                    share(2, 2),
                ]
            };
            pointwise!(scored.len(), square, |[a, b, c, d, centre, e, f, g, h]| {
                let before = run.total("threshold.sum", [a, b, c, d]).wide();
                let half =
                    run.mul_then_add("threshold.centre", centre.wide(), self.centre_share, before);
                [run.total("threshold.sum", [run.store("threshold.store", half), e, f, g, h])]
            })
        });
        let at = |x: usize| [bands[0][x][0], bands[1][x][0], bands[2][x][0]];
        pointwise!(scored.len(), at, |bands| [run.total("threshold.bands", bands)]).into_flattened()
    }
}
