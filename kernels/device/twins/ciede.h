// `ciede`: each pixel's CIEDE2000 difference, in the types and order of host/ciede.rs, but through
// the device's math library. A pixel on which the host's library might give other bits is listed
// for the host. docs/features/ciede.md has the argument.

constexpr i32 THREADS = 128;
constexpr f64 PI = 3.141592653589793, TAU = 2 * PI;
constexpr f64 RADIUS = 0x1p-44;

// The constants of host/ciede.rs, which explains them.
struct Constants {
    f64 offset[3], gain[3];
    f64 red_from_cr, green_from_cb, green_from_cr, blue_from_cb, transfer_knee;
    f64 xyz_from_rgb[3][3], inverse_white[3];
    f64 lab_knee, lab_slope, chroma_pivot;
    f32 k_lightness, k_hue;
};

struct Lab {
    f32 l, a, b;
};

// Stores values that come from the library as binary32, and notes if one lies near a tie.
struct Rounder {
    bool is_in_doubt;

    MEMBER f32 within(f64 value, f64 radius) {
        is_in_doubt |= (f32)(value - radius) != (f32)(value + radius);
        return (f32)value;
    }
    MEMBER f32 absolute(f64 value) { return within(value, RADIUS); }
    MEMBER f32 relative(f64 value) { return within(value, RADIUS * value); }
};

// A pixel for the host. Its difference stands if `powf(chroma, 7)` is `seventh`, which is negative
// where more is in doubt than that.
struct Query {
    u32 pixel;
    f32 chroma, seventh;
    u16 samples[2][3];
};

struct Answer {
    u32 pixel;
    f32 difference;
};

// A device's `pow` is several times as slow as these two and `cbrt`, which stay within the 16 ulp
// that it may err by.
DEVICE f64 power_2_4(f64 x) { return x * x * device_exp((2.4 - 2.0) * device_log(x)); }
DEVICE f64 power_7(f32 base) {
    const f64 x = base, square = x * x;
    return square * square * (square * x);
}

DEVICE f64 linear(const Constants& k, f64 value) {
    return value > k.transfer_knee ? power_2_4((value + 0.055) * (1.0 / 1.055))
                                   : value * (1.0 / 12.92);
}

DEVICE Lab to_lab(const Constants& k, const u16 (&samples)[3], Rounder& round) {
    const f64 y = ((f64)samples[0] - k.offset[0]) * k.gain[0];
    const f64 cb = ((f64)samples[1] - k.offset[1]) * k.gain[1];
    const f64 cr = ((f64)samples[2] - k.offset[2]) * k.gain[2];
    const f64 r = linear(k, y + k.red_from_cr * cr);
    const f64 g = linear(k, y - k.green_from_cb * cb - k.green_from_cr * cr);
    const f64 b = linear(k, y + k.blue_from_cb * cb);
    f64 roots[3];
#pragma unroll
    for (i32 axis = 0; axis < 3; axis++) {
        const f64* from = k.xyz_from_rgb[axis];
        const f64 ratio = (r * from[0] + g * from[1] + b * from[2]) * k.inverse_white[axis];
        roots[axis] = round.absolute(
            ratio > k.lab_knee ? device_cbrt(ratio) : (k.lab_slope * ratio + 16.0) * (1.0 / 116.0));
    }
    return {(f32)(116.0 * roots[1] - 16.0), (f32)(500.0 * (roots[0] - roots[1])),
            (f32)(200.0 * (roots[1] - roots[2]))};
}

DEVICE f64 square(f32 value) { return (f64)value * (f64)value; }
DEVICE f32 mean(f32 first, f32 second) { return (first + second) * 0.5f; }
DEVICE f32 chroma_of(Lab colour) { return (f32)square_root(square(colour.a) + square(colour.b)); }

// From 0 to 2 pi.
DEVICE f32 hue_of(Lab colour, Rounder& round) {
    const f32 angle = round.relative(device_atan2((f64)colour.b, (f64)colour.a));
    return angle < 0.0f ? (f32)((f64)angle + TAU) : angle;
}

// The shorter turn from one hue to another, and the hue halfway along it.
struct Arc {
    f32 turn, middle;
};

DEVICE Arc arc_between(f32 from, f32 to) {
    const f64 turn = to - from, total = from + to;
    if (magnitude(turn) <= PI) return {(f32)turn, (f32)(total * 0.5)};
    return {(f32)(turn < 0.0 ? turn + TAU : turn - TAU), (f32)((total + TAU) * 0.5)};
}

// The standard's T.
DEVICE f64 hue_weight(f64 hue) {
    return 1.0 - 0.17 * device_cos(hue - PI / 6.0) + 0.24 * device_cos(2.0 * hue) +
           0.32 * device_cos(3.0 * hue + PI / 30.0) -
           0.20 * device_cos(4.0 * hue - 7.0 * PI / 20.0);
}

