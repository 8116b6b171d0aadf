// SpEED, from an image's levels to the covariance of its patches: see host/speed/mod.rs.
//
// Where a kernel takes several images, they lie back to back, and `block_z()` selects one.

constexpr i32 SIDE = 5;
constexpr i32 ORDER = SIDE * SIDE;
constexpr i32 DECIMATION = 16;
constexpr i32 THREADS = 64;

// The decimated plane, and the offsets across and down at which a patch lies in its whole blocks.
struct Grid {
    i32 width, height, across, down;

    MEMBER i32 image_start() const { return block_z() * width * height; }
};

// A separable filter at one point: down the columns, and then along the row.
DEVICE f32 filter_at(const f32* plane, i32 width, i32 height, i32 x, i32 y, const f32* taps,
                     i32 length) {
    f32 sum = 0.0f;
    for (i32 across = 0; across < length; across++) {
        const f32* column = plane + mirror(x + across - length / 2, width);
        f32 column_sum = 0.0f;
        for (i32 down = 0; down < length; down++) {
            column_sum += taps[down] * column[mirror(y + down - length / 2, height) * width];
        }
        sum += taps[across] * column_sum;
    }
    return sum;
}

KERNEL(decimate, THREADS, THREADS, 1)
(const f32* levels, i32 width, i32 height, const f32* taps, i32 length, f32* decimated) {
    const i32 x = block_x() * THREADS + thread_index(), y = block_y(), kept = width / DECIMATION;
    if (x >= kept) return;
    decimated[y * kept + x] =
        filter_at(levels, width, height, x * DECIMATION, y * DECIMATION, taps, length);
}

KERNEL(subtract_local_mean, THREADS, THREADS, 1)
(const f32* decimated, Grid grid, const f32* taps, i32 length, f32* residuals) {
    const i32 x = block_x() * THREADS + thread_index(), y = block_y(), at = y * grid.width + x;
    if (x >= grid.width) return;
    const f32* plane = decimated + grid.image_start();
    residuals[grid.image_start() + at] =
        plane[at] - filter_at(plane, grid.width, grid.height, x, y, taps, length);
}

// Calls `visit` with elements `i` and `j` of each patch, in raster order. The block loads a strip
// of patches together.
template <typename T, typename Visit>
DEVICE void visit_patches(const f32* residuals, Grid grid, i32 i, i32 j, Visit visit) {
    // This stride puts a patch's elements in different banks.
    constexpr i32 STRIDE = 4 * THREADS + SIDE, STRIP = 4 * THREADS - (SIDE - 1);
    SHARED(strip, T[SIDE * STRIDE]);
    const i32 first = i / SIDE * STRIDE + i % SIDE, second = j / SIDE * STRIDE + j % SIDE;
    for (i32 top = 0; top < grid.down; top++) {
        for (i32 left = 0; left < grid.across; left += STRIP) {
            const f32* rows = residuals + grid.image_start() + top * grid.width;
#pragma unroll
            for (i32 load = 0; load < 4 * SIDE; load++) {
                const i32 x = load % 4 * THREADS + thread_index(), y = load / 4;
                strip[y * STRIDE + x] = rows[y * grid.width + lesser(left + x, grid.width - 1)];
            }
            barrier();
            const i32 count = lesser(STRIP, grid.across - left);
#pragma unroll 8
            for (i32 x = 0; x < count; x++) visit(strip[first + x], strip[second + x]);
            barrier();
        }
    }
}

KERNEL(find_means, THREADS, THREADS, 1)(const f32* residuals, Grid grid, f32* means) {
    const i32 i = lesser(thread_index(), ORDER - 1);
    f32 sum = 0.0f;
    visit_patches<f32>(residuals, grid, i, i, [&](f32 value, f32) { sum += value; });
    if (i == thread_index()) means[block_z() * ORDER + i] = sum / (f32)(grid.across * grid.down);
}

// A thread takes one entry of the lower triangle.
KERNEL(find_covariance, THREADS, THREADS, 1)
(const f32* residuals, Grid grid, const f32* means, f32* covariances) {
    const i32 entry = block_x() * THREADS + thread_index(), last = ORDER * (ORDER + 1) / 2 - 1;
    i32 i = 0, j = lesser(entry, last);
    while (j > i) j -= ++i;
    const f64 mean_i = means[block_z() * ORDER + i], mean_j = means[block_z() * ORDER + j];
    f64 sum = 0.0;
    visit_patches<f64>(residuals, grid, i, j,
                       [&](f64 a, f64 b) { sum += (a - mean_i) * (b - mean_j); });
    if (entry > last) return;
    f32* matrix = covariances + block_z() * ORDER * ORDER;
    matrix[i * ORDER + j] = matrix[j * ORDER + i] = (f32)(sum / (f64)(grid.across * grid.down));
}
