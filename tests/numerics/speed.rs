//! SpEED where its covariance is regular, or nearly singular. The frames of the table-driven tests
//! have too few patches for either.

use twinproof::{Format, Frame, Layout, MemoryPair, Spec, Values};
use twinproof_oracles::{Replay, Tier, certify, check, evaluate};

use crate::cases::{check_all, clips, cpus, cpus_give, reference};

/// 66 patches in each plane.
const SCENE: &str = "scene10-243x165-444-2f";

fn spec(text: &str) -> Spec {
    text.parse().unwrap()
}

/// Two 16-bit frames of each clip, from `sample(frame, clip, plane, noise)`, with noise in 0..256.
fn synthetic(sample: impl Fn(usize, usize, usize, u16) -> u16) -> MemoryPair {
    let format = Format::new(240, 160, Layout::Yuv444, 16).unwrap();
    let frame = |index, clip| {
        let value = |plane, x, y| sample(index, clip, plane, noise([index, clip, plane, x, y]));
        Frame::from_fn(format, value).unwrap()
    };
    MemoryPair::new((0..2).map(|index| (frame(index, 0), frame(index, 1))).collect()).unwrap()
}

fn noise(parts: [usize; 5]) -> u16 {
    let mix = |state: u64, part: usize| {
        (state ^ (state >> 29) ^ part as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    (mix(parts.into_iter().fold(1, mix), 0) >> 56) as u16
}

/// The last frame's scores, once the CPU has given their bits and every bound has held.
fn checked_scores(spec: &Spec, clips: &MemoryPair) -> Vec<f64> {
    let values = reference(spec, clips).values;
    cpus_give(&cpus(&[1]), spec, clips, &values).unwrap();
    check::bounds_hold(spec, clips, Tier::F64, Some(1)).unwrap();
    last_scores(spec, &values)
}

/// `u`, `v` and `uv`, or the one temporal score.
fn last_scores(spec: &Spec, values: &Values) -> Vec<f64> {
    let keys = spec.keys(Format::new(240, 160, Layout::Yuv444, 16).unwrap());
    keys.iter().map(|key| values.get(&key.name).unwrap().as_slice()[1]).collect()
}

#[test]
fn every_option_has_finite_bounds_on_a_regular_covariance() {
    let modes = (0..=6).map(|mode| format!("speed_chroma=speed_weight_var_mode={mode}"));
    let options = [
        "speed_use_ref_diff=true",
        "speed_kernelscale=2.4",
        "speed_sigma_nn=2:speed_nn_floor=1",
        "speed_prescale=0.9992",
        "speed_prescale=1.1:speed_prescale_method=bicubic",
    ];
    let specs: Vec<_> = modes.chain(options.map(|one| format!("speed_temporal={one}"))).collect();
    let clips = clips(SCENE);
    check_all(&specs, |text| {
        let spec = spec(text);
        let evaluation = reference(&spec, &clips);
        cpus_give(&cpus(&[1]), &spec, &clips, &evaluation.values)?;
        let terms = check::bounds_hold(&spec, &clips, Tier::F64, Some(1));
        let terms = terms.map_err(|error| error.to_string())?;
        let is_sound = evaluation.vacuous.is_none() && terms.values().all(|t| t.unbounded == 0);
        is_sound.then_some(()).ok_or(format!("{text} is vacuous or unbounded"))
    });
}

#[test]
fn tiers_and_softfloat_agree_on_a_regular_covariance() {
    let (spec, clips) = (spec("speed_temporal"), clips(SCENE));
    check::tiers_agree(&spec, &clips, Some(1)).unwrap();
    if cfg!(all(target_arch = "x86_64", target_os = "linux")) {
        check::softfloat_agrees(&spec, &clips, Some(1)).unwrap();
    }
}

#[test]
fn fading_detail_is_bounded_then_unbounded_at_a_named_site_then_singular() {
    let spec = spec("speed_chroma");
    let mut stages = Vec::new();
    for gain in [256, 64, 16, 8, 1] {
        let clips = synthetic(|_, _, _, noise| 60000 + noise * gain / 16);
        let score = checked_scores(&spec, &clips)[0];
        let terms = certify(&spec, &clips, Some(Tier::F64)).unwrap().terms;
        for term in &terms {
            assert_eq!(
                term.enclosure.bound().is_finite(),
                term.unbounded_at.is_empty(),
                "{term:?}"
            );
        }
        let u = terms.iter().rfind(|term| term.name == "speed_chroma_u").unwrap();
        stages.push(match u.enclosure.bound() {
            f64::INFINITY => "unbounded",
            0.0 if score == 0.0 => "singular",
            _ => "bounded",
        });
    }
    stages.dedup();
    assert_eq!(stages, ["bounded", "unbounded", "singular"]);
}

#[test]
fn one_singular_image_scores_zero_and_the_other_plane_stands_in() {
    for flat in [(0, 1), (1, 2)] {
        let clips = synthetic(|_, clip, plane, noise| match (clip, plane) == flat {
            true => 1000,
            false => noise << 8,
        });
        let scores = checked_scores(&spec("speed_chroma"), &clips);
        let (singular, regular) = (scores[flat.1 - 1], scores[2 - flat.1]);
        assert!(singular == 0.0 && regular > 0.0 && scores[2] == regular, "{scores:?}");
    }
}

#[test]
fn bounds_hold_where_the_floor_meets_a_blocks_entropy() {
    let clips = synthetic(|_, _, _, noise| 30000 + 4 * noise);
    let floored = |share: f64| spec(&format!("speed_temporal=speed_nn_floor={share}"));
    let score = |share| last_scores(&floored(share), &reference(&floored(share), &clips).values)[0];
    let (mut below, mut above, whole) = (0.0, 1.0, score(0.0));
    assert!(score(above) < whole);
    for _ in 0..24 {
        let middle = (below + above) / 2.0;
        *(if score(middle) == whole { &mut below } else { &mut above }) = middle;
    }
    for spec in [below, above].map(floored) {
        checked_scores(&spec, &clips);
        let undecided = certify(&spec, &clips, Some(Tier::F64)).unwrap().undecided_branches;
        assert!(undecided.iter().any(|(site, _)| site == "floor.test"), "{undecided:?}");
    }
}

/// libvmaf's `speed_chroma` has both options right, so it is the witness for these departures.
#[test]
fn the_temporal_cap_and_enlargement_are_those_of_chroma_on_the_same_differences() {
    let format = Format::new(128, 112, Layout::Yuv444, 16).unwrap();
    let frame = |index: usize, clip| {
        let luma = |index, x, y| 64 * noise([index, clip, 0, x, y]);
        let sample = |plane, x, y| match plane {
            0 => luma(index, x, y),
            _ => 32768 + luma(0, x, y) - luma(1, x, y),
        };
        Frame::from_fn(format, sample).unwrap()
    };
    let clips = MemoryPair::new([0, 1].map(|i| (frame(i, 0), frame(i, 1))).into()).unwrap();
    let methods = ["nearest", "bilinear", "bicubic", "lanczos4", "nearest:speed_max_val=0.5"];
    for method in methods {
        let [temporal, chroma] = ["speed_temporal", "speed_chroma"].map(|feature| {
            let spec =
                spec(&format!("{feature}=speed_prescale=1.9:speed_prescale_method={method}"));
            let values = reference(&spec, &clips).values;
            cpus_give(&cpus(&[1]), &spec, &clips, &values).unwrap();
            last_scores(&spec, &values)[0]
        });
        assert_eq!(temporal, chroma, "{method}");
        assert!(if method.contains("max_val") { temporal == 0.5 } else { temporal > 0.5 });
    }
}

#[test]
fn the_binary32_logarithm_moves_a_score() {
    let (spec, clips) = (spec("speed_chroma"), clips(SCENE));
    let mut replay = Replay::default();
    replay.binary32_sites = ["entropies.log2", "floor.log2", "weight.log2"].map(Into::into).into();
    assert_ne!(evaluate(&spec, &clips, &replay).unwrap().values, reference(&spec, &clips).values);
}
