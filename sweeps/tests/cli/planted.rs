//! Faults planted in real GPU kernels, judged as a sweep would judge them.

use twinproof::Error;
use twinproof_fixtures::{Variation, resolve};
use twinproof_kernels::{Api, Gpu};
use twinproof_sweeps::{Standing, Verdict, judge_twins};

use crate::support::skip;

#[test]
fn a_twin_with_tap_3572_for_3571_diverges() {
    let open = |tap: &str| {
        let patched = |api| Gpu::open_patched(api, "{3571,", &format!("{{{tap},"));
        patched(Api::Cuda).or_else(|_| patched(Api::Sycl))
    };
    let spec = "motion=motion_add_uv=true".parse().unwrap();
    for (tap, expected) in [
        ("3571", (Verdict::Exact, Standing::Held)),
        ("3572", (Verdict::Diverged, Standing::Broken)),
    ] {
        let gpu = match open(tap) {
            Err(Error::Unavailable(why)) => return skip("the planted tap", &why),
            opened => opened.unwrap(),
        };
        for name in ["scene8-256x144", "noise16-960x540"] {
            let fixture = resolve(name, &Variation::default()).unwrap().remove(0);
            let (judgement, standing) = judge_twins(gpu.clone(), &spec, &fixture).unwrap();
            assert_eq!((judgement.verdict, standing), expected, "{name}: {}", judgement.reason);
        }
    }
}
