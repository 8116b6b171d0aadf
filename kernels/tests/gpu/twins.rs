//! Every twin against its CPU extractor.

use twinproof::trace::TermValue;
use twinproof::{ClipPair, Error, Feature, MemoryPair, Spec};
use twinproof_kernels::Gpu;
use twinproof_kernels::gpu::{Libm, claim};

use crate::cases::{cells, check_all, check_cells, clips, every_option, fixtures, sized};
use crate::compare::{CPU, are_the_cpus, claim_matches, traced, traces_match};
use crate::compare::{uses_other_libm, values_match};
use crate::devices::devices;
use crate::matrix::{self, Cells, plain_specs};

/// Only a power of every term, to an exponent of the user's, excuses a twin from being exact.
fn uses_device_libm(spec: &Spec) -> bool {
    spec.to_string().contains("adm_p_norm")
}

#[test]
fn a_twins_claim_is_the_features_but_for_calls_of_the_devices_library() {
    check_all(&every_option(), |spec| {
        let on_host = claim(spec, Libm::Host).unwrap();
        if uses_other_libm(&on_host) != uses_device_libm(spec) {
            return Err(format!("{spec} has the claim {on_host:?}"));
        }
        let mut claims = [on_host].into_iter().chain(claim(spec, Libm::Device));
        claims.try_for_each(|claim| claim_matches(&claim, spec)).map_err(|e| format!("{spec}: {e}"))
    });
}

fn on_every_device(cells: &Cells, check: fn(&Gpu, &Spec, &MemoryPair) -> Result<(), String>) {
    for gpu in devices() {
        check_cells(cells, |clips, spec| {
            check(gpu, spec, clips).map_err(|why| format!("{}: {why}", gpu.api()))
        });
    }
}

#[test]
fn with_every_option() {
    on_every_device(&matrix::options(), values_match);
}

#[test]
fn at_every_depth_and_layout() {
    on_every_device(&matrix::depths_and_layouts(), values_match);
}

#[test]
fn on_edge_sizes() {
    on_every_device(&matrix::edge_sizes(), values_match);
}

#[test]
fn a_traced_frame_shows_the_cpus_terms_and_changes_no_value() {
    on_every_device(&matrix::traces(), traces_match);
}

#[test]
#[ignore = "long without a GPU"]
fn on_every_group() {
    on_every_device(&cells(&fixtures(&["standard", "small", "large", "uhd"])), values_match);
}

#[test]
fn sums_of_squares_keep_the_cpus_bits_past_their_limit() {
    let cell = |name, spec: &str| (fixtures(&[name]).remove(0), spec.parse().unwrap());
    let all = [
        cell("negative16-3840x2160-400-1f", "float_psnr"),
        cell("bright16-2048x1500-400-1f", "float_moment"),
    ];
    on_every_device(&all.into(), values_match);
}

#[test]
fn cambi_sees_banding_with_every_option() {
    let specs = every_option().into_iter().filter(|spec| spec.feature() == Feature::Cambi);
    // The usual fixtures for options have no flat areas, and score 0.
    let names = |w, h| vec![format!("band8-{w}x{h}-400-2f")];
    let all: Cells = specs.flat_map(|spec| sized(&spec, names)).collect();
    if !all.is_empty() {
        on_every_device(&all, traces_match);
    }
}

#[test]
fn cambi_keeps_the_cpus_order_where_its_sum_rounds() {
    let spec: Spec = "cambi=window_size=127".parse().unwrap();
    let clips = clips("band8-2528x512-400-1f");
    let (trace, _) = traced(CPU.extractor(&spec, clips.format()).unwrap(), &clips).unwrap();
    let (Some(TermValue::Reals(plane)), Some(&TermValue::Real(sum))) =
        (trace.get("c_values_scale0"), trace.get("topk_sum_scale0"))
    else {
        panic!("the CPU shows no values or no sum");
    };
    // In units of 2⁻²⁴, of which every value is a multiple.
    let units = |value: f64| (value * f64::from(1 << 24)) as u64;
    let mut terms: Vec<u64> = plane.values.iter().copied().map(units).collect();
    let unpooled = terms.len() - (0.6 * terms.len() as f64) as usize;
    terms.select_nth_unstable(unpooled);
    let true_sum: u64 = terms[unpooled..].iter().sum();
    assert_ne!(units(sum), true_sum as f64 as u64, "the order must matter here");
    for gpu in devices() {
        assert_eq!(traces_match(gpu, &spec, &clips), Ok(()), "{gpu:?}");
    }
}

