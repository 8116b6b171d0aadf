// What every program has, on top of the prelude.

#if defined(SAMPLE_BYTES) && SAMPLE_BYTES == 1
using Sample = u8;
#elif defined(SAMPLE_BYTES)
using Sample = u16;
#endif

// The float type of a size in bytes, for programs with a variant for each.
template <i32 BYTES> struct FloatOfSize {
    using Type = f32;
};
template <> struct FloatOfSize<8> {
    using Type = f64;
};

// C's conditionals: both give `b` when either is NaN.
template <typename T> DEVICE T lesser(T a, T b) { return a < b ? a : b; }
template <typename T> DEVICE T greater(T a, T b) { return a > b ? a : b; }

DEVICE i32 magnitude(i32 value) { return value < 0 ? -value : value; }
DEVICE i64 magnitude(i64 value) { return value < 0 ? -value : value; }
DEVICE i32 divide_up(i32 count, i32 size) { return (count + size - 1) / size; }

// Reflects about the first and last index, which are not repeated. Once only: `index` must lie
// within `size - 1` of them.
DEVICE i32 mirror(i32 index, i32 size) {
    return index < 0 ? -index : index < size ? index : 2 * size - 2 - index;
}

// Adds the values of all the block's threads to `total`, modulo 2^64, with one atomic operation.
// Like `barrier`, every thread must reach it.
DEVICE void block_add(u64* total, u64 value) {
    const u64 sum = block_sum(value);
    if (thread_index() == 0) atomic_add(total, sum);
}

DEVICE void block_add(i64* total, i64 value) { block_add((u64*)total, (u64)value); }
