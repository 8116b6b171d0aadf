//! `sweep libm` counts each library's errors, and fails where an assumption does.

use std::process::Command;

use crate::support::{Outcome, Row, Sandbox, skip};

/// Two numbers too high at 1.5 only, and otherwise binary64's result, rounded.
const FAULTY_LOG2F: &str = "#include <math.h>
float log2f(float x) {
    volatile double wide = x;
    float y = (float)log2(wide);
    return x == 1.5f ? nextafterf(nextafterf(y, 9), 9) : y;
}";

fn census(sandbox: &Sandbox, flags: &str, status: i32) -> Vec<Row> {
    sandbox.run(&format!("libm --out out {flags}")).exits(status);
    sandbox.rows("out/census.csv")
}

fn largest(row: &Row) -> f64 {
    row["largest_ulp"].parse().unwrap()
}

#[test]
fn one_wrong_result_among_millions_refutes_the_assumption() {
    let sandbox = Sandbox::new();
    sandbox.write("faulty.c", FAULTY_LOG2F);
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "faulty.c", "-o", "faulty.so", "-lm"]);
    Outcome::of(cc.current_dir(sandbox.path(""))).exits(0);

    let flags = "--library faulty.so --library correct --function log2f --range 1.25,1.5";
    let rows = census(&sandbox, flags, 1);
    let columns = ["method", "inputs", "misrounded", "finding"];
    let seen = |row: &Row| columns.map(|name| row[name].clone());
    assert_eq!(seen(&rows[0]), ["exhaustive from 1.25 to 1.5", "2097153", "1", "refuted"]);
    assert_eq!(seen(&rows[1]), ["exhaustive from 1.25 to 1.5", "2097153", "0", "holds"]);
    assert!(rows[0]["arguments"] == "1.5" && (1.5..2.5).contains(&largest(&rows[0])));
    assert!((0.499..=0.5).contains(&largest(&rows[1])));

    // The host's logf can be reached through the library, but is not its own.
    let borrowed = sandbox.run("libm --library faulty.so --function logf --range 1,1");
    borrowed.rejects("does not define logf");
}

#[test]
fn a_search_measures_every_function_and_confirms_nothing() {
    let sandbox = Sandbox::new();
    let forms = ["log", "log2", "log10", "exp", "sin", "cos", "pow", "powf", "atan2", "atan2f"];
    let functions = forms.map(|name| format!("--function {name}")).join(" ");
    let libraries = "--library correct --library host";
    let flags = format!("{functions} {libraries} --feature psnr --samples 2000");
    let rows = census(&sandbox, &flags, 0);
    assert_eq!(rows.len(), 2 * forms.len());
    for row in &rows {
        assert_eq!(
            [&row["method"], &row["inputs"], &row["finding"]],
            ["searched", "2000", "not refuted"]
        );
        assert!(largest(row) > 0.45, "{row:?}");
    }
    let strict = census(&sandbox, &format!("{flags} --library rust --assume 0.5"), 1);
    let is_refuted =
        |library| strict.iter().any(|row| row["library"] == library && row["finding"] == "refuted");
    assert!(is_refuted("rust") && !is_refuted("correct"));
}

#[test]
fn sites_come_with_their_arguments_and_options_reach_more() {
    let sandbox = Sandbox::new();
    let flags = "--feature vif --feature float_ssim --fixture scene-64x48-1f --range 0.75,0.76 --samples 100";
    let rows = census(&sandbox, flags, 0);
    assert!(rows.iter().any(|row| row["function"] == "log2f"));
    let sites = sandbox.rows("out/sites.csv");
    let site = |name| sites.iter().find(|row| row["site"] == name).unwrap();
    let table = site("log_table.log2f");
    assert_eq!(
        [&table["function"], &table["least"], &table["greatest"]],
        ["log2f", "32768.0", "65535.0"]
    );
    assert_eq!(site("db.log10")["feature"], "float_ssim");
    assert_eq!(sandbox.rows("out/shifts.csv")[0]["feature"], "vif");
}

#[test]
fn a_devices_library_is_measured_function_by_function() {
    let sandbox = Sandbox::new();
    let forms = ["log", "log2", "log10", "exp", "sin", "cos", "pow", "atan2"];
    let functions = forms.map(|name| format!("--function {name} --function {name}f")).join(" ");
    let flags =
        "--library cuda --library sycl --allow-skip --feature psnr --range 1.3,1.31 --samples 500";
    let mut rows = census(&sandbox, &format!("{flags} {functions}"), 0);
    rows.retain(|row| row["finding"] != "skipped");
    if rows.is_empty() {
        return skip("a device's math library", "neither CUDA nor SYCL is here");
    }
    // The wrong function would be millions of ulp off. OpenCL allows pow 16.
    assert!(
        rows.iter().all(|row| row["finding"] == "measured" && largest(row) <= 16.0),
        "{rows:?}"
    );
}

#[test]
fn bad_requests_get_one_line() {
    let sandbox = Sandbox::new();
    sandbox.write("text.so", "not a library");
    for (flags, cause) in [
        ("--function log2ff", "did you mean `log2f`"),
        ("--library hots", "did you mean `host`"),
        ("--library text.so", "cannot load text.so"),
        ("--library ./absent", "cannot load ./absent"),
        ("--range 2,1", "in order"),
        ("--feature float_moment", "call no math function"),
    ] {
        sandbox.run(&format!("libm {flags}")).rejects(cause);
    }
}