#[test]
fn ciede_leaves_to_the_host_what_the_devices_library_might_change() {
    let (spec, clips): (Spec, _) = ("ciede".parse().unwrap(), clips("noise10-96x64-444-5f"));
    let radius = "constexpr f64 RADIUS = 0x1p-44;";
    let erring = format!("{radius}\n#define device_sin(x) (device_sin(x) * (1 + 0x1p-27))");
    let power = "(f32)power_7(terms.mean_chroma)";
    let cases = [
        (radius, erring.clone(), false),
        (radius, erring.replace("44", "26"), true),
        (power, format!("(f32)((1 + 0x1p-25) * {})", &power[5..]), true),
    ];
    for api in devices().into_iter().map(Gpu::api) {
        for (pattern, replacement, is_exact) in &cases {
            let gpu = Gpu::open_patched(api, pattern, replacement).unwrap();
            assert_eq!(traces_match(&gpu, &spec, &clips).is_ok(), *is_exact, "{replacement}");
        }
    }
}

#[test]
fn the_devices_libm_is_used_or_refused() {
    let names = |w, h| vec![format!("scene8-{w}x{h}-444-2f")];
    let all = plain_specs().iter().flat_map(|spec| sized(spec, names)).collect();
    on_every_device(&all, |gpu, spec, clips| {
        let moved = gpu.clone().with_device_libm();
        match (moved.claim(spec), moved.extractor(spec, clips.format())) {
            (Ok(_), Ok(_)) => values_match(&moved, spec, clips),
            (Err(Error::Refused(_)), Err(Error::Refused(_))) => Ok(()),
            (claim, twin) => Err(format!("{claim:?}, but {:?}", twin.err())),
        }
    });
}

#[test]
fn a_batch_gives_each_feature_its_own_bits_from_pageable_and_pinned_frames() {
    let clips = clips("scene8-232x180-7f");
    // This one keeps two earlier frames, and so lengthens the ring that all of them read.
    let mut specs = vec!["motion=motion_five_frame_window=true".parse().unwrap()];
    specs.extend(plain_specs().into_iter().filter(|spec| spec.check(clips.format()).is_ok()));
    for gpu in devices() {
        let mut batch = gpu.batch(&specs, clips.format()).unwrap();
        for (number, (reference, distorted)) in clips.frames().iter().enumerate() {
            if number % 2 == 0 {
                batch.push(reference, distorted).unwrap();
            } else {
                let pair = batch.pin(reference, distorted).unwrap();
                batch.push_pinned(&pair).unwrap();
            }
        }
        let all = batch.finish().unwrap();
        assert_eq!(all.len(), specs.len());
        for (spec, values) in specs.iter().zip(&all) {
            assert_eq!(are_the_cpus(gpu, spec, &clips, values), Ok(()), "{gpu:?}, {spec}");
        }
    }
}

#[test]
fn a_batch_uploads_each_plane_that_is_read_once() {
    let format = clips("noise10-64x32-1f").format();
    for gpu in devices() {
        let lumas = |specs: &[&str]| {
            let specs: Vec<Spec> = specs.iter().map(|spec| spec.parse().unwrap()).collect();
            gpu.batch(&specs, format).unwrap().upload_bytes() / (64 * 32 * 2)
        };
        assert_eq!(lumas(&["motion"]), 1);
        assert_eq!(lumas(&["motion", "float_psnr", "float_moment"]), 2);
        assert_eq!(lumas(&["motion", "psnr"]), 3);
    }
}
