// `cambi`: each scale's picture. A pixel holds its 10-bit level, and UNMASKED outside the mask.

constexpr i32 THREADS = 256;
constexpr i32 TILE_WIDTH = 64;
constexpr i32 TILE_HEIGHT = 16;
constexpr i32 MASK_SIDE = 7;
constexpr i32 LEVEL = 0x7ff, UNMASKED = 1 << 14;

// The scales lie back to back. Where a kernel takes them all, `block_z()` selects one.
struct Scale {
    i32 start, width, height;
    // How many of its values are pooled.
    u32 pooled;
};

// The least of the threads' values, which are not negative. Every thread must reach it.
DEVICE i32 block_least(i32 value) {
    SHARED(least, u32[1]);
    barrier();
    if (thread_index() == 0) least[0] = (u32)value;
    barrier();
    atomic_min(least, (u32)value);
    barrier();
    return (i32)least[0];
}

// Calls `visit` with this thread's pixels of the block's tile.
template <typename Visit> DEVICE void visit_tile(i32 width, i32 height, Visit visit) {
    const i32 x = block_x() * TILE_WIDTH + thread_index() % TILE_WIDTH;
    for (i32 row = 0; row < TILE_HEIGHT; row += THREADS / TILE_WIDTH) {
        const i32 y = block_y() * TILE_HEIGHT + row + thread_index() / TILE_WIDTH;
        if (x < width && y < height) visit(x, y);
    }
}

// `columns` and `rows` hold the offsets of the picture's columns and rows in the frame.
KERNEL(read_levels, THREADS, TILE_WIDTH, TILE_HEIGHT)
(const u8* samples, u32 depth, const i32* columns, const i32* rows, i32 width, i32 height,
 i32 undither, u16* levels) {
    const auto level = [&](i32 x, i32 y) -> i32 {
        const i32 at = rows[lesser(y, height - 1)] + columns[lesser(x, width - 1)];
        if (depth == 8) return samples[at] << 2;
        return ((((const u16*)samples)[at] << 10) + (1 << (depth - 1))) >> depth;
    };
    visit_tile(width, height, [&](i32 x, i32 y) {
        i32 own = level(x, y);
        if (undither) own = (own + level(x + 1, y) + level(x, y + 1) + level(x + 1, y + 1)) >> 2;
        levels[y * width + x] = (u16)own;
    });
}

// A pixel is flat if it equals those to its right and below. It is in the mask if the square around
// it has more flat pixels than `threshold`.
KERNEL(apply_mask, THREADS, TILE_WIDTH, TILE_HEIGHT)
(const u16* levels, i32 width, i32 height, i32 threshold, u16* pixels) {
    constexpr i32 WIDE = TILE_WIDTH + MASK_SIDE - 1, HIGH = TILE_HEIGHT + MASK_SIDE - 1;
    SHARED(flat, u8[HIGH * WIDE]);
    SHARED(column_counts, u8[TILE_HEIGHT * WIDE]);
    const i32 left = block_x() * TILE_WIDTH, top = block_y() * TILE_HEIGHT;
    for (i32 at = thread_index(); at < HIGH * WIDE; at += THREADS) {
        const i32 x = left + at % WIDE - MASK_SIDE / 2, y = top + at / WIDE - MASK_SIDE / 2;
        bool is_flat = false;
        if (x >= 0 && x < width && y >= 0 && y < height) {
            const u16* own = levels + y * width + x;
            const u16 right = own[x + 1 < width ? 1 : 0], below = own[y + 1 < height ? width : 0];
            is_flat = *own == right && *own == below;
        }
        flat[at] = is_flat;
    }
    barrier();
    for (i32 at = thread_index(); at < TILE_HEIGHT * WIDE; at += THREADS) {
        i32 count = 0;
        for (i32 row = 0; row < MASK_SIDE; row++) count += flat[at + row * WIDE];
        column_counts[at] = (u8)count;
    }
    barrier();
    visit_tile(width, height, [&](i32 x, i32 y) {
        i32 count = 0;
        for (i32 i = 0; i < MASK_SIDE; i++) count += column_counts[(y - top) * WIDE + x - left + i];
        pixels[y * width + x] = (u16)(levels[y * width + x] | (count > threshold ? 0 : UNMASKED));
    });
}

// The level that occurs twice, or else the least.
DEVICE i32 mode(i32 a, i32 b, i32 c) {
    return a == b || a == c ? a : b == c ? b : lesser(a, lesser(b, c));
}

// Takes every `step`th row and column of `finer`, and the mode of three levels along the rows and
// then down the columns. The first and last rows are not filtered at all, and the first and last
// columns only downwards.
KERNEL(filter_modes, THREADS, TILE_WIDTH, TILE_HEIGHT)
(const u16* finer, i32 finer_width, i32 step, i32 width, i32 height, u16* pixels) {
    visit_tile(width, height, [&](i32 x, i32 y) {
        const u16* own = finer + (y * finer_width + x) * step;
        const i32 down = y > 0 && y + 1 < height ? step * finer_width : 0;
        const i32 across = down > 0 && x > 0 && x + 1 < width ? step : 0;
        const auto along = [&](const u16* centre) {
            return mode(centre[-across] & LEVEL, *centre & LEVEL, centre[across] & LEVEL);
        };
        const i32 level = mode(along(own - down), along(own), along(own + down));
        pixels[y * width + x] = (u16)(level | (*own & UNMASKED));
    });
}
