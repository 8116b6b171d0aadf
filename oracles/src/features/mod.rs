//! The definitions: each feature once, as plain scalar code that is generic over its arithmetic.
//!
//! They share nothing with the production extractors, since a check against the same code would be
//! circular.

mod adm;
mod cambi;
mod ciede;
mod float_adm;
mod float_moment;
mod float_motion;
mod float_ms_ssim;
mod float_psnr;
mod float_ssim;
mod float_vif;
mod gaussian;
mod motion;
mod motion_shaping;
mod prescale;
mod psnr;
mod psnr_hvs;
mod speed;
mod speed_chroma;
mod speed_temporal;
mod ssim;
mod ssimulacra2;
mod vif;

use twinproof::{ClipPair, Error, Feature, Result, Spec};

use crate::Replay;
use crate::alter::{Variant, altered_spec};
use crate::number::System;
use crate::run::{Draining, Record, Run, Sink, SiteLogs};

/// The planes' names in terms: `sse_y`, `blur_cb`.
const PLANES: [&str; 3] = ["y", "cb", "cr"];

/// Every other route that a definition offers.
pub const VARIANTS: &[&Variant] = &[
    &motion::BLUR_EACH_FRAME,
    &float_moment::UNSCALED,
    &float_vif::OLDER_TAPS,
    &float_vif::LIBRARY_LOGARITHM,
];

/// With a `sink`, the scalars go there and not into the record.
pub fn run<A: System>(
    spec: &Spec,
    clips: &dyn ClipPair,
    replay: &Replay,
    sink: Option<Sink>,
) -> Result<(Record, SiteLogs)> {
    let keys = spec.keys(clips.format());
    let spec = &altered_spec(spec, &replay.alterations)?;
    spec.check(clips.format())?;
    let define = match spec.feature() {
        Feature::Psnr => psnr::define::<A>,
        Feature::FloatPsnr => float_psnr::define::<A>,
        Feature::FloatMoment => float_moment::define::<A>,
        Feature::Motion | Feature::MotionV2 => motion::define::<A>,
        Feature::FloatMotion => float_motion::define::<A>,
        Feature::Vif => vif::define::<A>,
        Feature::FloatVif => float_vif::define::<A>,
        Feature::Adm => adm::define::<A>,
        Feature::FloatAdm => float_adm::define::<A>,
        Feature::Ssim => ssim::define::<A>,
        Feature::FloatSsim => float_ssim::define::<A>,
        Feature::FloatMsSsim => float_ms_ssim::define::<A>,
        Feature::PsnrHvs => psnr_hvs::define::<A>,
        Feature::Ciede => ciede::define::<A>,
        Feature::Cambi => cambi::define::<A>,
        Feature::Ssimulacra2 => ssimulacra2::define::<A>,
        Feature::SpeedChroma => speed_chroma::define::<A>,
        Feature::SpeedTemporal => speed_temporal::define::<A>,
        other => return Err(Error::Refused(format!("{other} has no definition"))),
    };
    let run = Run::new(keys, replay.clone());
    match sink {
        None => define(&run, spec, clips)?,
        Some(sink) => {
            let clips = Draining::new(&run, clips, sink);
            define(&run, spec, &clips)?;
            clips.drain();
        }
    }
    run.check_alterations()?;
    Ok(run.into_parts())
}
