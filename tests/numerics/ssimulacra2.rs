//! `ssimulacra2` where its stage bounds are stretched: long lines, knots, clamps and lost bounds.

use twinproof::{Format, Frame, Layout, MemoryPair, Spec};
use twinproof_oracles::{Tier, certify, check};

use crate::cases::{clips, reference};

fn full_range() -> Spec {
    "ssimulacra2=yuv_matrix=2".parse().unwrap()
}

/// One 4:4:4 frame of 10 bits, from `sample(is_distorted, plane, x, y)`.
fn picture_pair(
    (width, height): (usize, usize),
    sample: impl Fn(bool, usize, usize, usize) -> usize,
) -> MemoryPair {
    let format = Format::new(width, height, Layout::Yuv444, 10).unwrap();
    let frame = |is_distorted| {
        Frame::from_fn(format, |plane, x, y| sample(is_distorted, plane, x, y) as u16).unwrap()
    };
    MemoryPair::new(vec![(frame(false), frame(true))]).unwrap()
}

#[test]
fn blur_bounds_are_within_200_times_the_errors() {
    let spec = "ssimulacra2".parse().unwrap();
    let terms = check::bounds_hold(&spec, &clips("scene8-160x72-1f"), Tier::F64, Some(0)).unwrap();
    let moments = ["mu_ref", "mu_dis", "ref_sq", "dis_sq", "ref_dis"];
    let blurred: Vec<_> =
        terms.iter().filter(|(name, _)| moments.iter().any(|m| name.starts_with(m))).collect();
    assert_eq!(blurred.len(), 5 * 3 * 4);
    for (name, term) in blurred {
        assert!(term.unbounded == 0 && term.largest_bound <= 200.0 * term.largest_error, "{name}");
    }
    assert_eq!(terms["ssimulacra2"].unbounded, 0);
}

/// Stripes with a cosine's own period repeat their roundings in step with its echo.
#[test]
fn bounds_hold_on_long_lines_that_resonate() {
    for (size, period) in [((1000, 8), 20), ((8, 1000), 20), ((1000, 8), 4)] {
        let stripes = |is_distorted, plane, x: usize, y: usize| match plane {
            0 if (x.max(y) + usize::from(is_distorted)) % period < period / 2 => 1023,
            0 => 0,
            _ => 512,
        };
        check::bounds_hold(&full_range(), &picture_pair(size, stripes), Tier::F64, Some(0))
            .unwrap();
    }
}

/// With 10 bits in full range, a grey is beside a knot. The lower rows reach both clamps.
#[test]
fn bounds_hold_at_every_knot_and_both_clamps() {
    let ramp = |is_distorted, plane, x, y| match (plane, y) {
        (0, _) => x ^ usize::from(is_distorted),
        (_, ..4) => 511 + (y >> (plane - 1) & 1),
        _ => 1023 * (y >> (plane - 1) & 1),
    };
    check::bounds_hold(&full_range(), &picture_pair((1024, 8), ramp), Tier::F64, Some(0)).unwrap();
}

#[test]
fn a_long_bright_line_loses_its_bound_at_the_ssim_division() {
    let white = |is_distorted, plane, _, _| [1023 - usize::from(is_distorted), 512, 512][plane];
    let clips = picture_pair((1024, 16), white);
    let certificate = certify(&full_range(), &clips, Some(Tier::F64)).unwrap();
    let score = certificate.terms.iter().find(|term| term.is_output).unwrap();
    assert!(score.enclosure.oracle().is_some() && score.enclosure.bound().is_infinite());
    assert_eq!(score.unbounded_at, ["ssim.div"]);
}

#[test]
fn a_score_of_100_is_vacuous() {
    let is_vacuous = |fixture| reference(&full_range(), &clips(fixture)).vacuous.is_some();
    assert!(is_vacuous("noise8-7x20-1f") && is_vacuous("same8-16x16-1f"));
    assert!(!is_vacuous("noise8-8x8-1f"));
}
