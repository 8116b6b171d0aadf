//! The hard cases of the SSIM family and of `ciede`: roots at zero, clamps, and hues without a
//! direction.

use std::collections::BTreeMap;

use twinproof::{Format, Frame, Layout, MemoryPair};
use twinproof_oracles::check::{Tightness, bounds_hold, tiers_agree};
use twinproof_oracles::{Certificate, CertifiedTerm, Tier, certify};

use crate::cases::{clips, cpus, cpus_give, reference};

/// One 4:4:4 frame, whose samples are `sample(picture, plane, x, y)`.
fn pair(
    (width, height, depth): (usize, usize, u32),
    sample: impl Fn(usize, usize, usize, usize) -> usize,
) -> MemoryPair {
    let format = Format::new(width, height, Layout::Yuv444, depth).unwrap();
    let frame =
        |picture| Frame::from_fn(format, |p, x, y| sample(picture, p, x, y) as u16).unwrap();
    MemoryPair::new(vec![(frame(0), frame(1))]).unwrap()
}

/// Holds the CPU to the definition, and every plane to its bound.
fn examine(spec: &str, clips: &MemoryPair) -> (Certificate, BTreeMap<String, Tightness>) {
    let spec = spec.parse().unwrap();
    cpus_give(&cpus(&[1]), &spec, clips, &reference(&spec, clips).values).unwrap();
    let terms = bounds_hold(&spec, clips, Tier::F64, Some(0)).unwrap();
    (certify(&spec, clips, Some(Tier::F64)).unwrap(), terms)
}

fn output(certificate: &Certificate) -> &CertifiedTerm {
    certificate.terms.iter().find(|term| term.is_output).unwrap()
}

fn is_undecided(certificate: &Certificate, site: &str) -> bool {
    certificate.undecided_branches.iter().any(|(name, _)| name == site)
}

/// A dither that grows through the variance's clamp, against strong stripes that are unrelated to it.
fn nearly_flat() -> MemoryPair {
    pair((160, 12, 16), |picture, _, x, y| 200 * 256 + [x % 2 * 2 * x, y % 2 * 14_000][picture])
}

/// Every pair of greys, their nearest neighbours and the corners of the gamut. In the dark, where
/// the conversion is linear, neighbours on either side of grey have opposite hues.
fn greys_and_corners() -> MemoryPair {
    let near = [127, 128, 129].into_iter().flat_map(|cb| [127, 128, 129].map(|cr| [cb, cr]));
    let chromas = near.chain([[0, 0], [0, 255], [255, 0], [255, 255]]);
    let colours: Vec<_> = chromas.flat_map(|[cb, cr]| [16, 20, 200].map(|y| [y, cb, cr])).collect();
    pair((colours.len(), colours.len(), 8), |picture, p, x, y| colours[[x, y][picture]][p])
}

#[test]
fn ssim_wraps_its_squared_peak_only_at_sixteen_bits() {
    for (fixture, wraps) in [("noise12-9x5-1f", 0), ("noise16-9x5-1f", 1)] {
        let sites = reference(&"ssim".parse().unwrap(), &clips(fixture)).sites;
        let headrooms = sites.into_iter().filter_map(|site| site.headroom);
        assert_eq!(headrooms.map(|headroom| headroom.wrap_count).sum::<u64>(), wraps);
    }
}

#[test]
fn the_root_of_a_nearly_flat_window_cancels_in_the_product() {
    let (certificate, terms) = examine("float_ssim", &nearly_flat());
    assert!(is_undecided(&certificate, "structure.flat"));
    assert!(terms.values().all(|term| term.unbounded == 0));
    // Structure is near 1 here, so the product rule alone would pass on most of contrast's bound.
    assert!(terms["ssim"].largest_bound < terms["contrast"].largest_bound / 4.0, "{terms:?}");
}

#[test]
fn a_negative_structure_is_surely_nan_and_vacuous() {
    let inverted = pair((176, 176, 8), |picture, _, x, y| (x / 3 + y / 3 + picture) % 2 * 200);
    assert!(reference(&"float_ms_ssim".parse().unwrap(), &inverted).vacuous.is_some());
    let enclosure = output(&examine("float_ms_ssim", &inverted).0).enclosure;
    assert!(enclosure.admits(f64::NAN) && !enclosure.admits(0.0), "{enclosure:?}");
}

#[test]
fn decibels_of_a_perfect_score_name_their_logarithm() {
    let certificate = examine("float_ssim=enable_db=true", &clips("same8-32x24-1f")).0;
    assert_eq!(output(&certificate).unbounded_at, ["db.log10"]);
}

#[test]
fn grey_and_opposite_hues_keep_a_bound() {
    let (certificate, terms) = examine("ciede", &greys_and_corners());
    assert!(["hue.grey", "arc.wrap"].iter().all(|site| is_undecided(&certificate, site)));
    assert!(terms.values().all(|term| term.unbounded == 0), "{terms:?}");
}

#[test]
fn colours_one_step_apart_keep_a_bound() {
    let steps = pair((33, 33, 16), |picture, plane, x, y| {
        [40_000, 2047 * x, 2047 * y][plane] + usize::from(plane == (x + y) % 3) * picture
    });
    assert!(examine("ciede", &steps).1.values().all(|term| term.unbounded == 0));
}

#[test]
fn equal_colours_are_surely_infinite_and_vacuous() {
    let same = clips("same8-16x8-1f");
    assert!(reference(&"ciede".parse().unwrap(), &same).vacuous.is_some());
    let enclosure = output(&examine("ciede", &same).0).enclosure;
    assert!(enclosure.admits(f64::INFINITY) && !enclosure.admits(200.0), "{enclosure:?}");
}

#[test]
fn tiers_agree_on_flat_windows_and_greys() {
    tiers_agree(&"float_ssim".parse().unwrap(), &nearly_flat(), Some(0)).unwrap();
    tiers_agree(&"ciede".parse().unwrap(), &greys_and_corners(), Some(0)).unwrap();
}
