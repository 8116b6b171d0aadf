//! Pipes, and the files that a real ffmpeg writes. `TWINPROOF_TEST_FFMPEG` names that ffmpeg.

use std::ffi::OsString;
use std::process::Command;

use crate::support::{Outcome, Sandbox, skip};

const SCORE: &str = "score --feature psnr --feature motion";

struct Studio {
    sandbox: Sandbox,
    ffmpeg: OsString,
}

impl Studio {
    fn open(test: &str) -> Option<Self> {
        let Some(ffmpeg) = std::env::var_os("TWINPROOF_TEST_FFMPEG") else {
            skip(test, "TWINPROOF_TEST_FFMPEG is not set");
            return None;
        };
        Some(Self { sandbox: Sandbox::new(), ffmpeg })
    }

    fn ffmpeg(&self, line: &str) {
        let mut command = Command::new(&self.ffmpeg);
        command.args(["-y", "-v", "error"]).args(line.split_whitespace());
        Outcome::of(command.current_dir(self.sandbox.path(""))).exits(0);
    }

    fn score(&self, arguments: &str) -> Outcome {
        let mut command = self.sandbox.command(&format!("{SCORE} {arguments}"));
        Outcome::of(command.env("TWINPROOF_FFMPEG", &self.ffmpeg))
    }
}

#[test]
fn y4m_and_containers_give_the_values_of_their_raw_twins() {
    let Some(studio) = Studio::open("ffmpeg's files") else { return };
    let stems = ["yuv420p", "yuv422p", "yuv444p", "gray"];
    let formats =
        stems.map(|stem| ["", "10le", "12le", "16le"].map(|depth| format!("{stem}{depth}")));
    for format in formats.as_flattened() {
        for (side, source) in [("ref", "testsrc"), ("dis", "mandelbrot")] {
            let each = format!("-frames:v 3 -pix_fmt {format} -strict -1");
            studio.ffmpeg(&format!(
                "-f lavfi -i {source}=size=37x21 {each} -f rawvideo {side}.yuv \
                 {each} {side}.y4m {each} -c:v ffv1 {side}.mkv"
            ));
        }
        let raw = format!("--width 37 --height 21 --pixel_format {format}");
        let expected = studio.score(&format!("-r ref.yuv -d dis.yuv {raw}")).exits(0).json();
        assert_eq!(expected["frames"].as_array().unwrap().len(), 3);
        for files in [
            "-r ref.y4m -d dis.y4m",
            "-r ref.mkv -d dis.mkv",
            &format!("-r ref.yuv -d dis.mkv {raw}"),
        ] {
            assert_eq!(studio.score(files).exits(0).json(), expected, "{format}: {files}");
        }
    }
}

#[test]
fn a_container_keeps_its_range_and_its_frames() {
    let Some(studio) = Studio::open("ffmpeg's containers") else { return };
    let source = "-f lavfi -i testsrc=size=48x32 -frames:v 4 -pix_fmt yuvj420p";
    studio.ffmpeg(&format!("{source} full.y4m"));
    studio.ffmpeg("-i full.y4m -vf setpts=N*N*3/25/TB -fps_mode vfr -c:v libx264 -qp 0 uneven.mkv");
    let expected = studio.score("-r full.y4m -d full.y4m").exits(0).json();
    assert_eq!(studio.score("-r uneven.mkv -d full.y4m").exits(0).json(), expected);
    let two = studio.score("-r uneven.mkv -d full.y4m --frames 2").exits(0).json();
    assert_eq!(two["frames"].as_array().unwrap().len(), 2);
}

#[test]
fn a_container_that_cannot_be_read_as_it_is_gets_one_line() {
    let Some(studio) = Studio::open("ffmpeg's refusals") else { return };
    let source = "-f lavfi -i testsrc=size=48x32 -frames:v 8 -c:v ffv1 -pix_fmt";
    studio.ffmpeg(&format!("{source} gbrp10le rgb.mkv"));
    studio.ffmpeg(&format!("{source} yuv411p thin.mkv"));
    studio.ffmpeg(&format!("{source} yuv420p sound.mkv"));
    let sound = studio.sandbox.bytes("sound.mkv");
    studio.sandbox.write("cut.mkv", &sound[..sound.len() * 2 / 3]);
    studio.sandbox.write("text.mp4", "this is no video");
    for (file, cause) in [
        ("rgb.mkv", "never converted"),
        ("thin.mkv", "C411"),
        ("cut.mkv", "cannot decode"),
        ("text.mp4", "cannot decode"),
    ] {
        studio.score(&format!("-r {file} -d {file}")).rejects(cause);
    }
}

#[test]
fn without_ffmpeg_a_container_says_to_install_it() {
    let sandbox = Sandbox::new();
    sandbox.write("clip.mp4", "not a Y4M file");
    let mut command = sandbox.command("-r clip.mp4 -d clip.mp4");
    Outcome::of(command.env("TWINPROOF_FFMPEG", "absent")).rejects("install ffmpeg");
}

#[cfg(unix)]
#[test]
fn pipes_and_standard_input_give_the_values_of_files() {
    let sandbox = Sandbox::new();
    let name = "scene10-33x17";
    let expected = sandbox.run(&format!("{SCORE} {}", sandbox.clips(name))).exits(0).json();
    let piped = format!("{SCORE} -r <(cat {name}_ref.y4m) -d - < <(cat {name}_dis.y4m)");
    assert_eq!(sandbox.run_after("", &piped).exits(0).json(), expected);
    let cut = format!("{SCORE} -r {name}_ref.y4m -d - < <(head -c 2000 {name}_dis.y4m)");
    sandbox.run_after("", &cut).rejects("standard input: frame 1");
}
