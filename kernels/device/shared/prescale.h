// Brings a plane of samples to binary32 levels, and resamples it: see host/prescale.rs.
//
// A level is sample * unit - 128. Levels and their differences are exact.

constexpr i32 PRESCALE_THREADS = 128;
constexpr i32 PRESCALE_ROWS = 4;

// Entry `tap * length + position` of an axis belongs to that tap of that position.
struct Tap {
    i32 source;
    f32 weight;
};

struct Resampling {
    i32 source_width, width, height;
    // Along each side. With none, the plane is only cropped.
    i32 taps;
    // The zero that a sum starts from, and whether it is divided by the sum of its weights.
    f32 start;
    i32 normalised;
};

// The output at (x, y). `load(index)` gives the input at a raster index.
template <typename Load>
DEVICE f32 resample(const Resampling& plan, const Tap* columns, const Tap* rows, i32 x, i32 y,
                    Load load) {
    if (plan.taps == 0) return load(y * plan.source_width + x);
    f32 sum = plan.start, weights = 0.0f;
    for (i32 down = 0; down < plan.taps; down++) {
        const Tap row = rows[down * plan.height + y];
        for (i32 across = 0; across < plan.taps; across++) {
            const Tap column = columns[across * plan.width + x];
            const f32 weight = column.weight * row.weight;
            sum += load(row.source * plan.source_width + column.source) * weight;
            weights += weight;
        }
    }
    return plan.normalised ? sum / weights : sum;
}

// The levels of `samples`, less those of `subtracted` unless that is null.
KERNEL(prescale, PRESCALE_THREADS, PRESCALE_THREADS, PRESCALE_ROWS)
(const Sample* samples, const Sample* subtracted, f32 unit, Resampling plan, const Tap* columns,
 const Tap* rows, f32* levels) {
    const i32 x = block_x() * PRESCALE_THREADS + thread_index(), top = block_y() * PRESCALE_ROWS;
    if (x >= plan.width) return;
    const auto level = [&](i32 index) {
        return (f32)samples[index] * unit - (subtracted ? (f32)subtracted[index] * unit : 128.0f);
    };
    for (i32 y = top; y < lesser(top + PRESCALE_ROWS, plan.height); y++) {
        levels[y * plan.width + x] = resample(plan, columns, rows, x, y, level);
    }
}
