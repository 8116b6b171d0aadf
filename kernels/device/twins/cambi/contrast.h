// `cambi`: each pixel's banding value, from the counts of the levels near its own in its window.
//
// A thread slides a window down one column of a strip, with its own histogram. That has room for
// only BAND levels, so the block takes a pass for each band that has a pixel to score.

constexpr i32 STRIP_WIDTH = 128;
constexpr i32 STRIP_HEIGHT = 64;
constexpr i32 BAND = 128;
constexpr i32 MAX_REACH = 32;
constexpr i32 RUN_WORDS = (STRIP_WIDTH + 2 * MAX_REACH) / 32 + 1;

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

    // `changes` starts at the window's first column. Bit 64 - i of `run_starts` is column i's.
    MEMBER void slide(const u16* changes, u64 run_starts, i32 side) const {
        for (i32 start = 0, end;; start = end) {
            end = lesser(leading_zeros(run_starts) + 1, side);
            (*this)[changes[start] & 0xff] += end - start;
            (*this)[changes[start] >> 8] -= end - start;
            if (end == side) return;
            run_starts ^= 1ull << (64 - end);
        }
    }
};

// The 64 bits from bit `first` of `words`, whose highest bits come first.
DEVICE u64 bits_from(const u32* words, i32 first) {
    const u32* word = words + first / 32;
    const i32 shift = first % 32;
    return ((u64)word[0] << 32 | word[1]) << shift | (u64)word[2] << shift >> 32;
}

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

// `all_values` starts as zeros.
KERNEL(find_values, STRIP_WIDTH, STRIP_WIDTH, STRIP_HEIGHT)
(const u16* all_pixels, const Scale* scales, Contrast contrast, const Step* steps,
 const f32* reciprocals, f32* all_values) {
    SHARED(counts, u16[(BAND + 1) * STRIP_WIDTH]);
    // For each column, the entry of the pixel that enters the window and, in the high byte, that of
    // the one that leaves. Banded pictures have long runs of equal changes.
    SHARED(changes, u16[STRIP_WIDTH + 2 * MAX_REACH]);
    // A bit for each column that starts a run. Even and odd rows clear each other's.
    SHARED(run_starts, u32[2][RUN_WORDS]);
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
        if (thread < RUN_WORDS) run_starts[highest % 2][thread] = 0;
        first = block_least(first);
        if (first > contrast.brightest) break;
        const i32 base = first - contrast.steps;
        last = base + BAND - 1 - contrast.steps;
        const auto entry = [&](i32 level) { return lesser((u32)(level - base), (u32)BAND); };

        for (i32 at = 0; at <= BAND; at++) histogram[at] = 0;
        for (i32 lowest = highest; lowest < bottom + reach; lowest++) {
            const i32 y = lowest - reach, level = y >= top ? pixel(x, y) : UNMASKED;
            const auto change = [&](i32 column) -> u16 {
                return entry(pixel(column, lowest)) | entry(pixel(column, lowest - side)) << 8;
            };
            u32* starts = run_starts[lowest % 2];
            for (i32 at = thread; at < STRIP_WIDTH + 2 * reach; at += STRIP_WIDTH) {
                const u16 own = change(left - reach + at), before = change(left - reach + at - 1);
                changes[at] = own;
                if (own != before) atomic_add(starts + at / 32, 0x80000000u >> at % 32);
            }
            barrier();
            if (thread < RUN_WORDS) run_starts[1 - lowest % 2][thread] = 0;
            histogram.slide(changes + thread, bits_from(starts, thread + 1), side);
            if (level >= first && level <= last) {
                all_values[scale.start + y * scale.width + x] =
                    banding_value(histogram, level, base, steps, contrast.steps, reciprocals);
            }
            barrier();
        }
    }
}
