//! Buffers whose vectors never straddle two cache lines.

use std::ops::{Deref, DerefMut};

const CACHE_LINE: usize = 64;

/// A buffer of zeros that starts on a cache line.
pub struct Aligned<T> {
    storage: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    pub fn new(length: usize) -> Self {
        let line = CACHE_LINE / size_of::<T>();
        let mut storage = vec![T::default(); length + line];
        let start = storage.as_ptr().align_offset(CACHE_LINE).min(line);
        storage.truncate(start + length);
        Self { storage, start }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.storage[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..]
    }
}
