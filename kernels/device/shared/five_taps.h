// A separable five-tap filter, down the columns and then along the rows, with mirrored borders.
// A block filters one tile. Each side of the plane must be at least 3.

constexpr i32 TAPS = 5;
constexpr i32 RADIUS = 2;
constexpr i32 TILE_THREADS = 128;
constexpr i32 TILE_WIDTH = 124;
constexpr i32 TILE_HEIGHT = 16;
static_assert(TILE_THREADS == TILE_WIDTH + 2 * RADIUS, "a thread for each input column");

// `load(index)` gives the input at a raster index. `down(window)` filters five inputs, and
// `across(index, window)` takes five of those results and does the rest for one output.
template <typename Value, typename Load, typename Down, typename Across>
DEVICE void filter_tile(i32 width, i32 height, Load load, Down down, Across across) {
    SHARED(columns, Value[TILE_HEIGHT][TILE_THREADS]);
    const i32 column = thread_index();
    const i32 x = block_x() * TILE_WIDTH + column, top = block_y() * TILE_HEIGHT;

    // Positions beyond the mirrored border feed no output, and only need to be readable.
    const i32 from_x = mirror(lesser(x - RADIUS, width - 1 + RADIUS), width);
    Value inputs[TILE_HEIGHT + 2 * RADIUS];
#pragma unroll
    for (i32 row = 0; row < TILE_HEIGHT + 2 * RADIUS; row++) {
        const i32 from_y = mirror(lesser(top + row - RADIUS, height - 1 + RADIUS), height);
        inputs[row] = load(from_y * width + from_x);
    }
#pragma unroll
    for (i32 row = 0; row < TILE_HEIGHT; row++) columns[row][column] = down(&inputs[row]);
    barrier();

    if (column < TILE_WIDTH && x < width) {
        for (i32 row = 0; row < lesser(TILE_HEIGHT, height - top); row++) {
            across((top + row) * width + x, &columns[row][column]);
        }
    }
}
