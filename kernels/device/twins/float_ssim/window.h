// The Gaussian window, along the rows and then down the columns, and its terms. Each pass adds
// binary32 products in binary64, in tap order, and keeps binary32. A block takes a square tile.

constexpr i32 WINDOW = 11;
constexpr i32 HALO = WINDOW - 1;
constexpr i32 MOMENTS = 5;
constexpr i32 TILE = 32;
constexpr i32 TILE_THREADS = 256;
constexpr i32 ROWS_AT_ONCE = TILE_THREADS / TILE;

struct Window {
    // By distance from the centre.
    f32 taps[WINDOW / 2 + 1];
    f32 c1, c2, c3;
};

// Of x, y, x², y² and xy.
struct Moments {
    f32 values[MOMENTS];
};

// One pass, over the moments that `load(tap)` gives.
template <typename Load> DEVICE Moments filter(const Window& window, Load load) {
    f64 sums[MOMENTS] = {};
#pragma unroll
    for (i32 tap = 0; tap < WINDOW; tap++) {
        const Moments input = load(tap);
        const f32 weight = window.taps[magnitude(tap - WINDOW / 2)];
#pragma unroll
        for (i32 m = 0; m < MOMENTS; m++) sums[m] += (f64)(input.values[m] * weight);
    }
    return {{(f32)sums[0], (f32)sums[1], (f32)sums[2], (f32)sums[3], (f32)sums[4]}};
}

struct Terms {
    f64 luminance, contrast, structure;
};

DEVICE Terms terms_of(const Window& window, const Moments& means) {
    const f32 x = means.values[0], y = means.values[1];
    const f32 variance_x = greater(0.0f, means.values[2] - x * x);
    const f32 variance_y = greater(0.0f, means.values[3] - y * y);
    const f32 deviations = square_root(variance_x * variance_y);
    f32 covariance = means.values[4] - x * y;
    // Rounding can leave a flat window with a negative covariance.
    if (covariance < 0.0f && deviations <= 0.0f) covariance = 0.0f;
    return {
        (2.0 * (f64)x * (f64)y + (f64)window.c1) / (f64)(x * x + y * y + window.c1),
        (2.0 * (f64)deviations + (f64)window.c2) / (f64)(variance_x + variance_y + window.c2),
        (f64)((covariance + window.c3) / (deviations + window.c3)),
    };
}

// `terms` gets planes of luminance, contrast, structure and, if asked, their product.
KERNEL(window_terms, TILE_THREADS, TILE, TILE)
(const f32* pair, i32 width, i32 height, Window window, i32 with_product, f64* terms) {
    // An odd number of moments keeps neighbouring threads in different banks.
    SHARED(row_means, Moments[TILE + HALO][TILE]);
    const i32 column = thread_index() % TILE, first_row = thread_index() / TILE;
    const i32 x = block_x() * TILE + column, top = block_y() * TILE;
    const i32 across = width - HALO, down = height - HALO;
    const i32 rows = x < across ? lesser(TILE, down - top) : -HALO;

#pragma unroll 1
    for (i32 row = first_row; row < rows + HALO; row += ROWS_AT_ONCE) {
        const f32* reference = pair + (top + row) * width + x;
        const f32* distorted = reference + width * height;
        row_means[row][column] = filter(window, [&](i32 tap) {
            const f32 a = reference[tap], b = distorted[tap];
            return Moments{{a, b, a * a, b * b, a * b}};
        });
    }
    barrier();

#pragma unroll 1
    for (i32 row = first_row; row < rows; row += ROWS_AT_ONCE) {
        const Moments means = filter(window, [&](i32 tap) { return row_means[row + tap][column]; });
        const Terms own = terms_of(window, means);
        const i32 at = (top + row) * across + x, area = across * down;
        terms[at] = own.luminance;
        terms[area + at] = own.contrast;
        terms[2 * area + at] = own.structure;
        if (with_product) terms[3 * area + at] = own.luminance * own.contrast * own.structure;
    }
}
