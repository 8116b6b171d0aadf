//! The tiled, lagging blur against the plain recurrence, through the trace.

use twinproof::trace::{TermValue, Trace};
use twinproof::{Feature, Format, Frame, Layout, Spec};

use crate::cpu::{Cpu, Level};
use crate::host::ssimulacra2::gaussian::{Gaussian, RADIUS};

fn blur_line(line: &[f32]) -> Vec<f32> {
    let Gaussian { gain, feedback } = Gaussian::derive();
    let at = |index: Option<usize>| index.and_then(|index| line.get(index)).map_or(0.0, |&x| x);
    let (mut last, mut before_last) = ([0.0; 3], [0.0; 3]);
    let step = |n: usize| {
        let ends = at(n.checked_sub(2 * RADIUS)) + at(Some(n));
        let next = [0, 1, 2].map(|k| gain[k] * ends - feedback[k] * last[k] - before_last[k]);
        (last, before_last) = (next, last);
        next[0] + next[1] + next[2]
    };
    let lagging: Vec<f32> = (0..line.len() + RADIUS - 1).map(step).collect();
    lagging[RADIUS - 1..].to_vec()
}

/// Blurs each row, and makes it a column.
fn blur_and_turn(plane: &[f32], width: usize) -> Vec<f32> {
    let rows: Vec<_> = plane.chunks(width).map(blur_line).collect();
    (0..width).flat_map(|x| rows.iter().map(move |row| row[x])).collect()
}

fn plane<'a>(trace: &'a Trace, name: &str) -> &'a [f64] {
    let Some(TermValue::Reals(grid)) = trace.get(name) else { panic!("no plane is called {name}") };
    &grid.values
}

#[test]
fn sweeps_blur_and_sum_the_picture_alone_at_every_tile_residue() {
    let levels = Level::ALL.iter().filter(|level| level.is_present());
    for (&level, width) in levels.flat_map(|level| (8..=16).map(move |width| (level, width))) {
        let height = 35 - width;
        let format = Format::new(width, height, Layout::Yuv420, 8).unwrap();
        let [reference, distorted] = [37, 91].map(|step| {
            let bytes: Vec<_> = (0..format.bytes()).map(|i| (i * i * step / 7) as u8).collect();
            Frame::from_bytes(format, &bytes).unwrap()
        });
        let cpu = Cpu::new(level, 1).unwrap();
        let mut extractor = cpu.extractor(&Spec::new(Feature::Ssimulacra2), format).unwrap();
        let trace = extractor.push_traced(&reference, &distorted).unwrap();

        let [a, b] = ["xyb_ref_y_scale0", "xyb_dis_y_scale0"].map(|name| plane(&trace, name));
        let product: Vec<_> = a.iter().zip(b).map(|(&a, &b)| a as f32 * b as f32).collect();
        let blurred = blur_and_turn(&blur_and_turn(&product, width), height);
        let blurred: Vec<f64> = blurred.into_iter().map(f64::from).collect();
        assert_eq!(plane(&trace, "ref_dis_y_scale0"), blurred, "{format} at {level}");
        let sum = TermValue::Real(plane(&trace, "ssim_y_scale0").iter().sum());
        assert_eq!(trace.get("ssim_sum_y_scale0"), Some(&sum), "{format} at {level}");
    }
}
