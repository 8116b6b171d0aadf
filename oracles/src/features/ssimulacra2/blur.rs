//! The recursive Gaussian blur of a plane, along its rows and then down its columns, with zeros
//! beyond every edge. Rows arrive in bands, so that no blurred plane is ever whole in memory.

use crate::number::{Arithmetic, Cosine, F32};
use crate::run::{RecursiveFilter, Run};

pub struct Blur<'run, A: Arithmetic> {
    run: &'run Run,
    cosines: [Cosine; 3],
    width: usize,
    down: RecursiveFilter<'run, A>,
}

impl<'run, A: Arithmetic> Blur<'run, A> {
    pub fn new(run: &'run Run, cosines: [Cosine; 3], width: usize, height: usize) -> Self {
        let down = run.recursive_filter(["blur.down", "blur.total"], cosines, width, height);
        Self { run, cosines, width, down }
    }

    /// Takes the next `count` rows, a column at a time, and gives the rows that they complete.
    pub fn push(
        &mut self,
        count: usize,
        column: impl Fn(usize) -> Vec<F32<A>>,
    ) -> Vec<Vec<F32<A>>> {
        let sites = ["blur.across", "blur.total"];
        let mut across = self.run.recursive_filter(sites, self.cosines, count, self.width);
        let mut rows: Vec<Vec<_>> = (0..count).map(|_| Vec::with_capacity(self.width)).collect();
        for x in 0..self.width {
            across.push(column(x), |filtered| {
                rows.iter_mut().zip(filtered).for_each(|(row, value)| row.push(value));
            });
        }
        let mut blurred = Vec::new();
        for row in rows {
            self.down.push(row, |filtered| blurred.push(filtered));
        }
        blurred
    }
}
