//! `sweep score`, `sweep fixture`, `sweep list` and `sweep bench`.

use twinproof::Feature;

use crate::support::Sandbox;

#[test]
fn the_checkerboard_scores_netflixs_published_motion() {
    let sandbox = Sandbox::new();
    sandbox
        .run("score --fixture checkerboard1 --feature float_motion --json --output log")
        .exits(0);
    let log: serde_json::Value = serde_json::from_str(&sandbox.text("log")).unwrap();
    let motion = [0, 1, 2].map(|frame| log["frames"][frame]["metrics"]["motion"].as_f64().unwrap());
    assert_eq!(motion, [0.0, 18.805618286132812, 18.8588924407959]);
}

#[test]
fn a_written_fixture_scores_as_the_generated_one() {
    let sandbox = Sandbox::new();
    let files = sandbox.clips("noise12-33x17-422");
    let score = |input: &str| {
        sandbox.run(&format!("score {input} --feature psnr --feature motion")).exits(0).json()
    };
    assert_eq!(score(&files), score("--fixture noise12 --size 33x17 --layout 422"));
    assert_ne!(score(&files), score("--fixture noise12 --size 33x17 --layout 422 --seed 5"));
}

#[test]
fn a_value_that_is_not_finite_is_null() {
    let line = "score --fixture same8-32x32 --feature float_ssim=enable_db=true";
    let log = Sandbox::new().run(line).exits(0).json();
    assert!(log["frames"][0]["metrics"].as_object().unwrap()["float_ssim"].is_null());
}

#[test]
fn the_list_has_every_feature_and_says_that_hip_never_ran() {
    let list = Sandbox::new().run("list").exits(0).stdout;
    for feature in Feature::ALL {
        assert!(list.contains(&format!("\n{feature}: ")));
        assert!(feature.options().iter().all(|option| list.contains(option.name())));
    }
    assert!(list.contains("bright16") && list.contains("never run on a device"));
}

#[test]
fn completions_and_the_version_are_printed() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("completions bash").exits(0).stdout.contains("--backend"));
    assert!(sandbox.run("--version").exits(0).stdout.contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_benchmark_times_each_backend() {
    let line =
        "bench --fixture scene8-32x32 --feature psnr --backend cpu --backend scalar --repeats 1";
    let table = Sandbox::new().run(line).exits(0).stdout;
    assert!(["psnr", "cpu", "scalar"].iter().all(|word| table.contains(word)), "{table}");
}
