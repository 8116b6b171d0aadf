//! `ffmpeg:PATH`: ffmpeg's `libvmaf` filter, which logs six decimals.

use std::process::Command;

use twinproof::{Error, Result, Spec};

use super::{Program, Stage, line_with, settings};
use crate::backend::outside::Log;

pub struct Ffmpeg(pub Program);

impl Ffmpeg {
    pub fn log(&self, spec: &Spec, stage: &Stage, run: usize) -> Result<Log> {
        let name = spec.feature();
        // The graph's parser takes off the quotes, and the filter's the backslashes.
        let options: String =
            settings(spec)?.iter().map(|setting| format!("\\:{setting}")).collect();
        let filter = format!(
            "libvmaf=model='':feature='name={name}{options}':log_fmt=json:log_path=log.json"
        );
        let ended = self.0.run(stage, run, |command| arguments(command, &filter, stage))?;
        if !ended.status.success() {
            if line_with(&ended, |line| line.contains("no such filter")).is_some() {
                return Err(Error::Unavailable("this ffmpeg has no libvmaf filter".to_owned()));
            }
            if line_with(&ended, |line| line.contains("vmaf_use_feature")).is_some() {
                return Err(Error::Refused(format!(
                    "this ffmpeg's libvmaf has no extractor `{name}`, or not with these options"
                )));
            }
        }
        stage.log(&ended)
    }
}

fn arguments(command: &mut Command, filter: &str, stage: &Stage) {
    let format = stage.format;
    let size = format!("{}x{}", format.width(), format.height());
    let pixels = match format.depth() {
        8 => format!("yuv{}p", format.layout()),
        depth => format!("yuv{}p{depth}le", format.layout()),
    };
    // In its own folder, the log's path needs no escaping.
    command.current_dir(stage.folder.path());
    // A conversion would change the samples, so a format that the filter lacks must fail.
    command.args(["-nostdin", "-hide_banner", "-loglevel", "error", "-noauto_conversion_filters"]);
    for clip in [stage.distorted(), stage.reference()] {
        command
            .args(["-f", "rawvideo", "-pixel_format", &pixels, "-video_size", &size, "-i"])
            .arg(clip);
    }
    command.args(["-lavfi", filter, "-f", "null", "-"]);
}
