//! Y4M and raw files, sound and damaged.

use std::io::Cursor;

use twinproof::{ClipPair, FilePair, Format, Frame, Layout, MemoryPair, Reader, Result, Y4mWriter};

fn frames(format: Format, count: usize) -> Vec<Frame> {
    let sample =
        |f, p, x, y| (f * 7919 + p * 541 + y * 131 + x * 9973) as u16 & format.max_sample();
    (0..count).map(|f| Frame::from_fn(format, |p, x, y| sample(f, p, x, y)).unwrap()).collect()
}

fn y4m(format: Format, count: usize) -> Vec<u8> {
    let mut writer = Y4mWriter::new(Vec::new(), format).unwrap();
    frames(format, count).iter().for_each(|frame| writer.write(frame).unwrap());
    writer.finish().unwrap()
}

fn read_all(bytes: &[u8], raw_format: Option<Format>) -> Result<Vec<Frame>> {
    let mut reader = Reader::new("clip", Cursor::new(bytes.to_vec()), raw_format)?;
    let (mut frame, mut all) = (Frame::new(reader.format()), Vec::new());
    while reader.read_into(&mut frame)? {
        all.push(frame.clone());
    }
    Ok(all)
}

fn small(depth: u32) -> Format {
    Format::new(5, 3, Layout::Yuv420, depth).unwrap()
}

#[test]
fn every_layout_and_depth_round_trips() {
    for (layout, depth) in Layout::ALL.into_iter().flat_map(|l| Format::DEPTHS.map(|d| (l, d))) {
        let format = Format::new(5, 3, layout, depth).unwrap();
        let expected = frames(format, 2);
        let raw: Vec<u8> = expected.iter().flat_map(Frame::to_bytes).collect();
        assert_eq!(read_all(&y4m(format, 2), None).unwrap(), expected);
        assert_eq!(read_all(&raw, Some(format)).unwrap(), expected);
    }
}

#[test]
fn siting_extension_and_frame_tags_change_nothing() {
    let expected = frames(small(8), 1);
    for tags in ["", " C420jpeg", " C420mpeg2 XYSCSS=420MPEG2", " C420paldv XCOLORRANGE=FULL"] {
        let mut bytes = format!("YUV4MPEG2 W5 H3 F30:1{tags}\nFRAME Ip\n").into_bytes();
        bytes.extend(expected[0].to_bytes());
        assert_eq!(read_all(&bytes, None).unwrap(), expected, "{tags}");
    }
}

#[test]
fn damage_is_named() {
    let sound = y4m(small(8), 2);
    let cases: [(&[u8], Option<Format>, &str); 11] = [
        (b"", None, "empty"),
        (b"plain bytes", None, "not a Y4M file"),
        (b"YUV4MPEG2 W5 H3", None, "truncated in the Y4M header"),
        (b"YUV4MPEG2 W5\n", None, "no height"),
        (b"YUV4MPEG2 W5 H3 W3\n", None, "two different W tags"),
        (b"YUV4MPEG2 W5 H3 C411\n", None, "`C411` is not supported"),
        (b"YUV4MPEG2 W5 H3 C420p14\n", None, "14 bits"),
        (b"YUV4MPEG2 W100000 H100000\n", None, "1 to 16384"),
        (&sound[..sound.len() - 1], None, "frame 1: only 26 of its 27 bytes"),
        (&sound, Some(small(10)), "its header says"),
        (&[0xff; 54], Some(small(10)), "check the bit depth"),
    ];
    for (bytes, raw_format, expected) in cases {
        let message = read_all(bytes, raw_format).unwrap_err().to_string();
        assert!(message.starts_with("clip: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn a_pair_must_match_in_format_and_length() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, bytes: Vec<u8>| {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    };
    let (two, three) = (file("two", y4m(small(8), 2)), file("three", y4m(small(8), 3)));
    let deep = file("deep", y4m(small(10), 2));
    assert!(FilePair::open(&two, deep, None).unwrap_err().to_string().contains("do not match"));

    let uneven = FilePair::open(three, &two, None).unwrap();
    let message = uneven.play(&mut |_, _| Ok(())).unwrap_err().to_string();
    assert!(message.contains("two ends after 2 frames"), "{message}");
    assert_eq!(MemoryPair::load(&uneven.with_frame_limit(2)).unwrap().frames().len(), 2);
}
