use super::{CLIP, assert_cell};
use crate::support::{Outcome, Sandbox};

pub fn with_library() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.compile("fake_library.c", "fa,ke.so", &["-shared", "-fPIC", "-lm"]);
    sandbox
}

#[test]
fn a_library_is_judged_on_what_it_has() {
    let sandbox = with_library();
    let line = "--backend libvmaf:fa,ke.so,level=native --feature psnr --feature motion";
    let cells = sandbox.cells_with("garbage", line, 0);
    assert_cell(&cells[0], "identical", "the bits agree");
    assert_cell(&cells[1], "refused", "no extractor `motion`");
    assert!(sandbox.text("out/run.json").contains("fake 1"));

    // A gate that names a feature must not pass without it.
    let cells = sandbox.cells_with("", &format!("{line} --require identical"), 1);
    assert_eq!([&cells[0]["contract"], &cells[1]["contract"]], ["held", "broken"]);

    let cells = sandbox.cells_with("", "--backend libvmaf:fa,ke.so,level=cuda --feature psnr", 77);
    assert_cell(&cells[0], "skipped", "without CUDA");
}

#[test]
fn a_fault_costs_one_cell_and_the_sweep_goes_on() {
    let sandbox = with_library();
    for (fault, timeout, verdict, reason) in [
        ("crash", 60, "error", "crashed"),
        ("exit", 60, "error", "exited without giving values"),
        ("fail", 60, "error", "vmaf_read_pictures returned -5"),
        ("hang", 1, "error", "timed out"),
        ("bias", 60, "diverged", "from the oracle"),
        ("drop_last", 60, "diverged", "psnr_y has no value for frame 2"),
        #[cfg(target_env = "gnu")]
        ("heap", 60, "diverged", "heap fills"),
    ] {
        let line = format!(
            "--backend libvmaf:fa,ke.so,level=native,timeout={timeout} --backend cpu --feature psnr"
        );
        let cells = sandbox.cells_with(fault, &line, 1);
        assert_cell(&cells[0], verdict, reason);
        assert_eq!(cells[1]["verdict"], "exact");
    }
}

#[test]
fn odd_chroma_is_refused_only_where_it_is_read() {
    let sandbox = with_library();
    let features = "--feature psnr --feature psnr=enable_chroma=false";
    let cells = sandbox.cells_with(
        "",
        &format!("--size 33x25 --backend libvmaf:fa,ke.so,level=scalar {features}"),
        0,
    );
    assert_cell(&cells[0], "refused", "odd chroma");
    assert_cell(&cells[1], "identical", "");
}

#[test]
fn a_twin_can_be_held_against_its_own_build() {
    let sandbox = with_library();
    let line = "--backend libvmaf:fa,ke.so --against libvmaf:fa,ke.so,level=scalar --feature psnr";
    let cells = sandbox.cells_with("bias", &format!("{line} --require identical"), 0);
    assert_cell(&cells[0], "identical", "both depart from the reference");
    assert_cell(cells.last().unwrap(), "diverged", "from the oracle");

    let cells = sandbox.cells_with("vector_bias", line, 1);
    assert_cell(&cells[0], "diverged", "held against libvmaf:fa,ke.so,level=scalar");
    assert_cell(cells.last().unwrap(), "identical", "");

    // Being right does not make a twin of a baseline that is wrong.
    let line = "--backend cpu --against libvmaf:fa,ke.so --feature psnr";
    assert_cell(
        &sandbox.cells_with("bias", line, 1)[0],
        "diverged",
        "it is libvmaf:fa,ke.so that is",
    );
    assert_cell(&sandbox.cells_with("crash", line, 1)[0], "error", "nothing to compare with");
}

#[test]
fn two_libraries_are_compared_level_by_level() {
    let sandbox = with_library();
    sandbox.compile("fake_library.c", "base.so", &["-shared", "-fPIC", "-lm"]);
    // Both builds have the same fault in their vector code, so the change moved nothing.
    let line = "--backend libvmaf:fa,ke.so --against libvmaf:base.so --feature psnr";
    let cells = sandbox.cells_with("vector_bias", &format!("{line} --require identical"), 0);
    let (changed, bases) = cells.split_at(cells.len() / 2);
    for (cell, base) in changed.iter().zip(bases) {
        assert_eq!(cell["backend"].replace("fa,ke", "base"), base["backend"]);
        assert_eq!(cell["verdict"], "identical");
    }
    assert_cell(bases.last().unwrap(), "diverged", "from the oracle");
    assert!(sandbox.text("out/summary.md").contains("Nothing moved."));
    let repeat = "--against libvmaf:base.so,level=scalar --backend libvmaf:fa,ke.so,level=scalar";
    assert!(sandbox.text("out/report.html").contains(repeat));

    // A level that was named keeps the base as that was named.
    let cells = sandbox.cells_with("vector_bias", &line.replace("ke.so", "ke.so,level=scalar"), 1);
    assert_cell(&cells[0], "diverged", "held against libvmaf:base.so");
    assert_eq!(cells[1]["backend"], "libvmaf:base.so");
}

#[test]
fn the_benchmark_runs_a_library() {
    let line =
        format!("bench {CLIP} --feature psnr --repeats 1 --threads 1 --backend libvmaf:fa,ke.so");
    let table = with_library().run(&line).exits(0).stdout;
    let time: f64 = table.split_whitespace().last().unwrap().parse().unwrap();
    assert!(time > 0.0, "{table}");
}

#[test]
fn the_benchmark_pins_a_cuda_librarys_pictures_unless_told_not_to() {
    let sandbox = Sandbox::new();
    sandbox.compile("cuda_library.c", "twin.so", &["-shared", "-fPIC", "-lm", "-ldl"]);
    let line =
        format!("bench {CLIP} --feature psnr --repeats 1 --backend libvmaf:twin.so,level=cuda");
    for (option, is_pinned) in [("--pageable", false), ("", true)] {
        Outcome::of(sandbox.command(&format!("{line} {option}")).env("FAKE_FAULT", "no_driver"))
            .exits(0);
        assert_eq!(sandbox.path("pinned").exists(), is_pinned);
    }
}

#[test]
fn a_wrong_name_is_bad_usage() {
    let sandbox = with_library();
    sandbox.write("text.so", "not a library");
    for (backend, cause) in [
        ("libvmaf", "needs a path"),
        ("libvmaf:absent.so", "cannot open absent.so"),
        ("libvmaf:text.so", "cannot load"),
        ("libvmaf:fa,ke.so,level=avx3", "unknown level `avx3`"),
        ("libvmaf:fa,ke.so,backend=cuda", "unknown libvmaf option `backend`"),
        ("libvmaf:fa,ke.so,timeout=nan", "number of seconds"),
        ("libvmaf:fa,ke.so,threads=-1", "a whole number"),
        (
            "libvmaf:fa,ke.so,extractor=vif_new",
            "no extractor `vif_new`: it has psnr, vif, vif_twin",
        ),
        ("libvmaf:fa,ke.so,level=cuda,extractor=vif", "runs on the CPU"),
        ("vmaf:.", "not a file"),
        ("cpu --against cpu", "needs another --backend"),
    ] {
        sandbox.run(&format!("{CLIP} --feature psnr --backend {backend}")).rejects(cause);
    }
}
