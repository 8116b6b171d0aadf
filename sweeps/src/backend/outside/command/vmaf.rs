//! `vmaf:PATH`: upstream's command, or the VMAFx fork's.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use twinproof::{Error, Result, Spec};

use super::{Program, Stage, line_with, settings};
use crate::backend::outside::Log;
use crate::backend::outside::keys::twin_name;
use crate::backend::outside::process::Ended;

/// The fork's status for a failure of the GPU backend.
const BACKEND_FAILED: i32 = 100;

pub struct Vmaf {
    program: Program,
    backend: &'static str,
    /// It has said that it does not know one of the fork's flags.
    lacks_precision: AtomicBool,
    lacks_backend: AtomicBool,
}

impl Vmaf {
    pub const BACKENDS: [&str; 6] = ["cpu", "cuda", "hip", "sycl", "metal", "vulkan"];

    pub fn new(program: Program, backend: &'static str) -> Self {
        Self { program, backend, lacks_precision: false.into(), lacks_backend: false.into() }
    }

    pub fn log(&self, spec: &Spec, stage: &Stage, run: usize) -> Result<Log> {
        // Given a CPU extractor's name, the fork may run it in place of a twin.
        let name = twin_name(spec.feature(), self.backend);
        let feature = match settings(spec)?.join(":") {
            none if none.is_empty() => name.clone(),
            settings => format!("{name}={settings}"),
        };
        let ended = loop {
            let ended =
                self.program.run(stage, run, |command| self.arguments(command, &feature, stage))?;
            if !self.learn_flags(&ended) {
                break ended;
            }
        };
        self.check_output(&ended, &name)?;
        let mut log = stage.log(&ended)?;
        if !self.lacks_precision.load(Ordering::Relaxed) {
            log.trust_short_values();
        }
        match log.extractor_backends.iter().find(|(_, backend)| backend != self.backend) {
            Some((extractor, backend)) => Err(Error::Failed(format!(
                "fell back: its log says that {extractor:.80} ran on {backend:.80}, not on {}",
                self.backend
            ))),
            None => Ok(log),
        }
    }

    fn arguments(&self, command: &mut Command, feature: &str, stage: &Stage) {
        let format = stage.format;
        command.arg("--reference").arg(stage.reference()).arg("--distorted").arg(stage.distorted());
        command.args(["--width", &format.width().to_string()]);
        command.args(["--height", &format.height().to_string()]);
        command.args(["--pixel_format", format.layout().name()]);
        command.args(["--bitdepth", &format.depth().to_string()]);
        command.args(["--feature", feature, "--no_prediction", "--json"]);
        command.arg("--output").arg(stage.log_path());
        if !self.lacks_precision.load(Ordering::Relaxed) {
            command.args(["--precision", "max"]);
        }
        if !self.lacks_backend.load(Ordering::Relaxed) {
            command.args(["--backend", self.backend]);
        } else if self.backend == "cuda" {
            // Upstream opens the device only when it is given a mask.
            command.args(["--gpumask", "0"]);
        }
    }

    /// Notes the flags that the command did not know, and says whether any is news.
    fn learn_flags(&self, ended: &Ended) -> bool {
        let learn = |flag: &str, lacks: &AtomicBool| {
            let complaints = ["unrecognized", "unrecognised", "unknown option", "invalid option"];
            let complains = |line: &str| {
                line.contains(flag) && complaints.iter().any(|word| line.contains(word))
            };
            line_with(ended, complains).is_some() && !lacks.swap(true, Ordering::Relaxed)
        };
        learn("precision", &self.lacks_precision) | learn("backend", &self.lacks_backend)
    }

    fn check_output(&self, ended: &Ended, extractor: &str) -> Result<()> {
        let tells_of_the_cpu = |line: &str| {
            let phrases =
                ["using cpu", "fall back", "falls back", "falling back", "fell back", "fallback"];
            line.contains("cpu") && phrases.iter().any(|phrase| line.contains(phrase))
        };
        if let Some(line) = line_with(ended, tells_of_the_cpu).filter(|_| self.backend != "cpu") {
            return Err(Error::Unavailable(format!(
                "fell back from {} to the CPU: {line}",
                self.backend
            )));
        }
        match ended.status.code() {
            Some(BACKEND_FAILED) => Err(Error::Failed(ended.quoting(&format!(
                "its {} backend failed (status {BACKEND_FAILED})",
                self.backend
            )))),
            Some(1..) if ended.output.contains("problem loading feature extractor") => {
                Err(Error::Refused(format!(
                    "the command has no extractor `{extractor}`, or not with these options"
                )))
            }
            _ => Ok(()),
        }
    }
}
