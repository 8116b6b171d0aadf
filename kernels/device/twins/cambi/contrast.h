// `cambi`: each pixel's banding value, from the counts of the levels near its own in its window.
//
// A thread slides a window down one column of a strip, with its own histogram. That has room for
// only BAND levels, so the block takes a pass for each band that has a pixel to score.

constexpr i32 STRIP_WIDTH = 128;
constexpr i32 STRIP_HEIGHT = 64;
constexpr i32 BAND = 128;
constexpr i32 MAX_REACH = 32;

// A contrast step, and the levels from which it is visible.
struct Step {
    f32 weight;
    i32 darkest, brightest;
};

struct Contrast {
    // Half the window's side, and the number of steps, which is at most 32.
    i32 reach, steps;
    // The levels from which any step is visible.
    i32 darkest, brightest;
};

// For each level of the band a count, STRIP_WIDTH apart. Entry BAND takes all other pixels.
struct Histogram {
    u16* counts;

    MEMBER u16& operator[](i32 entry) const { return counts[entry * STRIP_WIDTH]; }

    // A change holds the entry of the pixel that enters the window in its low byte, and above it
    // that of the one that leaves. Banded pictures have runs of equal changes.
    MEMBER void slide(const u16* changes, i32 side) const {
        i32 change = changes[0], start = 0;
#pragma unroll 4
        for (i32 at = 1; at < side; at++) {
            if (changes[at] == change) continue;
            apply(change, at - start);
            change = changes[at];
            start = at;
        }
        apply(change, side - start);
    }

    MEMBER void apply(i32 change, i32 times) const {
        (*this)[change & 0xff] += times;
        (*this)[change >> 8] -= times;
    }
};

// p * q is under 2^23 and exact in binary32, so its product with the weight rounds once, as the
// reference's integer does.
DEVICE f32 banding_value(Histogram histogram, i32 level, i32 base, const Step* steps, i32 count,
                         const f32* reciprocals) {
    const i32 own = level - base, p = histogram[own];
    f32 best = 0.0f;
    for (i32 size = 1; size <= count; size++) {
        const Step step = steps[size - 1];
        const i32 q = greater(histogram[own - size], histogram[own + size]);
        if (q == 0 || level < step.darkest || level > step.brightest) continue;
        best = greater(best, (f32)(p * q) * step.weight * reciprocals[p + q]);
    }
    return best;
}

// The least of the values of the block's threads. Every thread must reach it.
DEVICE i32 block_least(i32 value) {
    SHARED(least, u32[1]);
    barrier();
    if (thread_index() == 0) least[0] = (u32)value;
    barrier();
    atomic_min(least, (u32)value);
    barrier();
    return (i32)least[0];
}

// `all_values` starts as zeros.
KERNEL(find_values, STRIP_WIDTH, STRIP_WIDTH, STRIP_HEIGHT)
(const u16* all_pixels, const Scale* scales, Contrast contrast, const Step* steps,
 const f32* reciprocals, f32* all_values) {
    SHARED(counts, u16[(BAND + 1) * STRIP_WIDTH]);
    SHARED(changes, u16[STRIP_WIDTH + 2 * MAX_REACH]);
    const Scale scale = scales[block_z()];
    const u16* pixels = all_pixels + scale.start;
    const i32 thread = thread_index(), reach = contrast.reach, side = 2 * reach + 1;
    const i32 left = block_x() * STRIP_WIDTH, top = block_y() * STRIP_HEIGHT, x = left + thread;
    // The whole block leaves together.
    if (left >= scale.width || top >= scale.height) return;
    const i32 bottom = lesser(top + STRIP_HEIGHT, scale.height), highest = greater(top - reach, 0);
    const auto pixel = [&](i32 column, i32 row) -> i32 {
        const bool inside =
            column >= 0 && column < scale.width && row >= highest && row < scale.height;
        return inside ? pixels[row * scale.width + column] : UNMASKED;
    };
    const Histogram histogram = {counts + thread};

    for (i32 last = contrast.darkest - 1;;) {
        i32 first = UNMASKED;
#pragma unroll 8
        for (i32 y = top; y < bottom; y++) {
            const i32 level = pixel(x, y);
            if (level > last) first = lesser(first, level);
        }
        first = block_least(first);
        if (first > contrast.brightest) break;
        const i32 base = first - contrast.steps;
        last = base + BAND - 1 - contrast.steps;
        const auto entry = [&](i32 level) { return lesser((u32)(level - base), (u32)BAND); };

        for (i32 at = 0; at <= BAND; at++) histogram[at] = 0;
        for (i32 lowest = highest; lowest < bottom + reach; lowest++) {
            const i32 y = lowest - reach, level = y >= top ? pixel(x, y) : UNMASKED;
            for (i32 at = thread; at < STRIP_WIDTH + 2 * reach; at += STRIP_WIDTH) {
                const i32 column = left - reach + at;
                changes[at] =
                    (u16)(entry(pixel(column, lowest)) | entry(pixel(column, lowest - side)) << 8);
            }
            barrier();
            histogram.slide(changes + thread, side);
            if (level >= first && level <= last) {
                all_values[scale.start + y * scale.width + x] =
                    banding_value(histogram, level, base, steps, contrast.steps, reciprocals);
            }
            barrier();
        }
    }
}
