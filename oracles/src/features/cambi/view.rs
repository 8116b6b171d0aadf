//! The size, window and samples at which `cambi` sees each clip.

use twinproof::{Format, Spec};

use crate::number::{F32, Point};
use crate::run::Run;

pub struct View {
    /// The frame's column for each column that is scored.
    pub columns: Vec<usize>,
    /// The frame's row for each row that is scored.
    pub rows: Vec<usize>,
    /// The window's side, which is odd.
    pub window: usize,
    pub starts_halved: bool,
    /// The encode has under 10 bits, so it is taken to be dithered.
    pub is_dithered: bool,
    pub top_share: f64,
    pub term_prefix: &'static str,
}

impl View {
    /// The view of the distorted clip and, with `full_ref`, that of the reference.
    pub fn both<S: Point>(run: &Run, spec: &Spec, format: Format) -> (Self, Option<Self>) {
        let frame = format.plane_size(0);
        let option = |name| spec.integer(name) as usize;
        let encode = match (option("enc_width"), option("enc_height")) {
            (width @ 1.., height @ 1..) if width <= frame.0 && height <= frame.1 => (width, height),
            _ => frame,
        };
        let source = match (option("src_width"), option("src_height")) {
            (width @ 1.., height @ 1..) => (width, height),
            _ => frame,
        };
        let starts_halved =
            [(1920, 1080), (2560, 1440), (3840, 2160)].iter().any(|&(width, lines)| {
                option("cambi_high_res_speedup") == lines && encode.0 * encode.1 >= width * lines
            });
        let depth = if option("enc_bitdepth") == 0 {
            format.depth() as usize
        } else {
            option("enc_bitdepth")
        };
        let top_share = spec.number(if spec.number("topk") == 0.6 { "cambi_topk" } else { "topk" });

        let view = |(width, height): (usize, usize), term_prefix| {
            let window = option("window_size") * (width + height) / 6000;
            Self {
                columns: nearest::<S>(run, frame.0, width),
                rows: nearest::<S>(run, frame.1, height),
                window: if starts_halved { window.div_ceil(2) } else { window } | 1,
                starts_halved,
                is_dithered: depth < 10,
                top_share,
                term_prefix,
            }
        };
        (view(encode, ""), spec.flag("full_ref").then(|| view(source, "source_")))
    }
}

/// The sample nearest to each of `to` centres, which are reached by repeated binary32 addition.
fn nearest<S: Point>(run: &Run, from: usize, to: usize) -> Vec<usize> {
    let step = run.div("resample.ratio", F32::<S>::from_count(from), F32::from_count(to));
    let mut centre = run.store("resample.position", (step / 2.0).wide() - 0.5);
    let next = |_| {
        let index = (centre.wide() + 0.5).get() as usize;
        centre = run.store("resample.position", centre + step);
        index.min(from - 1)
    };
    (0..to).map(next).collect()
}
