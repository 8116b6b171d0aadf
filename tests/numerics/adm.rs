//! The hard cases of `adm` and `float_adm`: the angle test's edge, zero divisors and wraps.

use twinproof::{Format, Frame, Layout, MemoryPair, Spec};
use twinproof_oracles::{Tier, certify, check};

use crate::cases::{clips, cpus, cpus_give, reference};

/// One 16-bit frame, from each picture's distance from mid-grey.
fn pair(offsets: impl Fn(usize, usize) -> [i32; 2]) -> MemoryPair {
    let format = Format::new(64, 96, Layout::Yuv420, 16).unwrap();
    let frame = |side: usize| {
        Frame::from_fn(format, |_, x, y| (32768 + offsets(x, y)[side]) as u16).unwrap()
    };
    MemoryPair::new(vec![(frame(0), frame(1))]).unwrap()
}

fn alternating(position: usize) -> i32 {
    [1, -1][position % 2]
}

fn holds_and_matches(spec: &str, clips: &MemoryPair) {
    let spec: Spec = spec.parse().unwrap();
    let terms = check::bounds_hold(&spec, clips, Tier::F64, Some(0)).unwrap();
    assert!(terms.values().all(|term| term.unbounded == 0), "{spec}: {terms:?}");
    cpus_give(&cpus(&[1]), &spec, clips, &reference(&spec, clips).values).unwrap();
}

#[test]
fn bounds_hold_where_details_are_one_degree_apart() {
    // 279 / 15984 is tan 1°, and the rows pass through that contrast.
    let clips = pair(|x, y| {
        let contrast = 15984 + 4 * (y as i32 / 8 - 6);
        [8000 * alternating(y), contrast * alternating(y) + 279 * alternating(x)]
    });
    let certificate = certify(&"float_adm".parse().unwrap(), &clips, Some(Tier::F64)).unwrap();
    assert!(certificate.undecided_branches.iter().any(|(site, _)| site == "angle.test"));
    for spec in ["adm", "float_adm", "float_adm=adm_enhn_gain_limit=1.5"] {
        holds_and_matches(spec, &clips);
    }
}

#[test]
fn bounds_hold_where_the_reference_cancels_to_rounding_noise() {
    let texture = |x: usize, y: usize| ((x * 37 + y * y * 11) % 512) as i32 - 256;
    let references: [fn(usize, usize) -> i32; 3] =
        [|_, _| 0, |x, y| 77 * alternating(x + y), |x, y| 300 * x as i32 - 200 * y as i32];
    for original in references {
        let clips = pair(|x, y| [original(x, y), 2 * original(x, y) / 3 + texture(x, y)]);
        ["adm", "float_adm"].into_iter().for_each(|spec| holds_and_matches(spec, &clips));
    }
}

#[test]
fn without_any_detail_adm2_is_one_and_aim_zero() {
    let clips = pair(|_, _| [0, 0]);
    for (feature, prefix) in [("adm", "integer_"), ("float_adm", "")] {
        let spec = format!("{feature}=adm_noise_weight=0");
        holds_and_matches(&spec, &clips);
        let evaluation = reference(&spec.parse().unwrap(), &clips);
        let value = |stem: &str| {
            evaluation.values.get(&format!("{prefix}{stem}_nw_0")).unwrap().as_slice()[0]
        };
        assert_eq!([value("adm2"), value("aim")], [1.0, 0.0]);
        assert!(value("adm_scale0").is_nan() && evaluation.vacuous.is_some());
    }
}

#[test]
fn each_wrap_has_a_site_of_its_own() {
    let wrapping = |fixture| -> Vec<&str> {
        let sites = reference(&"adm".parse().unwrap(), &clips(fixture)).sites.into_iter();
        let wraps = sites.filter(|site| site.headroom.as_ref().is_some_and(|h| h.wrap_count > 0));
        wraps.map(|site| site.name).collect()
    };
    assert_eq!(wrapping("bright12-64x64-1f"), ["threshold.half_i32"]);
    assert_eq!(wrapping("bright16-64x64-1f"), ["dwt.uncentred_i32", "threshold.half_i32"]);
    assert!(wrapping("noise8-256x144-1f").contains(&"threshold.centre_i16"));
}
