//! The drivers against small libraries that stand in for devices which we lack.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use twinproof::{ClipPair, Error, Format, Layout, MemoryPair, Result, Spec, Values};
use twinproof_kernels::gpu::Setup;
use twinproof_kernels::{Api, Gpu};

use crate::cases::clips;
use crate::compare::CPU;

fn stand_in(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/gpu/stand_ins").join(name)
}

/// A build of `hip.c`, with the folder that it is steered through.
struct Hip {
    folder: TempDir,
    spec: Spec,
    clips: MemoryPair,
}

impl Hip {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", &format!("-DFOLDER={:?}", folder.path()), "-o", "hip.so"]);
        assert!(cc.arg(stand_in("hip.c")).current_dir(&folder).status().unwrap().success());
        Self { folder, spec: "psnr".parse().unwrap(), clips: clips("noise8-200x100-5f") }
    }

    fn open(&self) -> Result<Gpu> {
        let library = || Some(self.folder.path().join("hip.so"));
        let setup = Setup { hip_runtime: library(), hiprtc: library(), ..Setup::default() };
        Gpu::open_with(Api::Hip, setup)
    }

    fn score(&self) -> Result<Values> {
        self.open()?.extractor(&self.spec, self.clips.format())?.score(&self.clips)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join(file)).unwrap()
    }

    fn while_failing<T>(&self, function: &str, work: impl FnOnce() -> T) -> T {
        let plant = self.folder.path().join(function);
        fs::write(&plant, "").unwrap();
        let result = work();
        fs::remove_file(plant).unwrap();
        result
    }
}

#[test]
fn hips_calls_carry_frames_to_a_kernel_and_its_sums_back() {
    let hip = Hip::new();
    let expected = CPU.extractor(&hip.spec, hip.clips.format()).unwrap().score(&hip.clips);
    assert_eq!(hip.score().unwrap(), expected.unwrap());
    assert_eq!(hip.read("live"), "0");
    assert_eq!(hip.read("calls").matches("hipModuleLaunchKernel").count(), 5 * 3);
    assert_eq!(hip.open().unwrap().describe()[0].1, "Stand-in");
}

#[test]
fn any_failed_hip_call_is_an_error_and_leaks_nothing() {
    let hip = Hip::new();
    hip.score().unwrap();
    let calls = hip.read("calls");
    let releases = |name: &&str| ["Free", "Destroy", "Unload"].iter().any(|end| name.contains(end));
    let functions: BTreeSet<_> = calls.lines().filter(|name| !releases(name)).collect();
    assert!(functions.contains("hipMalloc") && functions.contains("hipModuleLaunchKernel"));
    for function in functions {
        let means_no_device = ["hipInit", "hipDeviceGet"].contains(&function);
        match hip.while_failing(function, || hip.score()) {
            Err(Error::Unavailable(why)) if means_no_device && why.contains("install") => {}
            Err(Error::Failed(why)) if !means_no_device && why.contains("planted") => {}
            other => panic!("when {function} fails: {other:?}"),
        }
        assert_eq!(hip.read("live"), "0", "when {function} fails");
    }
}

#[test]
fn one_failed_launch_leaves_no_score() {
    let hip = Hip::new();
    let mut twin = hip.open().unwrap().extractor(&hip.spec, hip.clips.format()).unwrap();
    let (reference, distorted) = &hip.clips.frames()[0];
    twin.push(reference, distorted).unwrap();
    let failure = hip.while_failing("hipModuleLaunchKernel", || twin.push(reference, distorted));
    assert!(failure.is_err());
    assert_eq!(twin.push(reference, distorted), failure);
    assert_eq!(twin.finish().map(drop), failure);
}

#[test]
fn a_device_without_binary64_is_refused_only_where_it_is_needed() {
    let setup = Setup { sycl_compiler: Some(stand_in("icpx")), ..Setup::default() };
    let gpu = Gpu::open_with(Api::Sycl, setup).unwrap();
    let refusal = |depth| {
        let format = Format::new(3840, 2160, Layout::Yuv420, depth).unwrap();
        gpu.extractor(&"float_psnr".parse().unwrap(), format).err()
    };
    assert_eq!(refusal(8), None);
    let why = "ordered_sum_f64 needs binary64, which a narrow device lacks";
    assert_eq!(refusal(16), Some(Error::Refused(why.to_owned())));
}
