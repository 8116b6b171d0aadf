//! The GPU backends, with and without their toolchains.

use crate::support::{Outcome, Sandbox, skip};

#[test]
fn a_gpu_backend_without_its_toolchain_is_skipped_and_says_what_to_install() {
    let sandbox = Sandbox::new();
    for (backend, advice) in
        [("cuda", "NV"), ("cuda,libm=device", "NV"), ("sycl", "oneAPI"), ("hip", "ROCm")]
    {
        let run = |flag: &str| {
            let chosen = "--fixture scene8-32x32 --feature psnr --backend cpu --out out";
            let mut command = sandbox.command(&format!("{chosen} --backend {backend} {flag}"));
            for variable in ["TWINPROOF_NVRTC", "TWINPROOF_SYCL_COMPILER", "TWINPROOF_HIP_RUNTIME"]
            {
                command.env(variable, sandbox.path("absent"));
            }
            Outcome::of(&mut command)
        };
        let said = run("").exits(77).stdout;
        assert!(said.contains("install") && said.contains(advice), "{said}");
        assert_eq!(sandbox.verdicts("out"), ["exact", "skipped"]);
        assert!(sandbox.text("out/report.md").contains("skipped"));
        run("--allow-skip").exits(0);
    }
}

/// One test, because each sandbox compiles the SYCL runtime again.
#[test]
fn sycl_is_swept_scored_and_timed() {
    let sandbox = Sandbox::new();
    let chosen = "--fixture scene8-64x48 --feature psnr --feature motion";
    let swept =
        sandbox.run(&format!("{chosen} --backend sycl --backend sycl,libm=device --out out"));
    if swept.status == 77 {
        return skip("the sweep through sycl", &sandbox.rows("out/cells.csv")[0]["reason"]);
    }
    swept.exits(0);
    // psnr's logarithm cannot move to the device, and motion has no libm site.
    assert_eq!(sandbox.verdicts("out"), ["exact", "refused", "exact", "exact"]);

    let score =
        |backend| sandbox.run(&format!("score {chosen} --backend {backend}")).exits(0).json();
    assert_eq!(score("sycl")["frames"], score("cpu")["frames"]);

    for (flag, memory) in [("", "from pinned"), ("--pageable", "from pageable")] {
        let line = format!("bench {chosen} --backend sycl --together --repeats 1 {flag}");
        let table = sandbox.run(&line).exits(0).stdout;
        assert!(["psnr+motion", "(floor ", memory].iter().all(|w| table.contains(w)), "{table}");
    }
}
