// The separable filters of `vif` and `float_vif`: local moments, and the halving between scales.
//
// Both go down the columns and then along the rows, add their taps in order from zero, and mirror
// the borders. A side must exceed the window's radius. An arithmetic `A` gives the types `Value`,
// `MeanSum` and `ProductSum`, its `MOST_RADIUS`, and `rounded(sum)`, which makes a sum a value.

constexpr i32 TILE_THREADS = 128;
constexpr i32 TILE_WIDTH = 112;
constexpr i32 TILE_HEIGHT = 8;
constexpr i32 HALF_TILE_WIDTH = 56;
// The outputs that a thread filters along a row. An odd count spreads the threads over the banks.
constexpr i32 RUN = TILE_WIDTH * TILE_HEIGHT / TILE_THREADS;
static_assert(TILE_WIDTH % RUN == 0 && TILE_WIDTH == 2 * HALF_TILE_WIDTH, "runs fill whole rows");

// Of x and y, then of x^2, y^2 and xy, where x is the reference.
template <typename Mean, typename Product = Mean> struct Moments {
    Mean means[2];
    Product products[3];
};
template <typename A> using MomentSums = Moments<typename A::MeanSum, typename A::ProductSum>;

// Positions beyond the mirrored border feed no output, and only need to be readable.
DEVICE i32 readable(i32 index, i32 size, i32 radius) {
    return mirror(lesser(index, size - 1 + radius), size);
}

// Adds to `N` neighbouring outputs. `next()` gives each input in turn, which stays in a ring of
// registers while the outputs use it.
template <typename A, i32 N, typename Next>
DEVICE void filter_run(const typename A::Value* taps, i32 radius, Next next,
                       MomentSums<A> (&sums)[N]) {
    Moments<typename A::Value> ring[N];
#pragma unroll
    for (i32 slot = 0; slot < N - 1; slot++) ring[slot] = next();
#pragma unroll 1
    for (i32 first = 0; first <= 2 * radius; first += N) {
#pragma unroll
        for (i32 step = 0; step < N; step++) {
            if (first + step > 2 * radius) continue;
            const auto tap = taps[first + step];
            ring[(step + N - 1) % N] = next();
#pragma unroll
            for (i32 output = 0; output < N; output++) {
                const auto& input = ring[(step + output) % N];
#pragma unroll
                for (i32 i = 0; i < 2; i++) sums[output].means[i] += tap * input.means[i];
#pragma unroll
                for (i32 i = 0; i < 3; i++) {
                    sums[output].products[i] += (typename A::ProductSum)tap * input.products[i];
                }
            }
        }
    }
}

