// The sum of each row, from +0 and left to right. A block loads strips of a few rows together, and
// one thread adds each row.

using Term = FloatOfSize<TERM_BYTES>::Type;
using Sum = FloatOfSize<SUM_BYTES>::Type;

constexpr i32 STRIP = 128;
constexpr i32 ROWS = 8;

KERNEL(add_rows, STRIP, 1, ROWS)(const Term* terms, i32 width, i32 height, Sum* sums) {
    // The spare column puts each row in another bank.
    SHARED(strip, Term[ROWS][STRIP + 1]);
    const i32 thread = thread_index(), top = block_y() * ROWS;
    Sum sum = 0;
    for (i32 left = 0; left < width; left += STRIP) {
        // Zeros pad the strip. They change nothing, because a sum from +0 is never -0.
#pragma unroll
        for (i32 row = 0; row < ROWS; row++) {
            const bool inside = top + row < height && left + thread < width;
            strip[row][thread] = inside ? terms[(top + row) * width + left + thread] : (Term)0;
        }
        barrier();
        if (thread < ROWS) {
#pragma unroll 16
            for (i32 x = 0; x < STRIP; x++) sum += (Sum)strip[thread][x];
        }
        barrier();
    }
    if (thread < ROWS && top + thread < height) sums[top + thread] = sum;
}
