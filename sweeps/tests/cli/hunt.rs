//! `sweep hunt` finds planted faults with no hint, shrinks them, and is honest when it finds none.

use serde_json::Value;

use crate::support::Sandbox;

/// The cases of a hunt for `alterations`. Each one's command must fail, and the reference pass it.
fn cases(feature: &str, alterations: &str, flags: &str) -> Vec<Value> {
    let (sandbox, backend) = (Sandbox::new(), format!("scalar,alter={alterations}"));
    let hunt = format!("hunt --feature {feature} --backend {backend} --json {flags}");
    let cases = sandbox.run(&hunt).exits(1).json()["cases"].as_array().unwrap().clone();
    for case in &cases {
        let script = case["reference"].as_str().unwrap().replace("_ref.y4m", ".sh");
        let command = sandbox.text(&script).replace('\'', "");
        let line =
            format!("{} --oracle none --explain-budget 0", command.strip_prefix("sweep").unwrap());
        sandbox.run(&line).exits(1);
        sandbox.run(&line.replace(&backend, "scalar")).exits(0);
    }
    cases
}

fn area(case: &Value) -> u64 {
    case["width"].as_u64().unwrap() * case["height"].as_u64().unwrap()
}

#[test]
fn an_exact_square_needs_sixteen_bits_and_one_sample() {
    let cases = cases("float_moment", "square.store:unrounded-onward", "--trials 40");
    assert_eq!(
        (area(&cases[0]), &cases[0]["depth"], &cases[0]["frames"]),
        (1, &16.into(), &1.into())
    );
}

#[test]
fn an_integer_sum_is_caught_past_two_to_the_53() {
    let cases = cases("float_moment", "second.sum:exact", "--trials 400 --cases 1");
    assert_eq!(cases[0]["aim"], "limit");
    assert_eq!(cases[0]["hazards"][0], "second.sum passes 2^53 units");
    assert!(area(&cases[0]) > 1 << 21);
}

#[test]
fn another_order_of_a_sum_is_steered_onto_a_rounding_boundary() {
    let cases = cases("float_ssim", "sums:pairwise", "--trials 120 --cases 1 --fixed-options");
    assert_eq!(cases[0]["aim"], "boundary");
}

#[test]
fn two_faults_of_one_feature_are_told_apart() {
    let faults = "threshold.centre_i16:widen+adm_enhn_gain_limit:ignored";
    let cases = cases("adm", faults, "--trials 120 --cases 2");
    let (wraps, others): (Vec<_>, Vec<_>) = cases.iter().partition(|case| case["feature"] == "adm");
    assert!(wraps[0]["hazards"].as_array().unwrap().contains(&"threshold.centre_i16 wraps".into()));
    assert!(others[0]["feature"].as_str().unwrap().starts_with("adm=adm_enhn_gain_limit="));
    assert!(cases.iter().all(|case| area(case) <= 80 * 80), "{cases:?}");
}

#[test]
fn a_given_input_is_shrunk_and_a_looser_contract_passes_it() {
    let (fault, flags) = ("sad.sum:binary64", "--fixture noise8-200x120 --trials 1");
    let cases = cases("float_motion", fault, flags);
    assert!(cases[0]["aim"] == "given" && area(&cases[0]) < 100 && cases[0]["frames"] == 2);
    let hunt = format!("hunt --feature float_motion --backend scalar,alter={fault} {flags}");
    Sandbox::new().run(&format!("{hunt} --require bounded")).exits(0);
}

#[test]
fn a_fruitless_hunt_is_repeatable_and_says_what_it_shows() {
    let sandbox = Sandbox::new();
    let hunt = |flags| {
        let line = format!("hunt --feature psnr_hvs --backend cpu --trials 48 --json {flags}");
        sandbox.run(&line).exits(0).json()["features"][0].clone()
    };
    let found = hunt("--seed 7 --threads 1");
    assert_eq!(found, hunt("--seed 7 --threads 2"));
    assert_ne!(found, hunt("--seed 8"));
    let tally = &found["backends"][0];
    assert!(tally["ran"] == 48 && tally["broke"] == 0);
    let random = tally["random_trials"].as_f64().unwrap();
    let limit = tally["failure_rate_below"].as_f64().unwrap();
    assert!((10.0..48.0).contains(&random) && ((1.0 - limit).powf(random) - 0.05).abs() < 1e-6);
    assert!(found["branches"]["evenness.flat"].as_array().unwrap().iter().all(|count| *count != 0));
    assert_eq!(found["depths"], serde_json::json!([8, 10, 12]));
}

#[test]
fn a_hunt_that_cannot_run_is_no_pass() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--feature adm --backend cpu --size 20x20", "at least 33x33"),
        ("--feature ciede --backend cpu --layout 400", "needs chroma"),
        ("--feature psnr --backend scalar,alter=gain.div:reciprocal", "no site here takes"),
        ("--depth 9", "8, 10, 12 or 16"),
        ("--budget 0", "--budget"),
    ] {
        sandbox.run(&format!("hunt {flags}")).rejects(cause);
    }
    let mut absent = sandbox.command("hunt --feature psnr --backend hip --trials 1");
    crate::support::Outcome::of(absent.env("TWINPROOF_HIP_RUNTIME", "absent.so")).exits(77);
}
