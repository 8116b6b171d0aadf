// The separable filters of `float_vif`: local moments, and the halving between scales.
//
// Both go down the columns and then along the rows, add their taps in order from zero, and mirror
// the borders. A side must exceed the window's radius.

constexpr i32 MOST_RADIUS = 32;
constexpr i32 TILE_THREADS = 128;
constexpr i32 TILE_WIDTH = 112;
constexpr i32 TILE_HEIGHT = 8;
constexpr i32 HALF_TILE_WIDTH = 56;
// The outputs that a thread filters along a row. An odd count spreads the threads over the banks.
constexpr i32 RUN = TILE_WIDTH * TILE_HEIGHT / TILE_THREADS;
static_assert(TILE_WIDTH % RUN == 0 && TILE_WIDTH == 2 * HALF_TILE_WIDTH, "runs fill whole rows");

// Of x, y, x^2, y^2 and xy, where x is the reference.
constexpr i32 MOMENTS = 5;
struct Moments {
    f32 values[MOMENTS];
};

// Positions beyond the mirrored border feed no output, and only need to be readable.
DEVICE i32 readable(i32 index, i32 size, i32 radius) {
    return mirror(lesser(index, size - 1 + radius), size);
}

// Adds to `N` neighbouring outputs. `next()` gives each input in turn, which stays in a ring of
// registers while the outputs use it.
template <i32 N, typename Next>
DEVICE void filter_run(const f32* taps, i32 radius, Next next, Moments (&sums)[N]) {
    Moments ring[N];
#pragma unroll
    for (i32 slot = 0; slot < N - 1; slot++) ring[slot] = next();
#pragma unroll 1
    for (i32 first = 0; first <= 2 * radius; first += N) {
#pragma unroll
        for (i32 step = 0; step < N; step++) {
            if (first + step > 2 * radius) continue;
            const f32 tap = taps[first + step];
            ring[(step + N - 1) % N] = next();
#pragma unroll
            for (i32 output = 0; output < N; output++) {
                const Moments& input = ring[(step + output) % N];
#pragma unroll
                for (i32 m = 0; m < MOMENTS; m++) sums[output].values[m] += tap * input.values[m];
            }
        }
    }
}

// Calls `use(index, moments)` for each pixel of the block's tile. `pictures` holds the reference
// and then the distorted picture.
template <typename Use>
DEVICE void for_tile_moments(const f32* pictures, i32 width, i32 height, const f32* taps,
                             i32 radius, Use use) {
    // Whole turns of the 32 banks are added, so runs go on through the banks from row to row.
    constexpr i32 STRIDE = TILE_WIDTH + (2 * MOST_RADIUS + 31) / 32 * 32;
    SHARED(planes, f32[MOMENTS][TILE_HEIGHT * STRIDE]);
    const auto load = [&](i32 at) {
        return Moments{{planes[0][at], planes[1][at], planes[2][at], planes[3][at], planes[4][at]}};
    };
    const auto store = [&](i32 at, const Moments& sums) {
#pragma unroll
        for (i32 m = 0; m < MOMENTS; m++) planes[m][at] = sums.values[m];
    };
    const i32 thread = thread_index(), left = block_x() * TILE_WIDTH, top = block_y() * TILE_HEIGHT;

#pragma unroll 1
    for (i32 column = thread; column < TILE_WIDTH + 2 * radius; column += TILE_THREADS) {
        const f32* reference = pictures + readable(left + column - radius, width, radius);
        const f32* distorted = reference + width * height;
        // Each row is fetched a step early, which hides the wait for it.
        i32 row = top - radius;
        f32 ahead[2];
        const auto fetch = [&] {
            const i32 start = readable(row++, height, radius) * width;
            ahead[0] = reference[start];
            ahead[1] = distorted[start];
        };
        const auto next = [&] {
            const f32 x = ahead[0], y = ahead[1];
            fetch();
            return Moments{{x, y, x * x, y * y, x * y}};
        };
        Moments sums[TILE_HEIGHT] = {};
        fetch();
        filter_run(taps, radius, next, sums);
#pragma unroll
        for (i32 y = 0; y < TILE_HEIGHT; y++) store(y * STRIDE + column, sums[y]);
    }
    barrier();

    const i32 first = thread * RUN;
    i32 at = first / TILE_WIDTH * STRIDE + first % TILE_WIDTH;
    Moments sums[RUN] = {};
    filter_run(
        taps, radius, [&] { return load(at++); }, sums);
    barrier();
#pragma unroll
    for (i32 i = 0; i < RUN; i++) store(first + i, sums[i]);
    barrier();

#pragma unroll 1
    for (i32 pixel = thread; pixel < TILE_WIDTH * TILE_HEIGHT; pixel += TILE_THREADS) {
        const i32 x = left + pixel % TILE_WIDTH, y = top + pixel / TILE_WIDTH;
        if (x < width && y < height) use(y * width + x, load(pixel));
    }
}

// Filters the picture of the block's layer, and keeps the even rows and columns of one tile.
KERNEL(halve, TILE_THREADS, HALF_TILE_WIDTH, TILE_HEIGHT)
(const f32* pictures, i32 width, i32 height, const f32* taps, i32 radius, f32* halves) {
    SHARED(columns, f32[TILE_HEIGHT][TILE_WIDTH + 2 * MOST_RADIUS]);
    const i32 half_width = width / 2, half_height = height / 2;
    const i32 left = block_x() * HALF_TILE_WIDTH, top = block_y() * TILE_HEIGHT;
    const f32* picture = pictures + block_z() * width * height;
    f32* half = halves + block_z() * half_width * half_height;

#pragma unroll 1
    for (i32 column = thread_index(); column < TILE_WIDTH + 2 * radius; column += TILE_THREADS) {
        const i32 x = readable(2 * left + column - radius, width, radius);
        f32 sums[TILE_HEIGHT] = {};
#pragma unroll 1
        for (i32 tap = 0; tap <= 2 * radius; tap++) {
#pragma unroll
            for (i32 row = 0; row < TILE_HEIGHT; row++) {
                const i32 y = readable(2 * (top + row) + tap - radius, height, radius);
                sums[row] += taps[tap] * picture[y * width + x];
            }
        }
#pragma unroll
        for (i32 row = 0; row < TILE_HEIGHT; row++) columns[row][column] = sums[row];
    }
    barrier();

#pragma unroll 1
    for (i32 pixel = thread_index(); pixel < HALF_TILE_WIDTH * TILE_HEIGHT; pixel += TILE_THREADS) {
        const i32 column = pixel % HALF_TILE_WIDTH, row = pixel / HALF_TILE_WIDTH;
        if (left + column >= half_width || top + row >= half_height) continue;
        f32 sum = 0;
        const f32* window = &columns[row][2 * column];
        for (i32 tap = 0; tap <= 2 * radius; tap++) sum += taps[tap] * window[tap];
        half[(top + row) * half_width + left + column] = sum;
    }
}
