// A pixel's errors in one channel, and the terms that the ordered sums make of them.

struct alignas(16) Errors {
    // 1 - SSIM, or zero if that is negative.
    f64 ssim;
    // The relative change in edge strength: an artifact if positive, lost detail if negative.
    f64 edge;
};

using Term = Errors;
// The three error maps, and then their fourth powers.
constexpr i32 MAPS = 3, SUMS_PER_TERM = 2 * MAPS;
constexpr bool MAY_BE_NEGATIVE = false;

// This keeps a NaN.
DEVICE f64 at_least_zero(f64 value) { return greater(0.0, value); }

DEVICE f64 addend(const Errors& errors, i32 which) {
    const i32 map = which % MAPS;
    const f64 term = map == 0 ? errors.ssim : at_least_zero(map == 1 ? errors.edge : -errors.edge);
    const f64 square = term * term;
    return which < MAPS ? term : square * square;
}
