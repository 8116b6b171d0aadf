//! The stated error bounds, and each pixel's bits, at every level present.

use std::f64::consts::{PI, TAU};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8};

use super::approximations::*;
use super::{Doubt, Levels, Strip, VECTORS};
use crate::cpu::Level;
use crate::cpu::level::{Isa, vectorized};
use crate::host::{ciede, libm};

fn isas() -> impl Iterator<Item = Isa> {
    Level::ALL.iter().filter_map(|&level| Isa::detect(level))
}

/// Even steps over a range, with both ends.
fn grid(from: f64, to: f64) -> impl Iterator<Item = f64> {
    const STEPS: u32 = 100_000;
    (0..=STEPS).map(move |step| from + (to - from) * f64::from(step) / f64::from(STEPS))
}

#[track_caller]
fn assert_relative(x: f64, found: f64, expected: f64, bound: f64) {
    assert!((found - expected).abs() <= bound * expected.abs(), "at {x}: {found} for {expected}");
}

#[test]
fn series_keep_their_bounds() {
    for isa in isas() {
        for x in grid(-1.571, 1.571).chain([0.0, 1e-30]) {
            let found = vectorized!(isa, simd => sin(f64x8::splat(simd, x))[0]);
            assert_relative(x, found, libm::sin(x), SERIES_ERROR);
        }
        for x in grid(-64.0, 0.0) {
            let found = vectorized!(isa, simd => exp(f64x8::splat(simd, x))[0]);
            assert_relative(x, found, libm::exp(x), SERIES_ERROR);
        }
        for x in grid(0.0, 2.5 * PI + 1e-4) {
            let found = vectorized!(isa, simd => hue_weight(f64x8::splat(simd, x))[0]);
            assert!((found - ciede::hue_weight(x)).abs() <= HUE_WEIGHT_ERROR, "at {x}");
        }
    }
}

#[test]
fn angles_keep_their_bound() {
    let parts = [0.0, 1e-9, -1e-9, 1.0, -1.0, 300.0, -300.0];
    for isa in isas() {
        let circle = grid(0.0, TAU).map(|angle| (angle.sin() as f32, angle.cos() as f32));
        for (y, x) in circle.chain(parts.into_iter().flat_map(|y| parts.map(|x| (y, x)))) {
            let found = vectorized!(isa, simd => {
                atan2(reduce_angle(f32x8::splat(simd, y), f32x8::splat(simd, x)))[0]
            });
            assert_relative(y.into(), found, libm::atan2(y.into(), x.into()), SERIES_ERROR);
        }
    }
}

#[test]
fn roots_keep_their_bound_up_to_the_residual_limit() {
    let edge = 0.999 * RESIDUAL_LIMIT;
    for (isa, residual) in isas().flat_map(|isa| [(isa, -edge), (isa, edge)]) {
        for x in grid(1.0 / 16.0, 4.0) {
            let guess = ((1.0 - residual) / x).powf(0.2) as f32;
            let (found, measured) = vectorized!(isa, simd => {
                let (power, residual) = power_2_4(f64x8::splat(simd, x), f32x8::splat(simd, guess));
                (power[0], residual[0])
            });
            assert_relative(x, measured, residual, 1e-3);
            assert_relative(x, found, libm::pow(x, 2.4), ROOT_ERROR);
        }
        for x in grid(1.0 / 128.0, 8.0) {
            let guess = ((1.0 - residual) / x).cbrt() as f32;
            let (found, measured) = vectorized!(isa, simd => {
                let (root, residual) = cube_root(f64x8::splat(simd, x), f32x8::splat(simd, guess));
                (root[0], residual[0])
            });
            assert_relative(x, measured, residual, 1e-3);
            assert_relative(x, found, libm::pow(x, 1.0 / 3.0), ROOT_ERROR);
        }
    }
}

#[test]
fn only_an_enclosure_of_a_rounding_boundary_is_doubted() {
    let boundary = 1.0 + bits(24);
    let values = [-3.0, -1.5, -0.5, 0.0, 0.5, 1.5, 3.0, 9.0].map(|k| boundary + k * bits(40));
    for isa in isas() {
        let pixels = vectorized!(isa, simd => {
            let mut doubts = [Doubt::none(simd); VECTORS];
            doubts[0].round_absolute(f64x8::load_array(simd, values), bits(40));
            doubts[7].round_relative(-f64x8::load_array(simd, values), bits(39));
            Doubt::pixels(&doubts)
        });
        assert_eq!(pixels, 0b0001_1100 | 0b0011_1110 << 56);
    }
}

/// Makes a sample from random bits, given its plane, the largest sample and the other picture's.
type Content = fn(u32, usize, u32, u32) -> u32;

#[test]
fn pixels_have_the_librarys_bits_and_few_need_it() {
    const PIXELS: usize = 1 << 15;
    let contents: [(&str, Content); 4] = [
        ("noise", |random, _, max, _| random & max),
        ("extremes", |random, _, max, _| [0, max / 2 + 1, max][random as usize % 3]),
        (
            "greys",
            |random, plane, max, _| if plane == 0 { random & max } else { max / 2 + random % 3 },
        ),
        ("close", |random, _, max, other| other ^ (random & max) >> (max.count_ones() - 2)),
    ];
    let mut state = 1_u64;
    let mut random = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as u32
    };
    for (depth, (name, content)) in [8, 16].into_iter().flat_map(|d| contents.map(|c| (d, c))) {
        let (levels, max, mut strip) = (Levels::new(depth), (1 << depth) - 1, Strip::new(PIXELS));
        for (plane, index) in (0..PIXELS).flat_map(|index| [0, 1, 2].map(|plane| (plane, index))) {
            let mut sample = random() & max;
            for planes in &mut strip.samples {
                sample = content(random(), plane, max, sample);
                planes[plane][index] = sample as f32;
            }
        }
        let expected: Vec<_> = (0..PIXELS).map(|i| levels.difference(strip.pixels(i))).collect();
        for isa in isas() {
            let doubted = strip.measure(isa, &levels, PIXELS);
            assert!(doubted < PIXELS / 20, "{doubted} doubts in {name} at {depth} bits, {isa:?}");
            for (index, expected) in expected.iter().enumerate() {
                let (found, pair) = (strip.differences[index], strip.pixels(index));
                assert_eq!(found.to_bits(), expected.to_bits(), "{pair:?}, {depth} bits, {isa:?}");
            }
        }
    }
}
