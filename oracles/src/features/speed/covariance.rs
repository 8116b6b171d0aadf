//! The means and the covariance of the residual's patches.

use super::{Matrix, ORDER, SIDE, square_matrix};
use crate::number::{Arithmetic, F32, F64};
use crate::run::{Plane, Run};

/// Patches lie at every offset inside the whole blocks. Their elements count in raster order.
pub struct Statistics<A: Arithmetic> {
    residual: Plane<F32<A>>,
    pub means: Vec<F32<A>>,
    pub covariance: Matrix<F32<A>>,
}

impl<A: Arithmetic> Statistics<A> {
    pub fn of(run: &Run, residual: Plane<F32<A>>) -> Self {
        let mut statistics = Self { residual, means: Vec::new(), covariance: Vec::new() };
        statistics.means = (0..ORDER).map(|element| statistics.mean(run, element)).collect();
        let lower =
            Plane::from_rows(ORDER, |i| (0..=i).map(|j| statistics.moment(run, i, j)).collect());
        statistics.covariance = square_matrix(|i, j| lower.at(i.min(j), i.max(j)));
        statistics
    }

    fn mean(&self, run: &Run, element: usize) -> F32<A> {
        let mut sum = run.sum("means.sum");
        self.samples(element).for_each(|row| sum.add_all(row.iter().copied()));
        run.div("means.div", sum.finish(), F32::from_count(self.patch_count()))
    }

    /// The covariance of two elements, in binary64 about their binary32 means.
    fn moment(&self, run: &Run, i: usize, j: usize) -> F32<A> {
        let (mean_i, mean_j) = (self.means[i].wide(), self.means[j].wide());
        let mut sum = run.sum("covariance.sum");
        for (first, second) in self.samples(i).zip(self.samples(j)) {
            let pairs = first.iter().zip(second);
            sum.add_all(pairs.map(|(a, b)| (a.wide() - mean_i) * (b.wide() - mean_j)));
        }
        let mean = run.div("covariance.div", sum.finish(), F64::from_count(self.patch_count()));
        run.store("covariance.store", mean)
    }

    /// One element of every patch, a row of patches at a time.
    pub fn samples(&self, element: usize) -> impl Iterator<Item = &[F32<A>]> {
        let (across, down) = self.patch_grid();
        (0..down).map(move |y| &self.residual.row(y + element / SIDE)[element % SIDE..][..across])
    }

    pub fn patch_count(&self) -> usize {
        let (across, down) = self.patch_grid();
        across * down
    }

    fn patch_grid(&self) -> (usize, usize) {
        let offsets = |side: usize| side / SIDE * SIDE - (SIDE - 1);
        (offsets(self.residual.width()), offsets(self.residual.height()))
    }

    pub fn blocks_across(&self) -> usize {
        self.residual.width() / SIDE
    }

    /// The patches that tile the residual, in raster order.
    pub fn blocks(&self) -> Matrix<F32<A>> {
        let (across, down) = (self.blocks_across(), self.residual.height() / SIDE);
        let block = |index: usize| {
            let (left, top) = (index % across * SIDE, index / across * SIDE);
            (top..top + SIDE).flat_map(|y| &self.residual.row(y)[left..][..SIDE]).copied().collect()
        };
        (0..across * down).map(block).collect()
    }
}
