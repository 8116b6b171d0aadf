// The stages of `adm` and `float_adm`: see host/adm/mod.rs. It follows the file of an arithmetic,
// which defines `Value`, `Plan` and each step on one coefficient.
//
// A scale's `bands` are eight planes: a, h, v and d of the reference, then the distorted ones.

constexpr i32 WAVELET_THREADS = 256;
constexpr i32 WAVELET_WIDTH = 64;
constexpr i32 WAVELET_HEIGHT = 4;

// A thread for each scored coefficient of a tile, and for each of their neighbours.
constexpr i32 MASK_THREADS = 512;
constexpr i32 MASK_WIDTH = 30;
constexpr i32 MASK_HEIGHT = 14;
static_assert(MASK_THREADS == (MASK_WIDTH + 2) * (MASK_HEIGHT + 2), "a thread for each cell");

// The size of a scale's bands, and the corner and size of the part that is scored.
struct Extent {
    i32 width, height, left, top, columns, rows;
};

// The last index is repeated, and the first is not.
DEVICE i32 reflect(i32 index, i32 size) {
    const i32 distance = magnitude(index);
    return distance < size ? distance : 2 * size - 1 - distance;
}

// One coefficient of each band of the block's picture. Output i filters inputs 2i - 1 to 2i + 2,
// down the columns and then along the row.
template <typename Sum, typename Load>
DEVICE void transform(const Plan& plan, i32 width, i32 height, Load load, Value* bands) {
    const i32 x = block_x() * WAVELET_WIDTH + thread_index() % WAVELET_WIDTH;
    const i32 y = block_y() * WAVELET_HEIGHT + thread_index() / WAVELET_WIDTH;
    const i32 band_width = divide_up(width, 2), band_height = divide_up(height, 2);
    if (x >= band_width || y >= band_height) return;
    Value low[4], high[4];
#pragma unroll
    for (i32 across = 0; across < 4; across++) {
        Value column[4];
#pragma unroll
        for (i32 down = 0; down < 4; down++) {
            const i32 row = reflect(2 * y - 1 + down, height);
            column[down] = load(row * width + reflect(2 * x - 1 + across, width));
        }
        low[across] = filter<Sum>(plan, 0, plan.low_pass, column);
        high[across] = filter<Sum>(plan, 0, plan.high_pass, column);
    }
    const i32 area = band_width * band_height;
    Value* coefficient = bands + 4 * block_z() * area + y * band_width + x;
    coefficient[0] = filter<Sum>(plan, 1, plan.low_pass, low);
    coefficient[area] = filter<Sum>(plan, 1, plan.low_pass, high);
    coefficient[2 * area] = filter<Sum>(plan, 1, plan.high_pass, low);
    coefficient[3 * area] = filter<Sum>(plan, 1, plan.high_pass, high);
}

KERNEL(transform_samples, WAVELET_THREADS, WAVELET_WIDTH, WAVELET_HEIGHT)
(const u8* reference, const u8* distorted, i32 width, i32 height, i32 depth, Plan plan,
 Value* bands) {
    const u8* bytes = block_z() == 0 ? reference : distorted;
    const u16* words = (const u16*)bytes;
    if (depth == 8) {
        transform<SampleSum>(
            plan, width, height, [&](i32 at) { return centred(bytes[at], 8); }, bands);
    } else {
        transform<SampleSum>(
            plan, width, height, [&](i32 at) { return centred(words[at], depth); }, bands);
    }
}

KERNEL(transform_approximations, WAVELET_THREADS, WAVELET_WIDTH, WAVELET_HEIGHT)
(const Value* finer_bands, i32 width, i32 height, Plan plan, Value* bands) {
    const Value* approximation = finer_bands + 4 * block_z() * width * height;
    transform<BandSum>(
        plan, width, height, [&](i32 at) { return approximation[at]; }, bands);
}

// The threshold that a signal sets at `cell`: each band's neighbourhood in raster order, and then
// the bands.
DEVICE Value threshold(const Plan& plan, const Share (&neighbours)[3][MASK_THREADS], i32 cell,
                       const Weighted (&centres)[3]) {
    Share total = 0;
#pragma unroll
    for (i32 band = 0; band < 3; band++) {
        Share sum = 0;
#pragma unroll
        for (i32 place = 0; place < 9; place++) {
            const i32 offset = (place / 3 - 1) * (MASK_WIDTH + 2) + place % 3 - 1;
            sum = place == 4 ? add_centre(plan, sum, centres[band])
                             : sum + neighbours[band][cell + offset];
        }
        total += sum;
    }
    return (Value)total;
}

// `terms` is nine planes of the scored size: h, v and d of `den`, `num` and `aim`. `traced` is
// null, or five such planes: the restored bands, and the thresholds of `num` and `aim`.
KERNEL(mask, MASK_THREADS, MASK_WIDTH, MASK_HEIGHT)
(const Value* bands, Extent extent, Plan plan, Value* terms, Value* traced) {
    // Of the restored signal, and of the additive one.
    SHARED(neighbours, Share[2][3][MASK_THREADS]);
    const i32 cell = thread_index();
    const i32 across = cell % (MASK_WIDTH + 2) - 1, down = cell / (MASK_WIDTH + 2) - 1;
    const i32 column = block_x() * MASK_WIDTH + across, row = block_y() * MASK_HEIGHT + down;

    // Cells beyond the last neighbour feed no output, and only need to be readable.
    const i32 x = reflect(extent.left + lesser(column, extent.columns), extent.width);
    const i32 y = reflect(extent.top + lesser(row, extent.rows), extent.height);
    const Value* coefficient = bands + y * extent.width + x;
    Value reference[3], distorted[3], restored[3];
#pragma unroll
    for (i32 band = 0; band < 3; band++) {
        reference[band] = coefficient[(1 + band) * extent.width * extent.height];
        distorted[band] = coefficient[(5 + band) * extent.width * extent.height];
    }
    const bool aligned = is_aligned(plan, reference, distorted);
    Weighted weighted[2][3];
#pragma unroll
    for (i32 band = 0; band < 3; band++) {
        restored[band] = restore(plan, reference[band], distorted[band], aligned);
        weighted[0][band] = weigh(plan, band, restored[band]);
        weighted[1][band] = weigh(plan, band, distorted[band] - restored[band]);
        neighbours[0][band][cell] = weighted[0][band].neighbour;
        neighbours[1][band][cell] = weighted[1][band].neighbour;
    }
    barrier();

    if (across < 0 || across >= MASK_WIDTH || column >= extent.columns) return;
    if (down < 0 || down >= MASK_HEIGHT || row >= extent.rows) return;
    const i32 area = extent.columns * extent.rows, index = row * extent.columns + column;
#pragma unroll
    for (i32 band = 0; band < 3; band++) {
        terms[band * area + index] = reference_term(plan, band, reference[band]);
        if (traced) traced[band * area + index] = restored[band];
    }
#pragma unroll
    for (i32 signal = 0; signal < 2; signal++) {
        const i32 other = 1 - signal;
        const Value masked =
            plan.with_masking ? threshold(plan, neighbours[other], cell, weighted[other]) : 0;
        if (traced) traced[(3 + signal) * area + index] = masked;
#pragma unroll
        for (i32 band = 0; band < 3; band++) {
            terms[(3 + 3 * signal + band) * area + index] =
                masked_term(plan, band, weighted[signal][band].magnitude, masked);
        }
    }
}
