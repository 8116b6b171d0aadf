//! The devices and compilers that all tests share, so that each program is compiled once.

use std::io::Write;
use std::sync::LazyLock;

use twinproof::{Error, Result};
use twinproof_kernels::{Api, Gpu};

/// What was opened, or `None` after saying that the running test skips it.
pub fn or_skip<T>(opened: &Result<T>) -> Option<&T> {
    let is_required = std::env::var_os("TWINPROOF_REQUIRE_TOOLCHAINS").is_some();
    match opened {
        Ok(opened) => Some(opened),
        Err(Error::Unavailable(why)) if !is_required => {
            let test = std::thread::current().name().unwrap_or("a test").to_owned();
            // Unlike `eprintln!`, this is not captured.
            let _ = std::io::stderr().write_all(format!("SKIPPED in {test}: {why}\n").as_bytes());
            None
        }
        Err(error) => panic!("{error}"),
    }
}

/// SYCL's device, which every machine can have, and each GPU that is present.
pub fn devices() -> Vec<&'static Gpu> {
    static OPENED: LazyLock<Vec<(Api, Result<Gpu>)>> =
        LazyLock::new(|| Api::ALL.iter().map(|&api| (api, Gpu::open(api))).collect());
    let is_expected = |(api, gpu): &&(Api, Result<Gpu>)| {
        *api == Api::Sycl || !matches!(gpu, Err(Error::Unavailable(_)))
    };
    OPENED.iter().filter(is_expected).filter_map(|(_, gpu)| or_skip(gpu)).collect()
}
