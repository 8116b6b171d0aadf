//! The size and the window at which `cambi` scores each clip.

use crate::{Format, Spec};

/// The reference's table of reciprocals ends at this window's area.
const MAX_WINDOW: usize = 65;
const LEAST_LONG_SIDE: usize = 216;

/// How one clip is sampled and scored.
#[derive(Debug)]
pub struct View {
    /// The frame's column for each column that is scored.
    pub columns: Vec<usize>,
    /// The frame's row for each row that is scored.
    pub rows: Vec<usize>,
    /// The window's side, which is odd.
    pub window: usize,
    /// The first scale is already halved.
    pub starts_halved: bool,
}

type Size = (usize, usize);

impl Spec {
    /// The view of the distorted clip and, with `full_ref`, that of the reference.
    #[doc(hidden)]
    pub fn cambi_views(&self, format: Format) -> Result<Vec<View>, String> {
        let frame = format.plane_size(0);
        let given = |width, height| {
            Some((self.integer(width) as usize, self.integer(height) as usize))
                .filter(|size| size.0 != 0 && size.1 != 0)
        };
        let source = given("src_width", "src_height").unwrap_or(frame);
        let encode = given("enc_width", "enc_height")
            .filter(|size| size.0 <= frame.0 && size.1 <= frame.1)
            .unwrap_or(frame);
        let starts_halved = match self.integer("cambi_high_res_speedup") as usize {
            lines @ (1080 | 1440 | 2160) => encode.0 * encode.1 >= lines * lines * 16 / 9,
            _ => false,
        };

        // libvmaf checks the source's size and window even when it does not score the source.
        let encode_window = window(self, encode, starts_halved)?;
        let source_window = window(self, source, starts_halved)?;
        if (source.0 > encode.0 && source.1 < encode.1)
            || (source.0 < encode.0 && source.1 > encode.1)
        {
            return Err(format!(
                "needs one of the source ({}x{}) and the encode ({}x{}) to fit inside the other",
                source.0, source.1, encode.0, encode.1
            ));
        }

        let mut views = vec![View::new(frame, encode, encode_window, starts_halved)?];
        if self.flag("full_ref") {
            // libvmaf copies a 10-bit frame in one piece, into rows sized for the wider view.
            let stride = frame.0.next_multiple_of(32);
            if format.depth() == 10 && encode == frame && source.0 > stride {
                return Err(format!("needs `src_width` of at most {stride} for these frames"));
            }
            views.push(View::new(frame, source, source_window, starts_halved)?);
        }
        Ok(views)
    }
}

/// The window grows with width plus height, and is `window_size` at 3840x2160.
fn window(spec: &Spec, (width, height): Size, halved: bool) -> Result<usize, String> {
    if width.max(height) < LEAST_LONG_SIDE {
        return Err(format!("needs one side of at least {LEAST_LONG_SIDE}, not {width}x{height}"));
    }
    let full = spec.integer("window_size") as usize * (width + height) / (3840 + 2160);
    match if halved { full.div_ceil(2) } else { full } | 1 {
        side @ ..=MAX_WINDOW => Ok(side),
        side => Err(format!(
            "needs a window of at most {MAX_WINDOW}, and at {width}x{height} it is {side}: \
             lower `window_size`"
        )),
    }
}

impl View {
    fn new(frame: Size, size: Size, window: usize, starts_halved: bool) -> Result<Self, String> {
        let (width, height) = size;
        let last_step = if starts_halved { 32 } else { 16 };
        if width.min(height).div_ceil(last_step) < window / 2 {
            let least = (window / 2 - 1) * last_step + 1;
            return Err(format!(
                "needs sides of at least {least} for its window of {window}, not {width}x{height}"
            ));
        }
        let (columns, rows) = (nearest(frame.0, width), nearest(frame.1, height));
        if columns[width - 1] >= frame.0 || rows[height - 1] >= frame.1 {
            return Err(format!(
                "cannot resample {}x{} to {width}x{height}: libvmaf's position drifts off the frame",
                frame.0, frame.1
            ));
        }
        Ok(Self { columns, rows, window, starts_halved })
    }
}

/// Nearest-neighbour indices. The position is a running binary32 sum, so it drifts.
fn nearest(from: usize, to: usize) -> Vec<usize> {
    let step = from as f32 / to as f32;
    let positions = std::iter::successors(Some(step / 2.0 - 0.5), |position| Some(position + step));
    positions.take(to).map(|position| (f64::from(position) + 0.5) as usize).collect()
}
