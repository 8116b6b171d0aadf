// The recursive Gaussian of host/ssimulacra2/gaussian.rs, and its pass along the rows.
// Its rounding errors never fade, so one thread runs each whole line from its start.
//
// `xyb` is the reference's channels and then the distorted picture's. `moments` is, for each
// channel, planes of both pictures, their squares and their product.

constexpr i32 MOMENTS = 5;
constexpr i32 RADIUS = 5;
// How many pixels a filter's output is behind its input.
constexpr i32 LAG = RADIUS - 1;

struct Gaussian {
    f32 gain[3], feedback[3];
};

// All zeros is the start of a line. In an unrolled loop, shifting its registers costs nothing.
struct Filter {
    f32 inputs[2 * RADIUS], last[3], before_last[3];

    MEMBER f32 step(const Gaussian& gaussian, f32 input) {
        const f32 ends = inputs[0] + input;
#pragma unroll
        for (i32 i = 1; i < 2 * RADIUS; i++) inputs[i - 1] = inputs[i];
        inputs[2 * RADIUS - 1] = input;
#pragma unroll
        for (i32 k = 0; k < 3; k++) {
            const f32 next =
                ends * gaussian.gain[k] - last[k] * gaussian.feedback[k] - before_last[k];
            before_last[k] = last[k];
            last[k] = next;
        }
        return last[0] + last[1] + last[2];
    }
};

constexpr i32 STRIP = 64;
constexpr i32 STRIP_ROWS = 12;
static_assert(MOMENTS * STRIP_ROWS <= STRIP, "a thread for each line");

// A block moves strips of a few rows through shared memory. A thread loads and stores one column of
// a strip, and filters one line: one moment of one row. A layer is a channel.
KERNEL(blur_rows, STRIP, 1, STRIP_ROWS)
(const f32* xyb, i32 width, i32 height, Gaussian gaussian, f32* moments) {
    // The spare column puts each line in another bank.
    SHARED(lines, f32[STRIP_ROWS][MOMENTS][STRIP + 1]);
    const i32 thread = thread_index(), top = block_y() * STRIP_ROWS;
    const i32 rows = lesser(STRIP_ROWS, height - top);
    const i64 area = width * height;
    const f32* reference = xyb + block_z() * area + top * width;
    const f32* distorted = reference + CHANNELS * area;
    f32* blurred = moments + block_z() * MOMENTS * area + top * width;

    f32 a[STRIP_ROWS], b[STRIP_ROWS];
    const auto load_column = [&](i32 x) {
#pragma unroll
        for (i32 row = 0; row < STRIP_ROWS; row++) {
            const bool inside = row < rows && x >= 0 && x < width;
            a[row] = inside ? reference[row * width + x] : 0.0f;
            b[row] = inside ? distorted[row * width + x] : 0.0f;
        }
    };
    // A strip's inputs are ahead of its outputs, whose stores so fill whole lines of memory. The
    // first strip only starts the filters.
    load_column(-STRIP + LAG + thread);
    Filter filter = {};
    for (i32 left = -STRIP; left < width; left += STRIP) {
        // No barrier is needed first: only this thread has read this column since the last one.
#pragma unroll
        for (i32 row = 0; row < STRIP_ROWS; row++) {
            const f32 x = a[row], y = b[row], inputs[MOMENTS] = {x, y, x * x, y * y, x * y};
#pragma unroll
            for (i32 m = 0; m < MOMENTS; m++) lines[row][m][thread] = inputs[m];
        }
        barrier();
        // The next strip arrives while this one is filtered.
        load_column(left + STRIP + LAG + thread);
        if (thread < rows * MOMENTS) {
            f32* line = lines[thread / MOMENTS][thread % MOMENTS];
#pragma unroll 16
            for (i32 i = 0; i < STRIP; i++) line[i] = filter.step(gaussian, line[i]);
        }
        barrier();
        const i32 x = left + thread;
        if (x < 0 || x >= width) continue;
#pragma unroll
        for (i32 row = 0; row < STRIP_ROWS; row++) {
#pragma unroll
            for (i32 m = 0; m < MOMENTS; m++) {
                const f32 output = lines[row][m][thread];
                if (row < rows) blurred[m * area + row * width + x] = output;
            }
        }
    }
}
