// SpEED, from the covariance K to each block's variance. K = QR is found as in host/speed/qr.rs.

constexpr i32 MATRIX_THREADS = 640;
constexpr i32 ENTRIES = ORDER * ORDER;
constexpr f64 NEGLIGIBLE = 1e-6;

// The sum of a[k] * b[k * stride], from the first term to the last.
DEVICE f32 dot(const f32* a, const f32* b, i32 stride) {
    f32 sum = 0.0f;
    for (i32 k = 0; k < ORDER; k++) sum += a[k] * b[k * stride];
    return sum;
}

// Turns `column` into the unit v for which I - 2vv' takes it onto `axis`, opposite to `sign`.
DEVICE void make_reflector(f32* column, i32 axis, f32 sign) {
    const f32 length = square_root(dot(column, column, 1));
    column[axis] += sign >= 0.0f ? length : -length;
    const f32 norm = square_root(dot(column, column, 1));
    for (i32 k = 0; k < ORDER; k++) column[k] /= norm;
}

// A thread takes one entry of each matrix. An image's factors are Q', and then R.
KERNEL(factorise, MATRIX_THREADS, 1, 1)(const f32* covariances, f32* factors, u32* small_pivots) {
    SHARED(reduced, f32[MATRIX_THREADS]);
    SHARED(q_transposed, f32[MATRIX_THREADS]);
    SHARED(reflection, f32[MATRIX_THREADS]);
    SHARED(v, f32[ORDER]);
    const f32* matrix = covariances + block_z() * ENTRIES;
    // The spare threads repeat the last entry, into slots that nothing reads.
    const i32 own = thread_index(), entry = lesser(own, ENTRIES - 1);
    const i32 i = entry / ORDER, j = entry % ORDER;
    const f32 identity = i == j ? 1.0f : 0.0f;
    f32 own_reduced = matrix[entry], own_q = identity;
    if (own == 0) small_pivots[block_z()] = 0;
    for (i32 k = 0; k < ORDER - 1; k++) {
        reduced[own] = i == k - 1 || j == k - 1 ? identity : own_reduced;
        q_transposed[own] = own_q;
        barrier();
        if (own == 0) {
            for (i32 row = 0; row < ORDER; row++) v[row] = reduced[row * ORDER + k];
            make_reflector(v, k, matrix[k * ORDER + k]);
        }
        barrier();
        const f32 product = -2.0f * v[i] * v[j];
        reflection[own] = i == j ? product + 1.0f : product;
        barrier();
        own_reduced = dot(reflection + i * ORDER, reduced + j, ORDER);
        own_q = dot(reflection + i * ORDER, q_transposed + j, ORDER);
        barrier();
    }
    q_transposed[own] = own_q;
    barrier();
    if (own != entry) return;
    const f32 r = dot(q_transposed + i * ORDER, matrix + j, ORDER);
    factors[2 * block_z() * ENTRIES + entry] = own_q;
    factors[(2 * block_z() + 1) * ENTRIES + entry] = r;
    if (i == j && (f64)magnitude(r) < NEGLIGIBLE) atomic_add(small_pivots + block_z(), 1u);
}

// For each block y, the sum of x[i] * y[i] / 25. An image gets two planes: with Kx = y, and with
// x = 0, whose zeros have signs. The host takes the second if K proves singular.
KERNEL(find_variances, THREADS, THREADS, 1)
(const f32* residuals, Grid grid, const f32* factors, f32* variances) {
    SHARED(samples, f32[THREADS][ORDER]);
    SHARED(solutions, f32[THREADS][ORDER]);
    const i32 across = grid.width / SIDE, blocks = across * (grid.height / SIDE);
    const i32 block = block_x() * THREADS + thread_index();
    if (block >= blocks) return;
    const f32* corner =
        residuals + grid.image_start() + (block / across * grid.width + block % across) * SIDE;
    const f32 *q_transposed = factors + 2 * block_z() * ENTRIES, *r = q_transposed + ENTRIES;
    f32 *y = samples[thread_index()], *x = solutions[thread_index()];
    for (i32 i = 0; i < ORDER; i++) y[i] = corner[i / SIDE * grid.width + i % SIDE];
#pragma unroll 1
    for (i32 i = ORDER - 1; i >= 0; i--) {
        f32 rest = dot(y, q_transposed + i * ORDER, 1);
        for (i32 k = i + 1; k < ORDER; k++) rest -= x[k] * r[i * ORDER + k];
        x[i] = rest / r[i * ORDER + i];
    }
    // The sums start from their first terms, which -0 leaves as they are.
    f32 solved = -0.0f, unsolved = -0.0f;
#pragma unroll 1
    for (i32 i = 0; i < ORDER; i++) {
        solved += x[i] * y[i] / (f32)ORDER;
        unsolved += 0.0f * y[i];
    }
    variances[2 * block_z() * blocks + block] = solved;
    variances[(2 * block_z() + 1) * blocks + block] = unsolved;
}
