// The fixed-point filters of `vif`: local moments, and the halving between scales. Both go down the
// columns and then along the rows, and mirror the borders.
//
// Samples count as shifted up to 16 bits, so that every depth and scale rounds alike: a sum and its
// rounding term gain the same zeros. A window's taps total 2^16, so a sum of 16-bit values is at
// most 2^32 - 2^16, which leaves room for the half.

// The finest scale's window, and the widest of the others. A narrower one ends in zeros.
constexpr i32 WIDE_RADIUS = 8, NARROW_RADIUS = 4;

// A thread takes a column of a tile or of its margins, and then runs along a row.
constexpr i32 TILE_THREADS = 256;
constexpr i32 TILE_WIDTH = 240;
constexpr i32 TILE_HEIGHT = 8;
constexpr i32 HALF_TILE_WIDTH = 124;
constexpr i32 RUN = 4;
static_assert(TILE_WIDTH + 2 * WIDE_RADIUS <= TILE_THREADS, "a thread for each column");
static_assert(2 * (HALF_TILE_WIDTH + NARROW_RADIUS) <= TILE_THREADS, "a thread for each column");
static_assert(TILE_WIDTH % RUN == 0, "runs fill whole rows");

struct Window {
    // By distance from the centre.
    u32 taps_q16[WIDE_RADIUS + 1];

    // Modulo 2^32.
    template <i32 RADIUS> MEMBER u32 filter(const u32* first) const {
        const u32* centre = first + RADIUS;
        u32 sum = taps_q16[0] * centre[0];
#pragma unroll
        for (i32 d = 1; d <= RADIUS; d++) sum += taps_q16[d] * (centre[-d] + centre[d]);
        return sum;
    }
};

DEVICE u32 rounded(u32 sum_q16) { return (sum_q16 + 0x8000) >> 16; }

// The sums of the upper and of the lower 16 bits of some words, which 32-bit products suffice for.
struct Halves {
    u32 upper, lower;

    MEMBER u32 rounded_whole() const { return upper + rounded(lower); }
};

template <i32 RADIUS> DEVICE Halves filter_halves(const Window& window, const u32* words) {
    u32 uppers[2 * RADIUS + 1];
#pragma unroll
    for (i32 i = 0; i <= 2 * RADIUS; i++) uppers[i] = words[i] >> 16;
    const u32 upper = window.filter<RADIUS>(uppers);
    return {upper, window.filter<RADIUS>(words) - (upper << 16)};
}

// The size of a picture, and the depth of its samples.
struct Shape {
    i32 depth, width, height;
};

// Positions beyond the mirrored border feed no output, and only need to be readable.
DEVICE i32 readable(i32 index, i32 size) {
    const i32 distance = magnitude(index);
    return greater(lesser(distance, 2 * size - 2 - distance), 0);
}

// Loads column `x` from row `top` on. Samples are shifted up to fill their type, even bytes: where
// NVRTC sees products of bytes, it packs them at a cost of 50 registers.
template <typename Stored, i32 ROWS>
DEVICE void load_column(const Stored* picture, Shape shape, i32 x, i32 top, u32 (&column)[ROWS]) {
    const u32 first = readable(x, shape.width), spare_bits = 8 * sizeof(Stored) - shape.depth;
#pragma unroll
    for (i32 row = 0; row < ROWS; row++) {
        const u32 start = readable(top + row, shape.height) * shape.width;
        column[row] = (u32)picture[start + first] << spare_bits;
    }
}

// A filtered column of samples, in 16 bits.
template <i32 RADIUS, typename Stored> DEVICE u32 mean_of(const Window& window, const u32* column) {
    return rounded(window.filter<RADIUS>(column) << (16 - 8 * sizeof(Stored)));
}

// Four words, which shared memory gives in one access.
struct alignas(16) Quad {
    u32 words[4];
};

// The first pass's results for a tile and its margins: both means in one word, then the means of
// x^2, y^2 and xy, where x is the reference. The spare quad puts each row in other banks.
using Columns = Quad[4][TILE_HEIGHT][TILE_THREADS / 4 + 1];

template <i32 RADIUS, typename Stored>
DEVICE void filter_down(const Stored* reference, const Stored* distorted, Shape shape,
                        const Window& window, Columns& columns) {
    constexpr i32 ROWS = TILE_HEIGHT + 2 * RADIUS;
    const i32 thread = thread_index(), left = block_x() * TILE_WIDTH, top = block_y() * TILE_HEIGHT;
    const auto own = [&](i32 plane, i32 row) -> u32& {
        return columns[plane][row][thread / 4].words[thread % 4];
    };
    u32 x[ROWS], y[ROWS];
    load_column(reference, shape, left + thread - RADIUS, top - RADIUS, x);
    load_column(distorted, shape, left + thread - RADIUS, top - RADIUS, y);
#pragma unroll
    for (i32 row = 0; row < TILE_HEIGHT; row++) {
        own(0, row) = mean_of<RADIUS, Stored>(window, x + row) << 16 |
                      mean_of<RADIUS, Stored>(window, y + row);
    }
#pragma unroll
    for (i32 plane = 1; plane < 4; plane++) {
        u32 products[ROWS];
#pragma unroll
        for (i32 i = 0; i < ROWS; i++)
            products[i] = (plane == 2 ? y : x)[i] * (plane == 1 ? x : y)[i];
#pragma unroll
        for (i32 row = 0; row < TILE_HEIGHT; row++) {
            // Products of bytes lack the 16 zeros that rounding would drop.
            own(plane, row) = sizeof(Stored) == 1
                                  ? window.filter<RADIUS>(products + row)
                                  : filter_halves<RADIUS>(window, products + row).rounded_whole();
        }
    }
}

