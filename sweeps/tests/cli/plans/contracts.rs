//! Each kind of contract, when it holds and when it is broken.

use crate::support::Sandbox;

const CHOSEN: &str = "--fixture scene8-48x32 --feature psnr";
const PSNR: &str = "fixtures = 'scene8-48x32'\nfeatures = 'psnr'\nbackends = 'log:twin.json'\n";

#[test]
fn a_tolerance_passes_what_is_inside_it_and_a_better_result_fails_an_expectation() {
    let sandbox = Sandbox::new();
    let run = |contract: &str| {
        sandbox.write("tiny.toml", format!("{PSNR}contract = {contract}"));
        sandbox.run_plan("").status
    };
    sandbox.write_log(CHOSEN, "psnr_y", |value| value + 5e-4);
    let contracts = ["'places=3'", "'places=4'", "'tolerance=6e-4'", "['places=3', 'bounded']"];
    assert_eq!(contracts.map(run), [0, 1, 0, 1]);
    assert_eq!(["'diverged'", "'refused'", "'gamma=5'"].map(run), [0, 1, 1]);
    sandbox.write_log(CHOSEN, "psnr_y", f64::next_up);
    assert_eq!(["'gamma=5'", "'identical'"].map(run), [0, 1]);
    sandbox.write_log(CHOSEN, "psnr_y", |value| value);
    assert_eq!(["'identical'", "'exact'", "'diverged'"].map(run), [0, 1, 1]);
    assert!(sandbox.broken("out")[0]["breach"].contains("expects it to be diverged"));
}

#[test]
fn an_expected_refusal_that_stops_happening_fails() {
    let plan =
        "features = 'adm'\nfixtures = 'scene8-32x32'\nbackends = 'cpu'\ncontract = 'refused'";
    let sandbox = Sandbox::with_plan(plan);
    sandbox.run_plan("").exits(0);
    sandbox.run_plan("--size 33x33").exits(1);
}

#[test]
fn a_group_sets_the_contract_of_its_backends_only() {
    let plan =
        format!("{PSNR}contract = 'exact'\n[[cells]]\nbackends = 'log'\ncontract = 'identical'");
    let sandbox = Sandbox::with_plan(&plan);
    sandbox.write_log(CHOSEN, "psnr_y", |value| value);
    sandbox.run_plan("--backend cpu --backend log:twin.json").exits(0);
    let rows = sandbox.rows("out/cells.csv");
    assert_eq!([&rows[0]["required"], &rows[1]["required"]], ["exact", "identical"]);
}

#[test]
fn a_backend_that_lacks_a_feature_fails_a_gate_on_it() {
    let sandbox =
        Sandbox::with_plan(&format!("{PSNR}contract = 'bounded'\n[[cells]]\nfeatures = 'motion'"));
    sandbox.write_log(CHOSEN, "psnr_y", |value| value);
    sandbox.run_plan("").exits(1);
    assert_eq!(sandbox.broken("out")[0]["feature"], "motion");
}

#[test]
fn an_option_that_changes_nothing_tests_nothing() {
    let plan = "fixtures = 'scene8-48x32'\nbackends = 'cpu'\nfeatures = 'motion'\noptions = ";
    // It renames every key, and no score reaches the offset.
    let sandbox = Sandbox::with_plan(&format!("{plan}'motion_blend_offset=900'"));
    sandbox.run_plan("").exits(1);
    assert!(sandbox.broken("out")[0]["breach"].contains("changes nothing"));
}

#[test]
fn an_asserted_claim_is_exact_only_if_it_covers_every_site() {
    let claim = "[[claims]]\nbackends = 'log'\nfeatures = 'psnr'\n[claims.sites]\n\
                 sse.sum = 'integer-sum'\n'cap.log10' = 'host-libm'\n";
    let sandbox = Sandbox::with_plan(&format!("{PSNR}{claim}psnr.log10 = 'host-libm'"));
    sandbox.write_log(CHOSEN, "psnr_y", |value| value);
    sandbox.run_plan("").exits(0);
    assert!(sandbox.text("out/exact_twins.d/psnr.log").contains("the claim is asserted"));

    sandbox.write("tiny.toml", format!("{PSNR}{claim}"));
    sandbox.run_plan("").exits(1);
    assert_eq!(sandbox.verdicts("out"), ["identical"]);
    assert!(!sandbox.path("out/exact_twins.d/psnr.log").exists());
}