// The sine in the standard's R_T, which couples chroma and hue among the blues.
DEVICE f64 tilt_sine(f32 hue, Rounder& round) {
    const f32 degrees = (f32)((f64)hue * (180.0 / PI));
    const f32 from_blue = (f32)(((f64)degrees - 275.0) * (1.0 / 25.0));
    const f32 tilt_degrees = round.relative(60.0 * device_exp((f64)(-(from_blue * from_blue))));
    return device_sin((f64)(f32)((f64)tilt_degrees * (PI / 180.0)));
}

// All that a difference takes but the result of `powf`.
struct Terms {
    f32 l, c, h, mean_chroma;
    f64 tilt_sine;
};

DEVICE Terms terms_of(const Constants& k, Lab first, Lab second, Rounder& round) {
    const f32 first_plain = chroma_of(first), second_plain = chroma_of(second);
    const f64 seventh = power_7(mean(first_plain, second_plain));
    const f64 stretch = 1.0 - square_root(seventh / (seventh + k.chroma_pivot));
    first.a = round.relative((f64)first.a + (f64)(first.a * 0.5f) * stretch);
    second.a = round.relative((f64)second.a + (f64)(second.a * 0.5f) * stretch);

    const f32 first_chroma = chroma_of(first), second_chroma = chroma_of(second);
    const f32 mean_chroma = mean(first_chroma, second_chroma);
    const Arc arc = arc_between(hue_of(first, round), hue_of(second, round));
    const f32 turn = first_plain == 0.0f || second_plain == 0.0f ? 0.0f : arc.turn;
    const f32 chord = round.relative(2.0 * square_root((f64)(first_chroma * second_chroma)) *
                                     device_sin((f64)turn * 0.5));

    const f64 from_grey = square(mean(first.l, second.l) - 50.0f);
    const f32 scale_l = (f32)(1.0 + 0.015 * from_grey / square_root(20.0 + from_grey));
    const f32 scale_c = (f32)(1.0 + 0.045 * (f64)mean_chroma);
    const f32 weight = round.absolute(hue_weight(arc.middle));
    const f32 scale_h = (f32)(1.0 + 0.015 * (f64)mean_chroma * (f64)weight);
    return {(second.l - first.l) / (k.k_lightness * scale_l),
            (second_chroma - first_chroma) / scale_c, chord / (k.k_hue * scale_h), mean_chroma,
            tilt_sine(arc.middle, round)};
}

DEVICE f32 delta_e(const Constants& k, const Terms& terms, f32 seventh, Rounder& round) {
    const f32 saturation = seventh / (seventh + (f32)k.chroma_pivot);
    const f32 rotation = round.relative(-2.0 * square_root((f64)saturation) * terms.tilt_sine);
    const f32 cross = rotation * terms.c * terms.h;
    return (f32)square_root(square(terms.l) + square(terms.c) + square(terms.h) + (f64)cross);
}

// The chroma planes are subsampled by `shift_x` and `shift_y` bits. `queries` has room for every
// pixel, or is null.
KERNEL(colour_differences, THREADS, THREADS, 1)
(const Sample* y1, const Sample* cb1, const Sample* cr1, const Sample* y2, const Sample* cb2,
 const Sample* cr2, i32 width, u32 shift_x, u32 shift_y, Constants constants, f32* differences,
 u32* count, Query* queries) {
    const i32 x = block_x() * THREADS + thread_index(), y = block_y();
    if (x >= width) return;
    const i32 pixel = y * width + x;
    const i32 shared = (y >> shift_y) * divide_up(width, 1 << shift_x) + (x >> shift_x);
    Query query = {(u32)pixel,
                   0.0f,
                   0.0f,
                   {{y1[pixel], cb1[shared], cr1[shared]}, {y2[pixel], cb2[shared], cr2[shared]}}};
    Rounder round = {false};
    const Lab first = to_lab(constants, query.samples[0], round);
    const Terms terms =
        terms_of(constants, first, to_lab(constants, query.samples[1], round), round);
    // A device's own `powf` may err by more than an ulp, while the binary64 power narrows to within
    // one.
    const f32 seventh = (f32)power_7(terms.mean_chroma);
    const f32 difference = delta_e(constants, terms, seventh, round);
    differences[pixel] = difference;
    if (!queries) return;

    query.chroma = terms.mean_chroma;
    query.seventh = round.is_in_doubt ? -1.0f : seventh;
    const f32 below = from_bits(greater(to_bits(seventh), 1u) - 1u),
              above = from_bits(to_bits(seventh) + 1u);
    const bool is_steady = delta_e(constants, terms, below, round) == difference &&
                           delta_e(constants, terms, above, round) == difference;
    if (!is_steady || round.is_in_doubt) queries[atomic_add(count, 1u)] = query;
}

KERNEL(take_answers, THREADS, THREADS, 1)(i32 count, const Answer* answers, f32* differences) {
    const i32 item = block_x() * THREADS + thread_index();
    if (item < count) differences[answers[item].pixel] = answers[item].difference;
}
