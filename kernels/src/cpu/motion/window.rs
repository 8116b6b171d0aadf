//! The rows and borders of a 5-tap blur, for the motion features.
//!
//! A side is padded by two samples at each end, mirrored about the last sample: `2 1 | 0 1 2`.
//! Output `i` reads the padded places `i..i + 5`.

pub const TAPS: usize = 5;
pub const MARGIN: usize = TAPS / 2;

const CACHE_LINE: usize = 64;

/// The index that a padded place repeats, in a side of at least 3.
#[inline(always)]
pub fn unpadded(place: usize, length: usize) -> usize {
    let index = place.abs_diff(MARGIN);
    index.min(2 * (length - 1) - index)
}

/// Fills the margins of a padded row.
#[inline(always)]
pub fn mirror_margins<T: Copy>(padded: &mut [T]) {
    let length = padded.len() - 2 * MARGIN;
    for place in [0, 1, length + MARGIN, length + MARGIN + 1] {
        padded[place] = padded[MARGIN + unpadded(place, length)];
    }
}

/// The five runs of a padded row that its outputs read, one for each tap.
#[inline(always)]
pub fn shifted<T>(padded: &[T]) -> [&[T]; TAPS] {
    let length = padded.len() - 2 * MARGIN;
    let run = |tap: usize| &padded[tap..][..length];
    [run(0), run(1), run(2), run(3), run(4)]
}

/// The last five padded rows, each starting on a cache line.
pub struct Window<T> {
    storage: Vec<T>,
    start: usize,
    stride: usize,
}

impl<T: Copy + Default> Window<T> {
    pub fn new(widest: usize) -> Self {
        let line = CACHE_LINE / size_of::<T>();
        let stride = widest.next_multiple_of(line);
        let storage = vec![T::default(); TAPS * stride + line];
        Self { start: storage.as_ptr().align_offset(CACHE_LINE).min(line), storage, stride }
    }

    /// The room for the padded row `place`.
    #[inline(always)]
    pub fn row_mut(&mut self, place: usize, width: usize) -> &mut [T] {
        &mut self.storage[self.start + place % TAPS * self.stride..][..width]
    }

    /// The rows that output row `y` reads, from the top.
    #[inline(always)]
    pub fn rows(&self, y: usize, width: usize) -> [&[T]; TAPS] {
        let row =
            |tap: usize| &self.storage[self.start + (y + tap) % TAPS * self.stride..][..width];
        [row(0), row(1), row(2), row(3), row(4)]
    }
}
