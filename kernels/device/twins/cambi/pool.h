// `cambi`: the true sum of each scale's largest values.
//
// A value is 0, or from 1/2 to below 2^14. Its key, the distance of its bits from those of 1/2, has
// three digits. The least key that is pooled is found a digit at a time, from the highest.

constexpr i32 CHUNK = 4096;
constexpr i32 DIGIT_BITS = 9;
constexpr i32 DIGITS = 1 << DIGIT_BITS;
constexpr u32 HALF_BITS = 0x3f000000;

// It starts as zeros.
struct Selection {
    // The sum of the values above `least`: their whole parts, and the rest in units of 2^-24.
    u64 whole, fraction;
    // The digits found so far, and the value that they are the key of.
    u32 key;
    f32 least;
    // How many of the pooled values are known to be above those digits, and how many have them.
    u32 above, equal;
    // The complement of the bits of the least value above `least`.
    u32 next_complement, padding;
};

// Calls `visit` with this thread's values of the block's chunk, and with zeros past the scale.
template <typename Visit> DEVICE void visit_chunk(const f32* values, Scale scale, Visit visit) {
    const i32 first = block_x() * CHUNK + thread_index(), area = scale.width * scale.height;
#pragma unroll 4
    for (i32 at = first; at < first + CHUNK; at += THREADS) {
        visit(at < area ? values[scale.start + at] : 0.0f);
    }
}

// Counts the digit at bit `shift`, among the keys that start with the digits found so far.
KERNEL(count_digits, THREADS, CHUNK, 1)
(const f32* values, const Scale* scales, const Selection* selections, i32 shift, u32* totals) {
    SHARED(counts, u32[DIGITS]);
    const Scale scale = scales[block_z()];
    // The whole block leaves together.
    if (block_x() * CHUNK >= scale.width * scale.height) return;
    for (i32 digit = thread_index(); digit < DIGITS; digit += THREADS) counts[digit] = 0;
    barrier();
    const u32 found = HALF_BITS + selections[block_z()].key;
    visit_chunk(values, scale, [&](f32 value) {
        const u32 digit = (to_bits(value) - found) >> shift;
        if (digit < (u32)DIGITS) atomic_add(counts + digit, 1u);
    });
    barrier();
    for (i32 digit = thread_index(); digit < DIGITS; digit += THREADS) {
        if (counts[digit] > 0) atomic_add(totals + block_z() * DIGITS + digit, counts[digit]);
    }
}

// Takes the digit at bit `shift` from `totals`, and clears them. If zeros are pooled, it is 0.
KERNEL(choose_digit, THREADS, 1, 1)
(const Scale* scales, i32 shift, u32* totals, Selection* selections) {
    SHARED(counts, u32[DIGITS]);
    for (i32 digit = thread_index(); digit < DIGITS; digit += THREADS) {
        counts[digit] = totals[block_z() * DIGITS + digit];
        totals[block_z() * DIGITS + digit] = 0;
    }
    barrier();
    if (thread_index() > 0) return;
    Selection& selection = selections[block_z()];
    const u32 pooled = scales[block_z()].pooled;
    u32 digit = DIGITS - 1, above = selection.above;
    while (digit > 0 && above + counts[digit] < pooled) above += counts[digit--];
    selection.key += digit << shift;
    selection.least = from_bits(HALF_BITS + selection.key);
    selection.above = above;
    selection.equal = lesser(counts[digit], pooled - above);
}

KERNEL(add_above, THREADS, CHUNK, 1)
(const f32* values, const Scale* scales, Selection* selections) {
    const Scale scale = scales[block_z()];
    Selection& selection = selections[block_z()];
    // The whole block leaves together.
    if (block_x() * CHUNK >= scale.width * scale.height || selection.above == 0) return;
    const f32 least = selection.least;
    u32 whole = 0, fraction = 0;
    f32 next = 16384.0f;
    visit_chunk(values, scale, [&](f32 value) {
        if (value <= least) return;
        next = lesser(next, value);
        whole += (u32)value;
        fraction += (u32)((value - round_down(value)) * 16777216.0f);
    });
    block_add(&selection.whole, (u64)whole);
    block_add(&selection.fraction, (u64)fraction);
    const i32 next_bits = block_least((i32)to_bits(next));
    if (thread_index() == 0) atomic_max(&selection.next_complement, ~(u32)next_bits);
}
