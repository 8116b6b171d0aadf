//! A hint that memory will soon be read.
//!
//! A kernel that makes several passes over each row touches main memory in only one of them, and
//! stalls there. Hints from the other passes spread those reads over the arithmetic.

/// Asks for the cache line `index` elements from `start`, which may be anywhere. It does nothing
/// where Rust has no stable instruction for it.
#[inline(always)]
pub(crate) fn prefetch<T>(start: *const T, index: usize) {
    let address = start.wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code)]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults, whatever its address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Asks for every cache line of `range`, which may lie past the end of `values`.
#[inline(always)]
pub(crate) fn prefetch_all<T>(values: &[T], range: std::ops::Range<usize>) {
    let line = 64 / size_of::<T>();
    for index in (range.start..range.end + line - 1).step_by(line) {
        prefetch(values.as_ptr(), index);
    }
}
