use serde_json::{Value, json};

use super::CLIP;
use crate::support::Sandbox;

type Mapping = fn(f64) -> f64;

/// Two features, one with an option, and two support vectors, one of them sparse.
fn tiny_model() -> Value {
    json!({"model_dict": {
        "feature_names": ["psnr_y", "VMAF_integer_feature_motion2_score"],
        "feature_opts_dicts": [{}, {"motion_fps_weight": 0.5}],
        "norm_type": "linear_rescale",
        "slopes": [0.01, 0.02, 0.1],
        "intercepts": [-0.5, 0.1, 0.0],
        "score_clip": [0.0, 100.0],
        "score_transform": {"p0": 5.0, "p1": 0.5},
        "model": "svm_type nu_svr\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho 0.25\nSV\n\
                  1 1:1 2:0.5 \n-0.5 2:1 \n",
    }})
}

fn tiny_score(frame: &Value) -> f64 {
    let metric = |key: &str| frame["metrics"][key].as_f64().unwrap();
    let (x, y) = (0.02 * metric("psnr_y") + 0.1, 0.1 * metric("integer_motion2_mfw_0.5"));
    let near = |a: f64, b: f64| (-0.5 * ((x - a).powi(2) + (y - b).powi(2))).exp();
    (near(1.0, 0.5) - 0.5 * near(0.0, 1.0) - 0.25 + 0.5) * 100.0
}

#[test]
fn the_score_follows_the_model() {
    let sandbox = Sandbox::new();
    let transform = |fields: Value| ("score_transform", fields);
    let cases: [(_, Mapping); 5] = [
        (("model_type", json!("LIBSVMNUSVR")), |score| score),
        (("score_clip", json!([0.0, 20.0])), |_| 20.0),
        (transform(json!({"enabled": true, "p0": 5.0, "p2": 0.001})), |x| 5.0 + 0.001 * x * x),
        (transform(json!({"enabled": true, "p1": 0.5, "out_gte_in": "true"})), |score| score),
        (transform(json!({"enabled": true, "knots": [[0, 0], [10, 20], [20, 25]]})), |x| {
            15.0 + x / 2.0
        }),
    ];
    for ((field, value), expected) in cases {
        let mut model = tiny_model();
        model["model_dict"][field] = value;
        sandbox.write("model.json", model.to_string());
        for frame in sandbox.log_of("--model model.json")["frames"].as_array().unwrap() {
            let score = frame["metrics"]["vmaf"].as_f64().unwrap();
            assert!((score - expected(tiny_score(frame))).abs() < 1e-9, "{model}: {frame}");
        }
    }
}

#[test]
fn the_report_says_how_far_a_difference_moves_the_score() {
    let sandbox = Sandbox::new();
    sandbox.write("model.json", tiny_model().to_string());
    let mut frames = sandbox.log_of("--model model.json")["frames"].take();
    let before = tiny_score(&frames[1]);
    frames[1]["metrics"]["psnr_y"] = json!(20.123456789012345);
    let change = tiny_score(&frames[1]) - before;
    for frame in frames.as_array_mut().unwrap() {
        frame["metrics"].as_object_mut().unwrap().retain(|key, _| key == "psnr_y");
    }
    sandbox.write("log", json!({"frames": frames}).to_string());

    sandbox.cells_with("", "--model model.json --backend log:log --backend cpu", 1);
    let rows = sandbox.rows("out/vmaf.csv");
    assert_eq!(rows.len(), 9);
    for row in rows {
        let [score, reference] =
            ["vmaf", "reference"].map(|name| row[name].parse::<f64>().unwrap());
        let expected =
            if row["backend"] == "log:log" && row["frame"] == "1" { change } else { 0.0 };
        assert!((score - reference - expected).abs() < 1e-9, "{row:?}");
    }
    let report = sandbox.text("out/report.md");
    assert!(
        report.contains("## VMAF") && report.contains("with the reference's motion"),
        "{report}"
    );
}

#[test]
fn a_damaged_model_gets_one_line() {
    let sandbox = Sandbox::new();
    for (from, to, cause) in [
        ("model_dict", "0", "not one model"),
        ("psnr_y", "psnr_z", "no feature gives psnr_z"),
        ("motion_fps_weight", "weight", "unknown motion option"),
        ("total_sv 2", "total_sv 3", "2 support vectors, not 3"),
        ("2:1 ", "3:1 ", "names none of its features"),
        ("0.01,", "", "3 slopes"),
        ("100.0", "-1.0", "score_clip"),
    ] {
        sandbox.write("model.json", tiny_model().to_string().replace(from, to));
        sandbox.run(&format!("{CLIP} --model model.json")).rejects(cause);
    }
}

#[test]
#[ignore = "needs models/vmaf_v0.6.1.json in TWINPROOF_GOLDEN"]
fn the_checkerboards_get_their_published_scores() {
    let folder = std::env::var("TWINPROOF_GOLDEN").expect("TWINPROOF_GOLDEN is not set");
    let sandbox = Sandbox::new();
    sandbox
        .write("model.json", std::fs::read(format!("{folder}/models/vmaf_v0.6.1.json")).unwrap());
    let line = "--fixture checkerboard --model model.json --backend cpu --oracle none --out out";
    sandbox.run(line).exits(0);
    let report = sandbox.text("out/report.md");
    for (fixture, score) in [("checkerboard1 ", "35.068667"), ("checkerboard10 ", "7.985899")] {
        let rows = report.lines().filter(|row| row.contains(fixture) && row.contains(score));
        assert_eq!(rows.count(), 2, "the reference and cpu on {fixture}: {report}");
    }
}
