//! Gathers a scale's rows into planes, for a trace.

use super::rows::cells;
use crate::host::adm::{BANDS, Extent};

/// The wavelet bands are whole; the later planes cover the scored region.
pub struct Capture<T> {
    extent: Extent,
    /// For each picture, the approximation and the three details.
    bands: [[Vec<T>; 4]; 2],
    restored: [Vec<T>; 3],
    thresholds: [Vec<T>; 2],
}

impl<T: Copy + Default> Capture<T> {
    pub fn new(extent: &Extent) -> Self {
        let whole = |_| vec![T::default(); extent.width * extent.height];
        let scored = |_| vec![T::default(); extent.area()];
        Self {
            extent: extent.clone(),
            bands: std::array::from_fn(|_| std::array::from_fn(whole)),
            restored: std::array::from_fn(scored),
            thresholds: std::array::from_fn(scored),
        }
    }

    pub fn bands(&mut self, picture: usize, y: usize, approximation: &[T], [h, v, d]: [&[T]; 3]) {
        let width = self.extent.width;
        for (plane, row) in self.bands[picture].iter_mut().zip([approximation, h, v, d]) {
            plane[y * width..][..width].copy_from_slice(&row[cells(&(0..width))]);
        }
    }

    pub fn restored(&mut self, y: usize, rows: [&[T]; 3]) {
        copy_scored(&self.extent, y, &rows, &mut self.restored);
    }

    /// The thresholds of `num` and of `aim`.
    pub fn thresholds(&mut self, y: usize, rows: [&[T]; 2]) {
        copy_scored(&self.extent, y, &rows, &mut self.thresholds);
    }

    /// Passes on each plane with its name and width. A scale that is not `scored` has only its
    /// approximations.
    pub fn drain(self, scored: bool, mut record: impl FnMut(String, usize, Vec<T>)) {
        for (picture, bands) in ["ref", "dis"].into_iter().zip(self.bands) {
            let names = ["a"].into_iter().chain(BANDS.into_iter().filter(|_| scored));
            for (band, plane) in names.zip(bands) {
                record(format!("dwt_{picture}_{band}"), self.extent.width, plane);
            }
        }
        if scored {
            let names =
                ["restored_h", "restored_v", "restored_d", "num_threshold", "aim_threshold"];
            let planes = self.restored.into_iter().chain(self.thresholds);
            for (name, plane) in names.into_iter().zip(planes) {
                record(name.to_owned(), self.extent.columns.len(), plane);
            }
        }
    }
}

fn copy_scored<T: Copy>(extent: &Extent, y: usize, rows: &[&[T]], planes: &mut [Vec<T>]) {
    if extent.rows.contains(&y) {
        let width = extent.columns.len();
        for (plane, row) in planes.iter_mut().zip(rows) {
            plane[(y - extent.rows.start) * width..][..width]
                .copy_from_slice(&row[cells(&extent.columns)]);
        }
    }
}
