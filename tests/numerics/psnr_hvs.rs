//! The hard cases of `psnr_hvs`: the widest coefficients, and planes without error.

use twinproof::{Format, Frame, Layout, MemoryPair, Spec};
use twinproof_oracles::{Tier, check};

use crate::cases::{clips, cpus, cpus_give, reference};

fn spec() -> Spec {
    "psnr_hvs".parse().unwrap()
}

#[test]
fn the_signs_of_each_basis_function_wrap_nothing_and_stay_bounded() {
    // Blocks at multiples of 14 do not overlap, and there is one for each pair of frequencies.
    let is_positive = |position: usize| {
        let (frequency, phase) = (position / 14, 2 * (position % 14) + 1);
        !(9..24).contains(&(frequency * phase % 32))
    };
    let format = Format::new(112, 112, Layout::Yuv444, 12).unwrap();
    let frame = |is_inverted: bool| {
        let is_bright = |x, y| is_positive(x) ^ is_positive(y) ^ is_inverted;
        Frame::from_fn(format, |_, x, y| 4095 * u16::from(is_bright(x, y))).unwrap()
    };
    let clips = MemoryPair::new(vec![(frame(false), frame(true))]).unwrap();
    let evaluation = reference(&spec(), &clips);
    let headrooms: Vec<_> = evaluation.sites.iter().flat_map(|site| &site.headroom).collect();
    assert!(!headrooms.is_empty() && headrooms.iter().all(|room| room.wrap_count == 0));
    let mean = evaluation.sites.iter().find(|site| site.name == "mean.sum").unwrap();
    assert!(mean.exact_sum.unwrap().holds());
    cpus_give(&cpus(&[1]), &spec(), &clips, &evaluation.values).unwrap();
    let terms = check::bounds_hold(&spec(), &clips, Tier::F64, Some(0)).unwrap();
    assert!(terms.values().all(|term| term.unbounded == 0));
}

#[test]
fn equal_clips_are_exactly_infinite_and_vacuous() {
    let clips = clips("same8-50x38-1f");
    let evaluation = reference(&spec(), &clips);
    assert!(evaluation.values.iter().all(|(_, series)| series.as_slice() == [f64::INFINITY]));
    assert!(evaluation.vacuous.is_some());
    let terms = check::bounds_hold(&spec(), &clips, Tier::F64, None).unwrap();
    assert_eq!((terms["psnr_hvs"].unbounded, terms["psnr_hvs"].largest_error), (0, 0.0));
}
