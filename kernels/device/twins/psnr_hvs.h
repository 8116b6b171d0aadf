// `psnr_hvs`: the weighted squared error of each coefficient of each 8x8 patch. A thread takes one
// patch of one picture, so its float sums keep the reference's order.

constexpr i32 SIDE = 8;
constexpr i32 AREA = SIDE * SIDE;
constexpr i32 STEP = 7;
constexpr i32 PATCHES = 64;
constexpr i32 THREADS = 128;
static_assert(THREADS == 2 * PATCHES && THREADS % AREA == 0, "see `weigh_errors`");

// value * factor / 2^bits, with ties rounded up.
DEVICE i32 lift(i32 value, u32 factor, i32 bits) {
    return (i32)((u32)value * factor + (1u << (bits - 1))) >> bits;
}

// A rotation in three lifting steps, each factor with its fraction bits.
DEVICE void rotate(i32& x, i32& y, i32 sign, u32 tan_half, i32 tan_bits, u32 sin, i32 sin_bits) {
    x -= sign * lift(y, tan_half, tan_bits);
    y += sign * lift(x, sin, sin_bits);
    x -= sign * lift(y, tan_half, tan_bits);
}

// Daala's reversible DCT-II, in place, of eight values that lie `stride` apart.
DEVICE void transform(i32* values, i32 stride) {
    const auto x = [&](i32 index) -> i32& { return values[index * stride]; };
    const i32 difference07 = x(0) - x(7), sum16 = x(1) + x(6);
    const i32 difference25 = x(2) - x(5), sum34 = x(3) + x(4);
    const i32 mean07 = x(0) - difference07 / 2, mean25 = x(2) - difference25 / 2;
    const i32 mean16 = sum16 / 2, mean34 = sum34 / 2;
    const i32 half_difference61 = x(6) - mean16, half_difference34 = mean34 - x(4);

    // The sums give the even coefficients, by rotations of pi/4 and 3pi/8.
    i32 y0 = mean07 + mean34, y2 = mean16 - mean25, y4 = y2 - sum16, y6 = y0 - sum34;
    rotate(y0, y4, 1, 13573, 15, 11585, 14);
    rotate(y6, y2, 1, 21895, 15, 15137, 14);

    // The differences give the odd ones, by a rotation that rescales, then by -pi/16 and -3pi/16.
    i32 a = difference25 + lift(half_difference61, 19195, 15);
    const i32 b = half_difference61 + lift(a, 11585, 14);
    a -= lift(b, 7489, 13);
    i32 y7 = b / 2 - half_difference34, y3 = difference07 / 2 - a;
    i32 y1 = difference07 - y3, y5 = b - y7;
    rotate(y7, y1, -1, 3227, 15, 6393, 15);
    rotate(y5, y3, -1, 2485, 13, 18205, 15);
    x(0) = y0, x(1) = y1, x(2) = y2, x(3) = y3, x(4) = y4, x(5) = y5, x(6) = y6, x(7) = y7;
}

// A value for each quadrant in the upper or lower half of a patch.
struct Half {
    f32 left, right;
};

// Sums of samples stay below 2^18, so they and the means are exact in binary32.
DEVICE Half means_of(const i32* half) {
    i32 left = 0, right = 0;
    for (const i32* row = half; row < half + AREA / 2; row += SIDE) {
        left += row[0] + row[1] + row[2] + row[3];
        right += row[4] + row[5] + row[6] + row[7];
    }
    return {(f32)left * 0.0625f, (f32)right * 0.0625f};
}

// The quadrants' variances. The squares about the patch's `mean` join `whole`.
DEVICE Half variances_of(const i32* half, Half means, f32 mean, f32& whole) {
    f32 left = 0.0f, right = 0.0f;
#pragma unroll 1
    for (const i32* row = half; row < half + AREA / 2; row += SIDE) {
#pragma unroll
        for (i32 x = 0; x < SIDE; x++) {
            const f32 global = (f32)row[x] - mean;
            const f32 local = (f32)row[x] - (x < SIDE / 2 ? means.left : means.right);
            whole += global * global;
            (x < SIDE / 2 ? left : right) += local * local;
        }
    }
    constexpr f32 UNBIAS = 1.0f / 15.0f * 16.0f;
    return {left * UNBIAS, right * UNBIAS};
}

// The total variance of the four quadrants over that of the patch, or 0 for a flat patch.
DEVICE f32 variance_ratio(const i32* patch) {
    const Half top_means = means_of(patch), bottom_means = means_of(patch + AREA / 2);
    const f32 mean =
        (top_means.left + top_means.right + bottom_means.left + bottom_means.right) / 4;
    f32 whole = 0.0f;
    const Half top = variances_of(patch, top_means, mean, whole);
    const Half bottom = variances_of(patch + AREA / 2, bottom_means, mean, whole);
    whole *= 1.0f / 63.0f * 64.0f;
    return whole > 0.0f ? (top.left + bottom.left + top.right + bottom.right) / whole : 0.0f;
}

// Turns a patch's samples into its coefficients, and returns how strongly it masks errors.
DEVICE f32 transform_and_mask(i32* patch, const f32* masking) {
    const f32 ratio = variance_ratio(patch);
#pragma unroll 1
    for (i32 x = 0; x < SIDE; x++) transform(patch + x, SIDE);
#pragma unroll 1
    for (i32 y = 0; y < SIDE; y++) transform(patch + y * SIDE, 1);
    f32 energy = 0.0f;
    for (i32 at = 1; at < AREA; at++) {
        energy += (f32)(i32)((u32)patch[at] * (u32)patch[at]) * masking[at];
    }
    // The reference's binary64 root narrows to the binary32 root, as 53 >= 2 * 24 + 2.
    return square_root(energy * ratio) * 0.03125f;
}

// There are `count` patches, in rows of `across`. Each gives AREA consecutive errors.
KERNEL(weigh_errors, THREADS, PATCHES, 1)
(const Sample* reference, const Sample* distorted, i32 width, i32 across, i32 count,
 const f32* sensitivity, const f32* masking, f32* errors) {
    // The reference's patches, then the distorted ones. The spare column spreads them over banks.
    SHARED(patches, i32[THREADS][AREA + 1]);
    SHARED(masks, f32[THREADS]);
    const i32 thread = thread_index(), first = block_x() * PATCHES;
    const i32 own = lesser(first + thread % PATCHES, count - 1);
    const Sample* corner =
        (thread < PATCHES ? reference : distorted) + (own / across * width + own % across) * STEP;
#pragma unroll 16
    for (i32 at = 0; at < AREA; at++) patches[thread][at] = corner[at / SIDE * width + at % SIDE];
    masks[thread] = transform_and_mask(patches[thread], masking);
    barrier();

    const i32 at = thread % AREA, inside = lesser(PATCHES, count - first);
    for (i32 patch = thread / AREA; patch < inside; patch += THREADS / AREA) {
        f32 error = (f32)magnitude(patches[patch][at] - patches[PATCHES + patch][at]);
        const f32 mask = greater(masks[patch], masks[PATCHES + patch]);
        if (at > 0) error = greater(error - mask / masking[at], 0.0f);
        const f32 weighted = error * sensitivity[at];
        errors[(first + patch) * AREA + at] = weighted * weighted;
    }
}
