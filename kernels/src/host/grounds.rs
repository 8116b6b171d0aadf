//! Why the host's tables and closing steps have the reference's bits. Every backend shares that
//! code, so each states grounds only for its own pixel work.

use twinproof::Feature;
use twinproof::claim::Ground::{ExactSum, HostLibm, OrderedSum};
use twinproof::claim::{Claim, Ground};

/// A backend's whole claim for `feature`, from that of its pixel work.
pub fn with_host_grounds(feature: Feature, mut claim: Claim) -> Claim {
    claim.sites.extend(Claim::new(grounds(feature)).sites);
    claim
}

fn grounds(feature: Feature) -> &'static [(&'static str, Ground)] {
    match feature {
        Feature::Psnr => &[("psnr.log10", HostLibm), ("cap.log10", HostLibm)],
        Feature::FloatPsnr | Feature::PsnrHvs => &[("psnr.log10", HostLibm)],
        Feature::Vif => &[("log_table.log2f", HostLibm), ("scales.sum", OrderedSum)],
        Feature::FloatVif => &[
            ("window.exp", HostLibm),
            ("window.sum", OrderedSum),
            ("prescale.sin", HostLibm),
            ("scales.sum", OrderedSum),
        ],
        Feature::Adm => &[
            ("csf.log10", HostLibm),
            ("csf.pow", HostLibm),
            ("csf.exp", HostLibm),
            ("den.pow", HostLibm),
            ("norm.powf", HostLibm),
            ("noise.powf", HostLibm),
            ("scales.sum", OrderedSum),
        ],
        Feature::FloatAdm => &[
            ("csf.log10", HostLibm),
            ("csf.pow", HostLibm),
            ("csf.exp", HostLibm),
            ("norm.powf", HostLibm),
            ("noise.powf", HostLibm),
            ("scales.sum", OrderedSum),
        ],
        Feature::Ssim => &[("window.exp", HostLibm), ("weight.sum", ExactSum)],
        Feature::FloatSsim => {
            &[("window.exp", HostLibm), ("db.log10", HostLibm), ("cap.log10", HostLibm)]
        }
        Feature::FloatMsSsim => &[
            ("window.exp", HostLibm),
            ("score.pow", HostLibm),
            ("db.log10", HostLibm),
            ("cap.log10", HostLibm),
        ],
        Feature::Ciede => &[("score.log10", HostLibm)],
        Feature::Cambi => &[("eotf.pow", HostLibm), ("scales.sum", OrderedSum)],
        Feature::Ssimulacra2 => &[
            ("transfer.table", HostLibm),
            ("gaussian.cos", HostLibm),
            ("gaussian.sin", HostLibm),
            ("gaussian.exp", HostLibm),
            ("score.sum", OrderedSum),
            ("score.pow", HostLibm),
        ],
        Feature::SpeedChroma | Feature::SpeedTemporal => &[
            ("window.exp", HostLibm),
            ("window.sum", OrderedSum),
            ("prescale.sin", HostLibm),
            ("eigenvalues.sum", OrderedSum),
            ("entropies.sum", OrderedSum),
            ("floor.log2", HostLibm),
            ("score.sum", OrderedSum),
        ],
        _ => &[],
    }
}
