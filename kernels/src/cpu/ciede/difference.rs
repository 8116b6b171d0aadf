//! ΔE₀₀ between two blocks of L\*a\*b\* colours.
//!
//! Steps without a library call are the reference's own operations. The others go through a
//! [`Doubt`], so in a lane that stays proved, every stored value is the reference's.

use std::f64::consts::{PI, TAU};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8};

use super::approximations::{self as approximate, Angle, HUE_WEIGHT_ERROR, SERIES_ERROR, bits};
use super::doubt::Doubt;
use super::{Block, LANES, VECTORS};
use crate::cpu::widths::{narrow, widen};
use crate::host::ciede::{CHROMA_PIVOT, K_HUE, K_LIGHTNESS};
use crate::host::libm;

/// The relative distance between a series' value times an exact factor and the library's times
/// the same: the library's 2⁻⁵⁰ and the roundings on both sides add under 2⁻⁴⁹.
const SCALED_SERIES_ERROR: f64 = SERIES_ERROR + bits(49);
/// The relative distance between a′ and the reference's. With u = 2⁻⁵³, the seventh powers differ
/// by 14u, their ratios by 18u, the roots (at most 1) by 11u, and a′, at least a in size, by 10u.
const STRETCH_ERROR: f64 = bits(49);
/// Past this exponent the rotation term is under 2⁻⁶⁴ of the squares that it is added to, even if
/// each of its five roundings doubled it, so it changes nothing. The cap keeps out slow subnormals.
const MAX_FALLOFF: f32 = 48.0;

type Colours<S> = [[Block<f32x8<S>>; 3]; 2];

/// The quantities of eight pixels that pass from one stage to a later one.
#[derive(Clone, Copy)]
struct Terms<S: Simd> {
    plain_chroma: [f32x8<S>; 2],
    stretched_a: [f32x8<S>; 2],
    chroma: [f32x8<S>; 2],
    angle: [Angle<S>; 2],
    hue: [f32x8<S>; 2],
    mean_chroma: f32x8<S>,
    mean_hue: f32x8<S>,
    turn: f32x8<S>,
    falloff: f32x8<S>,
    tilt: f32x8<S>,
    seventh: f32x8<S>,
    rotation: f32x8<S>,
    chord: f32x8<S>,
    hue_weight: f32x8<S>,
    lightness_term: f32x8<S>,
}

/// Working space.
pub(super) struct Stages<S: Simd>(Block<Terms<S>>);

impl<S: Simd> Stages<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = f32x8::splat(simd, 0.0);
        let terms = Terms {
            plain_chroma: [zero; 2],
            stretched_a: [zero; 2],
            chroma: [zero; 2],
            angle: [Angle { base: widen(zero), tangent: widen(zero) }; 2],
            hue: [zero; 2],
            mean_chroma: zero,
            mean_hue: zero,
            turn: zero,
            falloff: zero,
            tilt: zero,
            seventh: zero,
            rotation: zero,
            chord: zero,
            hue_weight: zero,
            lightness_term: zero,
        };
        Self([terms; VECTORS])
    }

    #[inline(always)]
    pub fn run(&mut self, colours: &Colours<S>, doubts: &mut Block<Doubt<S>>, out: &mut [f32]) {
        let [[l_1, a_1, b_1], [l_2, a_2, b_2]] = colours;
        for (i, terms) in self.0.iter_mut().enumerate() {
            terms.plain_chroma = [magnitude(a_1[i], b_1[i]), magnitude(a_2[i], b_2[i])];
            terms.lightness_term = lightness_term([l_1[i], l_2[i]]);
        }
        for (i, terms) in self.0.iter_mut().enumerate() {
            terms.stretch([a_1[i], a_2[i]], &mut doubts[i]);
        }
        for (picture, [_, _, b]) in colours.iter().enumerate() {
            for (terms, &b) in self.0.iter_mut().zip(b) {
                terms.angle[picture] = approximate::reduce_angle(b, terms.stretched_a[picture]);
            }
            for (i, terms) in self.0.iter_mut().enumerate() {
                terms.chroma[picture] = magnitude(terms.stretched_a[picture], b[i]);
                terms.hue[picture] = hue(terms.angle[picture], &mut doubts[i]);
            }
        }
        for terms in &mut self.0 {
            terms.average();
        }
        for (terms, doubt) in self.0.iter_mut().zip(&mut *doubts) {
            let weight = approximate::hue_weight(widen(terms.mean_hue));
            terms.hue_weight = doubt.round_absolute(weight, HUE_WEIGHT_ERROR);
        }
        for (terms, doubt) in self.0.iter_mut().zip(&mut *doubts) {
            terms.find_chord(doubt);
            terms.find_tilt(doubt);
        }
        for terms in &mut self.0 {
            // glibc states 0.82 ulp for powf, which leaves the rounding of most powers open.
            for (seventh, &chroma) in terms.seventh.iter_mut().zip(terms.mean_chroma.iter()) {
                *seventh = libm::powf(chroma, 7.0);
            }
        }
        for (terms, doubt) in self.0.iter_mut().zip(doubts) {
            terms.find_rotation(doubt);
        }
        for (terms, out) in self.0.iter().zip(out.as_chunks_mut::<LANES>().0) {
            terms.combine().store_array(out);
        }
    }
}

