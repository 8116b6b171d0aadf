//! What the definitions must reveal about particular features.

use twinproof::Spec;
use twinproof_oracles::{Class, Evaluation, SiteKind, SiteReport, certify};

use crate::cases::{clips, reference};

fn evaluate(spec: &str, fixture: &str) -> Evaluation {
    reference(&spec.parse().unwrap(), &clips(fixture))
}

fn site<'a>(evaluation: &'a Evaluation, name: &str) -> &'a SiteReport {
    evaluation
        .sites
        .iter()
        .find(|site| site.name == name)
        .unwrap_or_else(|| panic!("{name} was not reached"))
}

/// The library functions that `key` depends on.
fn functions(evaluation: &Evaluation, key: &str) -> Vec<&'static str> {
    let sites = evaluation.classify(key).1;
    sites
        .iter()
        .filter_map(
            |site| if let SiteKind::Libm(function) = site.kind { Some(function) } else { None },
        )
        .collect()
}

#[test]
fn motion_with_chroma_is_bounded_by_five_roundings() {
    let spec: Spec = "motion=motion_add_uv=true".parse().unwrap();
    let unit = f64::EPSILON / 2.0;
    let gamma5 = 5.0 * unit / (1.0 - 5.0 * unit);
    for fixture in ["scene8-256x144", "noise16-256x144", "scene8-960x540", "noise16-960x540"] {
        let clips = clips(fixture);
        let values = reference(&spec, &clips).values;
        let certificate = certify(&spec, &clips, None).unwrap();
        let outputs: Vec<_> = certificate.terms.iter().filter(|term| term.is_output).collect();
        assert!(outputs.iter().any(|term| term.enclosure.bound() > 0.0));
        for term in outputs {
            let score = values.get(&term.name).unwrap().as_slice()[term.frame.unwrap()];
            assert!(term.enclosure.admits(score), "{fixture}: {term:?}");
            assert!(term.enclosure.bound() <= gamma5 * score.abs().max(1.0), "{fixture}: {term:?}");
        }
    }
}

#[test]
fn classes_follow_from_the_sites() {
    let class = |spec, key| evaluate(spec, "scene8-64x48").classify(key).0;
    assert_eq!(class("psnr=enable_mse=true", "mse_cr"), Class::Integer);
    assert_eq!(class("psnr=enable_mse=true", "psnr_y"), Class::LibmDependent);
    assert_eq!(class("motion", "integer_motion3"), Class::Integer);
    assert_eq!(class("float_moment", "float_moment_dis2nd"), Class::ExactlySummable);
    assert_eq!(class("float_motion", "motion2"), Class::OrderDependent);
}

#[test]
fn library_calls_are_named_and_a_polynomial_is_not_one() {
    assert!(functions(&evaluate("speed_chroma", "scene"), "speed_chroma_uv").contains(&"log2"));
    let ciede = functions(&evaluate("ciede", "scene8-64x48"), "ciede2000");
    assert!(ciede.contains(&"pow") && ciede.contains(&"powf"), "{ciede:?}");
    let float_vif = functions(&evaluate("float_vif", "scene8-64x48"), "vif_scale0");
    assert!(float_vif.iter().all(|function| !function.starts_with("log")), "{float_vif:?}");
}

#[test]
fn adm_wraps_sixteen_bits_on_noise_and_not_on_a_scene() {
    let wraps = |fixture| {
        let sites = evaluate("adm", fixture).sites.into_iter();
        let narrow =
            sites.filter_map(|site| site.headroom).filter(|headroom| headroom.declared == "i16");
        narrow.flat_map(|headroom| headroom.wraps).collect::<Vec<_>>()
    };
    assert_eq!(wraps("scene8-256x144"), []);
    let on_noise = wraps("noise8");
    assert!(!on_noise.is_empty());
    for wrap in on_noise {
        assert!(
            wrap.x < 288
                && wrap.y < 162
                && wrap.stored == i128::from(wrap.exact as i16)
                && wrap.stored != wrap.exact
        );
    }
}

#[test]
fn float_moment_passes_its_exact_sum_limit_only_at_4k() {
    let sum = |fixture| site(&evaluate("float_moment", fixture), "second.sum").exact_sum.unwrap();
    assert!(sum("noise16-1920x1080-1f").holds());
    let past = sum("noise16-3840x2160-1f");
    assert!(!past.holds());
    assert_eq!(past.limit() / past.unit, 2f64.powi(53));
}

#[test]
fn vacuous_cells_are_flagged() {
    for (spec, fixture) in
        [("speed_chroma", "scene8-480x270"), ("motion", "scene8-64x48-1f"), ("psnr", "same8-64x48")]
    {
        assert!(evaluate(spec, fixture).vacuous.is_some(), "{spec} on {fixture}");
        assert_eq!(evaluate(spec, "scene").vacuous, None, "{spec}");
    }
}

#[test]
#[ignore = "long"]
fn cambi_passes_its_exact_sum_limit_only_at_4k() {
    let sum = |fixture| site(&evaluate("cambi", fixture), "topk.sum").exact_sum.unwrap();
    let under = sum("band10-1920x1080-1f");
    assert!(under.holds() && under.magnitude > 0.0);
    let past = sum("band10-3840x2160-1f");
    assert!(!past.holds());
    assert_eq!(past.limit(), 2f64.powi(29));
}
