//! The pixel format of raw clips, by libvmaf's name or by ffmpeg's.

use std::str::FromStr;

use twinproof::{Error, Format, Layout, Result, suggest};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PixelFormat {
    pub layout: Layout,
    /// ffmpeg's names state it, and libvmaf's do not.
    pub depth: Option<u32>,
}

impl PixelFormat {
    fn by_name() -> Vec<(String, Self)> {
        let mut all = Vec::new();
        for layout in Layout::ALL {
            let stem =
                if layout == Layout::Yuv400 { "gray".into() } else { format!("yuv{layout}p") };
            all.push((layout.to_string(), Self { layout, depth: None }));
            for depth in Format::DEPTHS {
                let names = match depth {
                    8 => [stem.clone(), stem.replace("yuv", "yuvj")],
                    _ => [format!("{stem}{depth}le"), format!("{stem}{depth}")],
                };
                all.extend(names.map(|name| (name, Self { layout, depth: Some(depth) })));
            }
        }
        all
    }
}

impl FromStr for PixelFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = Self::by_name();
        match all.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some(&(_, format)) => Ok(format),
            // The nearest name would be the little-endian one, which misreads the file.
            None if name.ends_with("be") => {
                Err(Error::Usage("big-endian samples are not supported".to_owned()))
            }
            None => {
                Err(suggest::unknown("pixel format", name, all.iter().map(|(known, _)| &**known)))
            }
        }
    }
}