impl<S: Simd> Terms<S> {
    /// Stretches a, by up to a half near the grey axis.
    #[inline(always)]
    fn stretch(&mut self, a: [f32x8<S>; 2], doubt: &mut Doubt<S>) {
        let chroma = widen(mean(self.plain_chroma));
        let square = chroma * chroma;
        let seventh = (square * square) * (square * chroma);
        let factor = (seventh / (seventh + CHROMA_PIVOT)).sqrt().mul_add(-0.5, 1.5);
        for (stretched, a) in self.stretched_a.iter_mut().zip(a) {
            *stretched = doubt.round_relative(widen(a) * factor, STRETCH_ERROR);
        }
    }

    /// The means, the shorter turn between the hues, and the mean hue's distance from blue.
    #[inline(always)]
    fn average(&mut self) {
        let (turn, total) = (self.hue[1] - self.hue[0], self.hue[0] + self.hue[1]);
        // π rounds up to binary32, so this is |turn| > π.
        let wraps = turn.abs().simd_ge(PI as f32);
        let wrapped = narrow(widen(turn) - f64x8::splat(turn.simd, TAU).copysign(widen(turn)));
        let grey = self.plain_chroma[0].min(self.plain_chroma[1]).simd_eq(0.0);
        self.turn = grey.select(f32x8::splat(turn.simd, 0.0), wraps.select(wrapped, turn));
        self.mean_hue = wraps.select(narrow(widen(total) + TAU), total) * 0.5;
        self.mean_chroma = mean(self.chroma);
        let degrees = narrow(widen(self.mean_hue) * (180.0 / PI));
        let from_blue = narrow((widen(degrees) - 275.0) * (1.0 / 25.0));
        self.falloff = (from_blue * from_blue).min(MAX_FALLOFF);
    }

    /// The standard's ΔH′.
    #[inline(always)]
    fn find_chord(&mut self, doubt: &mut Doubt<S>) {
        let diameter = widen(self.chroma[0] * self.chroma[1]).sqrt() * 2.0;
        let chord = diameter * approximate::sin(widen(self.turn) * 0.5);
        self.chord = doubt.round_relative(chord, SCALED_SERIES_ERROR);
    }

    /// The standard's 2Δθ, in degrees.
    #[inline(always)]
    fn find_tilt(&mut self, doubt: &mut Doubt<S>) {
        let degrees = approximate::exp(widen(-self.falloff)) * 60.0;
        self.tilt = doubt.round_relative(degrees, SCALED_SERIES_ERROR);
    }

    /// The standard's R_T.
    #[inline(always)]
    fn find_rotation(&mut self, doubt: &mut Doubt<S>) {
        let radians = narrow(widen(self.tilt) * (PI / 180.0));
        let saturation = self.seventh / (self.seventh + CHROMA_PIVOT as f32);
        let rotation = widen(saturation).sqrt() * -2.0 * approximate::sin(widen(radians));
        self.rotation = doubt.round_relative(rotation, SCALED_SERIES_ERROR);
    }

    #[inline(always)]
    fn combine(&self) -> f32x8<S> {
        let mean_chroma = widen(self.mean_chroma);
        let scale_c = narrow(mean_chroma * 0.045 + 1.0);
        let scale_h = narrow(mean_chroma * 0.015 * widen(self.hue_weight) + 1.0);
        let c = (self.chroma[1] - self.chroma[0]) / scale_c;
        let h = self.chord / (scale_h * K_HUE);
        let cross = widen(self.rotation * c * h);
        narrow((square(self.lightness_term) + square(c) + square(h) + cross).sqrt())
    }
}

#[inline(always)]
fn square<S: Simd>(value: f32x8<S>) -> f64x8<S> {
    widen(value) * widen(value)
}

#[inline(always)]
fn mean<S: Simd>([first, second]: [f32x8<S>; 2]) -> f32x8<S> {
    (first + second) * 0.5
}

#[inline(always)]
fn magnitude<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    narrow((square(a) + square(b)).sqrt())
}

#[inline(always)]
fn lightness_term<S: Simd>(lightness: [f32x8<S>; 2]) -> f32x8<S> {
    let from_grey = square(mean(lightness) - 50.0);
    let scale = narrow(from_grey * 0.015 / (from_grey + 20.0).sqrt() + 1.0);
    (lightness[1] - lightness[0]) / (scale * K_LIGHTNESS)
}

/// From 0 to 2π.
#[inline(always)]
fn hue<S: Simd>(angle: Angle<S>, doubt: &mut Doubt<S>) -> f32x8<S> {
    let signed = doubt.round_relative(approximate::atan2(angle), SCALED_SERIES_ERROR);
    signed.simd_lt(0.0).select(narrow(widen(signed) + TAU), signed)
}