struct Moments {
    u32 means_q24[2], products_q16[3];
};

// The moments of the run that starts at `column` of a tile's `row`.
template <i32 RADIUS>
DEVICE void filter_across(const Columns& columns, const Window& window, i32 row, i32 column,
                          Moments (&run)[RUN]) {
#pragma unroll
    for (i32 plane = 0; plane < 4; plane++) {
        u32 words[RUN + 2 * RADIUS];
#pragma unroll
        for (i32 i = 0; i < RUN + 2 * RADIUS; i += 4) {
            const Quad quad = columns[plane][row][column / 4 + i / 4];
#pragma unroll
            for (i32 word = 0; word < 4; word++) words[i + word] = quad.words[word];
        }
#pragma unroll
        for (i32 i = 0; i < RUN; i++) {
            const Halves sums = filter_halves<RADIUS>(window, words + i);
            if (plane > 0) {
                run[i].products_q16[plane - 1] = sums.rounded_whole();
            } else {
                run[i].means_q24[0] = sums.upper;
                run[i].means_q24[1] = sums.lower;
            }
        }
    }
}

// Calls `use(index, moments)` for each pixel of the block's tile. The wide window's pictures are
// the frames.
template <typename Use>
DEVICE void for_tile_moments(const void* reference, const void* distorted, Shape shape,
                             const Window& window, Use use) {
    SHARED(columns, Columns);
    const bool is_wide = window.taps_q16[WIDE_RADIUS] != 0;
    if (is_wide) {
        filter_down<WIDE_RADIUS>((const Sample*)reference, (const Sample*)distorted, shape, window,
                                 columns);
    } else {
        filter_down<NARROW_RADIUS>((const u16*)reference, (const u16*)distorted, shape, window,
                                   columns);
    }
    barrier();

    constexpr i32 STEP = TILE_THREADS / TILE_HEIGHT * RUN;
    const i32 row = thread_index() % TILE_HEIGHT, y = block_y() * TILE_HEIGHT + row;
    const i32 left = block_x() * TILE_WIDTH;
    const i32 end = y < shape.height ? lesser(TILE_WIDTH, shape.width - left) : 0;
#pragma unroll 1
    for (i32 column = thread_index() / TILE_HEIGHT * RUN; column < end; column += STEP) {
        Moments run[RUN];
        if (is_wide) {
            filter_across<WIDE_RADIUS>(columns, window, row, column, run);
        } else {
            filter_across<NARROW_RADIUS>(columns, window, row, column, run);
        }
#pragma unroll
        for (i32 i = 0; i < RUN; i++) {
            if (column + i < end) use(y * shape.width + left + column + i, run[i]);
        }
    }
}

using HalvedColumns = u32[TILE_HEIGHT][TILE_THREADS];

template <typename Stored>
DEVICE void halve_down(const Stored* picture, Shape shape, const Window& window,
                       HalvedColumns& columns) {
    const i32 x = 2 * block_x() * HALF_TILE_WIDTH + thread_index() - NARROW_RADIUS;
    u32 column[2 * (TILE_HEIGHT + NARROW_RADIUS) - 1];
    load_column(picture, shape, x, 2 * block_y() * TILE_HEIGHT - NARROW_RADIUS, column);
#pragma unroll
    for (i32 row = 0; row < TILE_HEIGHT; row++) {
        columns[row][thread_index()] = mean_of<NARROW_RADIUS, Stored>(window, column + 2 * row);
    }
}

// Filters the picture of the block's layer, and keeps the even rows and columns.
KERNEL(halve, TILE_THREADS, HALF_TILE_WIDTH, TILE_HEIGHT)
(const void* reference, const void* distorted, i32 depth, i32 width, i32 height, Window window,
 u16* half_reference, u16* half_distorted) {
    SHARED(columns, HalvedColumns);
    const void* picture = block_z() == 0 ? reference : distorted;
    if (depth == 8) {
        halve_down((const u8*)picture, {depth, width, height}, window, columns);
    } else {
        halve_down((const u16*)picture, {depth, width, height}, window, columns);
    }
    barrier();

    constexpr i32 ROW_THREADS = TILE_THREADS / 2;
    u16* half = block_z() == 0 ? half_reference : half_distorted;
    const i32 column = thread_index() % ROW_THREADS, x = block_x() * HALF_TILE_WIDTH + column;
    if (column >= HALF_TILE_WIDTH || x >= width / 2) return;
#pragma unroll
    for (i32 pair = 0; pair < TILE_HEIGHT; pair += 2) {
        const i32 row = pair + thread_index() / ROW_THREADS, y = block_y() * TILE_HEIGHT + row;
        const u32 mean = rounded(window.filter<NARROW_RADIUS>(&columns[row][2 * column]));
        if (y < height / 2) half[y * (width / 2) + x] = (u16)mean;
    }
}
