// One scale's XYB and the next scale's linear RGB, for one picture. A thread takes 2x2 pixels.
// The three planes of a colour lie back to back.

constexpr i32 CHANNELS = 3;
constexpr i32 KNOTS = 1024;
constexpr i32 QUAD_THREADS = 128;

struct Colour {
    f32 channels[CHANNELS];
};

// These two mirror host/ssimulacra2/colour.rs.
struct YuvMatrix {
    f32 inverse_peak, luma_offset, luma_gain, chroma_gain;
    f32 red_from_cr, green_from_cb, green_from_cr, blue_from_cb;
};

struct Opsin {
    f32 weights[3][CHANNELS];
    f32 bias;
};

// `transfer` holds each knot's value, and its rise to the next.
DEVICE f32 linearise(const f32* transfer, f32 encoded) {
    const f32 position = lesser(greater(encoded, 0.0f), 1.0f) * (f32)(KNOTS - 1);
    const i32 knot = (i32)position;
    return transfer[2 * knot] + transfer[2 * knot + 1] * (position - (f32)knot);
}

DEVICE Colour linear_rgb(const YuvMatrix& matrix, const f32* transfer, u32 luma, u32 blue,
                         u32 red) {
    const f32 y = ((f32)luma * matrix.inverse_peak - matrix.luma_offset) * matrix.luma_gain;
    const f32 cb = ((f32)blue * matrix.inverse_peak - 0.5f) * matrix.chroma_gain;
    const f32 cr = ((f32)red * matrix.inverse_peak - 0.5f) * matrix.chroma_gain;
    return {{
        linearise(transfer, y + matrix.red_from_cr * cr),
        linearise(transfer, y + matrix.green_from_cb * cb + matrix.green_from_cr * cr),
        linearise(transfer, y + matrix.blue_from_cb * cb),
    }};
}

DEVICE f32 newton_step(f32 x, f32 root) {
    return (2.0f * root + x / (root * root)) * (1.0f / 3.0f);
}

// The reference's own root of a positive number: a third of the bits, then two Newton steps.
DEVICE f32 cube_root(f32 x) {
    return newton_step(x, newton_step(x, from_bits(to_bits(x) / 3 + 0x2a5137a0u)));
}

DEVICE Colour to_xyb(const Opsin& opsin, f32 root_of_bias, const Colour& rgb) {
    f32 cones[3];
#pragma unroll
    for (i32 cone = 0; cone < 3; cone++) {
        const f32 *weights = opsin.weights[cone], *c = rgb.channels;
        const f32 response = weights[0] * c[0] + weights[1] * c[1] + weights[2] * c[2] + opsin.bias;
        cones[cone] = cube_root(response) - root_of_bias;
    }
    const f32 x = 0.5f * (cones[0] - cones[1]), y = 0.5f * (cones[0] + cones[1]);
    return {{x * 14.0f + 0.42f, y + 0.01f, (cones[2] - y) + 0.55f}};
}

// `load(x, y)` gives linear RGB. The last row or column of an odd side counts twice.
template <typename Load>
DEVICE void convert_quad(i32 width, i32 height, const Opsin& opsin, f32* xyb, f32* halved,
                         Load load) {
    const i32 half_x = block_x() * QUAD_THREADS + thread_index(), half_y = block_y();
    const i32 half_width = divide_up(width, 2), half_height = divide_up(height, 2);
    if (half_x >= half_width) return;
    const f32 root_of_bias = cube_root(opsin.bias);
    const auto x_of = [&](i32 corner) { return lesser(2 * half_x + corner % 2, width - 1); };
    const auto y_of = [&](i32 corner) { return lesser(2 * half_y + corner / 2, height - 1); };
    f32 sums[CHANNELS] = {};
    Colour corners[4];
#pragma unroll
    for (i32 corner = 0; corner < 4; corner++) corners[corner] = load(x_of(corner), y_of(corner));
#pragma unroll
    for (i32 corner = 0; corner < 4; corner++) {
        const i32 x = x_of(corner), y = y_of(corner);
        const Colour rgb = corners[corner], converted = to_xyb(opsin, root_of_bias, rgb);
#pragma unroll
        for (i32 c = 0; c < CHANNELS; c++) {
            sums[c] += rgb.channels[c];
            xyb[(c * height + y) * width + x] = converted.channels[c];
        }
    }
#pragma unroll
    for (i32 c = 0; c < CHANNELS; c++) {
        halved[(c * half_height + half_y) * half_width + half_x] = sums[c] * 0.25f;
    }
}

KERNEL(convert_frame, QUAD_THREADS, QUAD_THREADS, 1)
(const u8* luma, const u8* blue, const u8* red, i32 depth, i32 shift_across, i32 shift_down,
 YuvMatrix matrix, const f32* transfer, i32 width, i32 height, Opsin opsin, f32* xyb, f32* halved) {
    const i32 chroma_width = ((width - 1) >> shift_across) + 1;
    convert_quad(width, height, opsin, xyb, halved, [&](i32 x, i32 y) {
        const i32 chroma = (y >> shift_down) * chroma_width + (x >> shift_across);
        return linear_rgb(matrix, transfer, frame_sample(luma, depth, y * width + x),
                          frame_sample(blue, depth, chroma), frame_sample(red, depth, chroma));
    });
}

KERNEL(convert_linear, QUAD_THREADS, QUAD_THREADS, 1)
(const f32* linear, i32 width, i32 height, Opsin opsin, f32* xyb, f32* halved) {
    convert_quad(width, height, opsin, xyb, halved, [&](i32 x, i32 y) {
        const i32 at = y * width + x, area = width * height;
        return Colour{{linear[at], linear[area + at], linear[2 * area + at]}};
    });
}
