//! The YUV4MPEG2 container: a header line, then a `FRAME` line before each raw frame.

use std::io::{self, BufRead, Read, Write};

use crate::{Format, Frame, Layout};

pub(super) const MAGIC: &[u8] = b"YUV4MPEG2";

/// Far above any real header, and small enough that a file without newlines fails quickly.
const MAX_LINE_BYTES: u64 = 1 << 16;

/// Reads the stream header that follows [`MAGIC`].
pub(super) fn read_header(input: &mut impl BufRead) -> Result<Format, String> {
    let line = read_line(input, "the Y4M header")?;
    let line = String::from_utf8_lossy(&line);
    let tag = |letter| line.split_ascii_whitespace().find_map(|word| word.strip_prefix(letter));
    let is_contradicted = |letter: &char| {
        let mut all = line.split_ascii_whitespace().filter_map(|word| word.strip_prefix(*letter));
        all.any(|value| Some(value) != tag(*letter))
    };
    if let Some(letter) = ['W', 'H', 'C'].into_iter().find(is_contradicted) {
        return Err(format!("the Y4M header has two different {letter} tags"));
    }
    let side = |letter, name| {
        let text = tag(letter).ok_or_else(|| format!("the Y4M header has no {name}"))?;
        text.parse().map_err(|_| format!("the Y4M header's {name} is `{}`", text.escape_debug()))
    };
    let colour_space = tag('C').unwrap_or("420");
    let (layout, depth) = parse_colour_space(colour_space).ok_or_else(|| {
        format!(
            "the Y4M colour space `C{}` is not supported: use 420, 422, 444 or mono",
            colour_space.escape_debug()
        )
    })?;
    Format::new(side('W', "width")?, side('H', "height")?, layout, depth).map_err(|e| e.to_string())
}

fn parse_colour_space(tag: &str) -> Option<(Layout, u32)> {
    if let Some(depth) = tag.strip_prefix("mono") {
        return Some((Layout::Yuv400, if depth.is_empty() { 8 } else { depth.parse().ok()? }));
    }
    let (layout, rest) = tag.split_at_checked(3)?;
    let layout = layout.parse().ok()?;
    match rest {
        "" => Some((layout, 8)),
        // Chroma siting changes no sample.
        "jpeg" | "mpeg2" | "paldv" if layout == Layout::Yuv420 => Some((layout, 8)),
        _ => Some((layout, rest.strip_prefix('p')?.parse().ok()?)),
    }
}

/// Reads the line that opens a frame. Its parameters change no sample.
pub(super) fn read_frame_marker(input: &mut impl BufRead) -> Result<(), String> {
    let line = read_line(input, "the FRAME marker")?;
    match line.strip_prefix(b"FRAME") {
        Some([] | [b' ', ..]) => Ok(()),
        _ => Err("the FRAME marker is missing: the header's size or depth may be wrong".to_owned()),
    }
}

fn read_line(input: &mut impl BufRead, what: &str) -> Result<Vec<u8>, String> {
    let mut line = Vec::new();
    let read =
        input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map_err(|e| e.to_string())?;
    match line.pop() {
        Some(b'\n') => Ok(line),
        _ if read as u64 == MAX_LINE_BYTES => {
            Err(format!("{what} does not end within {MAX_LINE_BYTES} bytes"))
        }
        _ => Err(format!("the file is truncated in {what}")),
    }
}

/// Writes frames as a Y4M stream.
#[derive(Debug)]
pub struct Y4mWriter<W> {
    output: W,
    format: Format,
}

impl<W: Write> Y4mWriter<W> {
    /// Writes the header.
    pub fn new(mut output: W, format: Format) -> io::Result<Self> {
        let colour_space = match (format.layout(), format.depth()) {
            (Layout::Yuv400, 8) => "mono".to_owned(),
            (Layout::Yuv400, depth) => format!("mono{depth}"),
            (layout, 8) => layout.to_string(),
            (layout, depth) => format!("{layout}p{depth}"),
        };
        let (width, height) = (format.width(), format.height());
        writeln!(output, "YUV4MPEG2 W{width} H{height} F25:1 Ip A1:1 C{colour_space}")?;
        Ok(Self { output, format })
    }

    /// Appends a frame, which must have the header's format.
    pub fn write(&mut self, frame: &Frame) -> io::Result<()> {
        if frame.format() != self.format {
            let message = format!("a {} frame in a {} stream", frame.format(), self.format);
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.output.write_all(b"FRAME\n")?;
        self.output.write_all(&frame.to_bytes())
    }

    /// Flushes the stream and returns it.
    pub fn finish(mut self) -> io::Result<W> {
        self.output.flush()?;
        Ok(self.output)
    }
}