// Calls `use(index, moments)` for each pixel of the block's tile. `pictures` holds the reference
// and then the distorted picture. The means are not rounded after the second pass.
template <typename A, typename Stored, typename Use>
DEVICE void for_tile_moments(const Stored* pictures, i32 width, i32 height,
                             const typename A::Value* taps, i32 radius, Use use) {
    using Value = typename A::Value;
    // Whole turns of the 32 banks are added, so runs go on through the banks from row to row.
    constexpr i32 STRIDE = TILE_WIDTH + (2 * A::MOST_RADIUS + 31) / 32 * 32;
    SHARED(planes, Value[5][TILE_HEIGHT * STRIDE]);
    const auto load = [&](i32 at) {
        return Moments<Value>{{planes[0][at], planes[1][at]},
                              {planes[2][at], planes[3][at], planes[4][at]}};
    };
    const auto store = [&](i32 at, Value mean_x, Value mean_y, const MomentSums<A>& sums) {
        planes[0][at] = mean_x;
        planes[1][at] = mean_y;
#pragma unroll
        for (i32 i = 0; i < 3; i++) planes[2 + i][at] = A::rounded(sums.products[i]);
    };
    const i32 thread = thread_index(), left = block_x() * TILE_WIDTH, top = block_y() * TILE_HEIGHT;

#pragma unroll 1
    for (i32 column = thread; column < TILE_WIDTH + 2 * radius; column += TILE_THREADS) {
        const Stored* reference = pictures + readable(left + column - radius, width, radius);
        const Stored* distorted = reference + width * height;
        // Each row is fetched a step early, which hides the wait for it.
        i32 row = top - radius;
        Value ahead[2];
        const auto fetch = [&] {
            const i32 start = readable(row++, height, radius) * width;
            ahead[0] = reference[start];
            ahead[1] = distorted[start];
        };
        const auto next = [&] {
            const Value x = ahead[0], y = ahead[1];
            fetch();
            return Moments<Value>{{x, y}, {x * x, y * y, x * y}};
        };
        MomentSums<A> sums[TILE_HEIGHT] = {};
        fetch();
        filter_run<A>(taps, radius, next, sums);
#pragma unroll
        for (i32 y = 0; y < TILE_HEIGHT; y++) {
            const auto& sum = sums[y];
            store(y * STRIDE + column, A::rounded(sum.means[0]), A::rounded(sum.means[1]), sum);
        }
    }
    barrier();

    const i32 first = thread * RUN;
    i32 at = first / TILE_WIDTH * STRIDE + first % TILE_WIDTH;
    MomentSums<A> sums[RUN] = {};
    filter_run<A>(
        taps, radius, [&] { return load(at++); }, sums);
    barrier();
#pragma unroll
    for (i32 i = 0; i < RUN; i++) store(first + i, sums[i].means[0], sums[i].means[1], sums[i]);
    barrier();

#pragma unroll 1
    for (i32 pixel = thread; pixel < TILE_WIDTH * TILE_HEIGHT; pixel += TILE_THREADS) {
        const i32 x = left + pixel % TILE_WIDTH, y = top + pixel / TILE_WIDTH;
        if (x < width && y < height) use(y * width + x, load(pixel));
    }
}

// Filters the picture of the block's layer, and keeps the even rows and columns of one tile.
template <typename A, typename Stored>
DEVICE void halve_tile(const Stored* pictures, i32 width, i32 height, const typename A::Value* taps,
                       i32 radius, Stored* halves) {
    using Value = typename A::Value;
    SHARED(columns, Value[TILE_HEIGHT][TILE_WIDTH + 2 * A::MOST_RADIUS]);
    const i32 half_width = width / 2, half_height = height / 2;
    const i32 left = block_x() * HALF_TILE_WIDTH, top = block_y() * TILE_HEIGHT;
    const Stored* picture = pictures + block_z() * width * height;
    Stored* half = halves + block_z() * half_width * half_height;

#pragma unroll 1
    for (i32 column = thread_index(); column < TILE_WIDTH + 2 * radius; column += TILE_THREADS) {
        const i32 x = readable(2 * left + column - radius, width, radius);
        typename A::MeanSum sums[TILE_HEIGHT] = {};
#pragma unroll 1
        for (i32 tap = 0; tap <= 2 * radius; tap++) {
#pragma unroll
            for (i32 row = 0; row < TILE_HEIGHT; row++) {
                const i32 y = readable(2 * (top + row) + tap - radius, height, radius);
                sums[row] += taps[tap] * picture[y * width + x];
            }
        }
#pragma unroll
        for (i32 row = 0; row < TILE_HEIGHT; row++) columns[row][column] = A::rounded(sums[row]);
    }
    barrier();

#pragma unroll 1
    for (i32 pixel = thread_index(); pixel < HALF_TILE_WIDTH * TILE_HEIGHT; pixel += TILE_THREADS) {
        const i32 column = pixel % HALF_TILE_WIDTH, row = pixel / HALF_TILE_WIDTH;
        if (left + column >= half_width || top + row >= half_height) continue;
        typename A::MeanSum sum = 0;
        const Value* window = &columns[row][2 * column];
        for (i32 tap = 0; tap <= 2 * radius; tap++) sum += taps[tap] * window[tap];
        half[(top + row) * half_width + left + column] = (Stored)A::rounded(sum);
    }
}
