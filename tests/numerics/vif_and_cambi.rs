//! The bounds of `float_vif` and `cambi`, where a comparison ties or a divisor nearly vanishes.

use twinproof::{Format, Frame, Layout, MemoryPair, Spec};
use twinproof_oracles::{Tier, certify, check};

use crate::cases::{clips, cpus, cpus_give, reference};

/// One frame whose 16-bit samples are `sample(is_distorted, x, y)`.
fn pair(size: (usize, usize), sample: impl Fn(bool, usize, usize) -> usize) -> MemoryPair {
    let format = Format::new(size.0, size.1, Layout::Yuv420, 16).unwrap();
    let frame = |side| Frame::from_fn(format, |_, x, y| sample(side, x, y) as u16).unwrap();
    MemoryPair::new(vec![(frame(false), frame(true))]).unwrap()
}

fn is_bounded_and_exact(spec: &str, clips: &MemoryPair) {
    let spec: Spec = spec.parse().unwrap();
    for (name, term) in check::bounds_hold(&spec, clips, Tier::F64, Some(0)).unwrap() {
        assert_eq!(term.unbounded, 0, "{spec}: {name}");
    }
    cpus_give(&cpus(&[1]), &spec, clips, &reference(&spec, clips).values).unwrap();
}

/// A bright checkerboard whose variance creeps through 2, and a copy with `gain` times its swing.
fn faint_checkerboard(gain: usize) -> MemoryPair {
    pair((64, 32), |is_distorted, x, y| {
        65535 - (x + y) % 2 * (710 + x / 2) * if is_distorted { gain } else { 1 }
    })
}

#[test]
fn vif_is_bounded_where_the_variance_ties_with_the_noise() {
    for gain in [0, 1, 80] {
        let clips = faint_checkerboard(gain);
        for spec in ["vif", "float_vif", "float_vif=vif_enhn_gain_limit=1:vif_sigma_nsq=2.01"] {
            is_bounded_and_exact(spec, &clips);
        }
        let certificate = certify(&"float_vif".parse().unwrap(), &clips, Some(Tier::F64)).unwrap();
        assert!(certificate.undecided_branches.iter().any(|(site, _)| site == "flat.branch"));
    }
}

#[test]
fn float_vif_without_noise_keeps_its_bits_and_names_the_division() {
    let spec: Spec = "float_vif=vif_sigma_nsq=0".parse().unwrap();
    for clips in [clips("scene8-48x32-1f"), clips("flat8-48x32-1f")] {
        cpus_give(&cpus(&[1]), &spec, &clips, &reference(&spec, &clips).values).unwrap();
        check::bounds_hold(&spec, &clips, Tier::F64, Some(0)).unwrap();
    }
    let certificate = certify(&spec, &clips("scene8-48x32-1f"), Some(Tier::F64)).unwrap();
    for term in certificate.terms.iter().filter(|term| term.is_output) {
        assert!(term.unbounded_at.iter().any(|site| site == "den.div"), "{term:?}");
    }
}

#[test]
fn cambi_is_bounded_where_the_selection_cuts_through_equal_values() {
    // Stripes one level apart, at the darkest and brightest levels and in between.
    for (first_level, is_visible) in [(0, true), (100, true), (1020, false)] {
        let clips = pair((240, 96), |_, x, _| ((first_level + x / 12 % 5) << 6).min(65535));
        for spec in ["cambi=topk=0.0001", "cambi=topk=0.1", "cambi=topk=1:window_size=127"] {
            is_bounded_and_exact(spec, &clips);
        }
        assert_eq!(reference(&"cambi".parse().unwrap(), &clips).vacuous.is_none(), is_visible);
    }
}
