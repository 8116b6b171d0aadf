//! Plans as people write and save them.

use super::TINY;
use crate::support::Sandbox;

#[test]
fn an_editors_habits_change_nothing() {
    let sandbox = Sandbox::new();
    let result = |plan: &[u8]| {
        sandbox.write("tiny.toml", plan);
        sandbox.run_plan("--feature motion").exits(0);
        let run: serde_json::Value = serde_json::from_str(&sandbox.text("out/run.json")).unwrap();
        (sandbox.text("out/cells.csv"), run["plan"].clone())
    };
    let plain = result(TINY.as_bytes());
    let padded = TINY.to_uppercase().replace("\",", " \",").replace('\n', " \t\r\n");
    assert_eq!(result(format!("\u{feff}{padded}").as_bytes()), plain);
    let wide: Vec<u8> =
        format!("\u{feff}{TINY}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(result(&wide), plain);
}

#[test]
fn a_mistake_in_a_plan_gets_one_line() {
    let sandbox = Sandbox::new();
    for (plan, cause) in [
        ("fixturs = 'scene'", "did you mean `fixtures`"),
        (
            "[[cells]]\n[[cells]]\ncontract = 'exactt'",
            "number 2: unknown contract `exactt`: did you mean `exact`",
        ),
        ("features = 'pnsr'", "did you mean `psnr`"),
        ("features = 'psnr'\noptions = 'enable_sme'", "did you mean `enable_mse`"),
        ("[[cells]]\nbackends = 'cudaa'", "did you mean `cuda`"),
        ("features = []", "one or more"),
        ("contract = 'places=many'", "needs a count"),
        ("contract = ['refused', 'exact']", "no other clause"),
        ("[[claims]]\nsites = { a.b = 'integer_sum' }", "did you mean `integer-sum`"),
        ("format_version = 2\nnew_key = 1", "`format_version` takes 1"),
        ("\n\nfeatures = [", "line 3"),
        ("", "empty"),
        (&"#".repeat((1 << 20) + 1), "limit of 1 MiB"),
    ] {
        sandbox.write("tiny.toml", plan);
        sandbox.run_plan("").rejects(cause);
    }
    sandbox.run("--plan adr-1415").rejects("did you mean `adr-1451`");
    sandbox.run("--plan absent.toml").rejects("absent.toml");
    sandbox.run("--plan adr-1326 --backend cpu --feature vif").rejects("no cell of vif");
    assert!(!sandbox.path("out").exists() && !sandbox.path("reports").exists());
}

#[test]
fn every_plan_in_the_folder_is_built_in() {
    let listed = Sandbox::new().run("list plans").exits(0).stdout;
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/plans")).unwrap() {
        let path = file.unwrap().path();
        assert!(listed.contains(path.file_stem().unwrap().to_str().unwrap()), "{path:?}");
    }
}
