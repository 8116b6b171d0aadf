//! Small extractors in plain Rust, with faults that are switched on by name. They share nothing
//! with the alteration mechanism. Without a fault, each gives the reference's bits.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use twinproof::{ClipPair, Feature, Frame, MemoryPair, Samples, Series, Spec, Values};
use twinproof_kernels::{Cpu, Level};

type Picture<T> = Vec<Vec<T>>;

#[derive(Clone, Copy)]
struct Faults<'a>(&'a str);

impl Faults<'_> {
    fn has(self, name: &str) -> bool {
        self.0.split(' ').any(|fault| fault == name)
    }

    fn pick<T>(self, name: &str, faulty: T, sound: T) -> T {
        if self.has(name) { faulty } else { sound }
    }

    /// The index that stands in for `position`.
    fn reflect(self, position: isize, length: usize) -> usize {
        let last = length as isize - 1;
        (match position {
            _ if self.has("clamps") => position.clamp(0, last),
            ..0 => -position - isize::from(self.has("repeats-near-edge")),
            _ if position > last => 2 * last - position + isize::from(self.has("repeats-far-edge")),
            _ => position,
        }) as usize
    }
}

/// The values of a copy of `spec` with the blank-separated `faults`.
pub fn run(spec: &Spec, clips: &MemoryPair, faults: &str) -> Values {
    if let Some(other) = faults.strip_prefix("runs ") {
        return under_keys_of(spec, &other.parse().unwrap(), clips);
    }
    let (faults, frames) = (Faults(faults), clips.frames());
    let each = |score: fn(Faults, &Frame, &Frame) -> f64| {
        frames.iter().map(|(a, b)| score(faults, a, b)).collect()
    };
    let between = |score: fn(Faults, &Frame, &Frame) -> f64| {
        let later = frames.windows(2).map(|pair| score(faults, &pair[0].0, &pair[1].0));
        [0.0].into_iter().chain(later).collect()
    };
    let (key, values) = match spec.feature() {
        Feature::Psnr => ("psnr_y", each(psnr)),
        Feature::FloatPsnr => ("float_psnr", each(float_psnr)),
        Feature::FloatMoment => ("float_moment_ref2nd", each(second_moment)),
        Feature::Motion => ("VMAF_integer_feature_motion_sad_score", between(motion)),
        Feature::MotionV2 => ("VMAF_integer_feature_motion_v2_sad_score", between(motion)),
        Feature::FloatMotion => ("motion", between(float_motion)),
        Feature::FloatSsim => ("float_ssim", each(float_ssim)),
        other => panic!("there is no copy of {other}"),
    };
    [(key, Series::PerFrame(values))].into_iter().collect()
}

/// The CPU extractor's values for `run`, as if they were those of `asked`.
fn under_keys_of(asked: &Spec, run: &Spec, clips: &MemoryPair) -> Values {
    let extractor = Cpu::new(Level::best(), 1).unwrap().extractor(run, clips.format()).unwrap();
    let values = extractor.score(clips).unwrap();
    let keys = asked.keys(clips.format()).into_iter().zip(run.keys(clips.format()));
    keys.map(|(ours, theirs)| (ours.name, values.get(&theirs.name).unwrap().clone())).collect()
}

fn luma(frame: &Frame) -> Picture<i64> {
    let (width, height) = frame.format().plane_size(0);
    let samples: Vec<i64> = match frame.samples() {
        Samples::U8(samples) => samples.iter().map(|&x| x.into()).collect(),
        Samples::U16(samples) => samples.iter().map(|&x| x.into()).collect(),
    };
    samples.chunks(width).take(height).map(<[i64]>::to_vec).collect()
}

fn scaled(frame: &Frame, offset: f32) -> Picture<f32> {
    let scale = (1 << (frame.format().depth() - 8)) as f32;
    zip(&luma(frame), &luma(frame), |x, _| x as f32 / scale + offset)
}

fn zip<T: Copy, U>(a: &Picture<T>, b: &Picture<T>, join: impl Fn(T, T) -> U) -> Picture<U> {
    let row = |(a, b): (&Vec<T>, &Vec<T>)| a.iter().zip(b).map(|(&a, &b)| join(a, b)).collect();
    a.iter().zip(b).map(row).collect()
}

/// `filter` of the five samples around each one, down the columns or along the rows.
fn pass<T: Copy>(
    faults: Faults,
    picture: &Picture<T>,
    down: bool,
    filter: impl Fn([T; 5]) -> T,
) -> Picture<T> {
    let (width, height) = (picture[0].len(), picture.len());
    let sample = |x: usize, y: usize, k: isize| match down {
        true => picture[faults.reflect(y as isize + k, height)][x],
        false => picture[y][faults.reflect(x as isize + k, width)],
    };
    let row = |y| (0..width).map(|x| filter([-2, -1, 0, 1, 2].map(|k| sample(x, y, k)))).collect();
    (0..height).map(row).collect()
}

fn area(frame: &Frame) -> f64 {
    frame.format().plane_area(0) as f64
}

/// Each `width` by `height` block in binary32, by warp trees, and the blocks in binary64.
fn by_blocks(terms: &Picture<f32>, (width, height): (usize, usize)) -> f64 {
    let mut total = 0.0;
    for top in (0..terms.len()).step_by(height) {
        for left in (0..terms[0].len()).step_by(width) {
            let term =
                |thread: usize| Some(*terms.get(top + thread / width)?.get(left + thread % width)?);
            let warp = |first: usize| {
                let mut lanes: [f32; 32] =
                    std::array::from_fn(|lane| term(first + lane).unwrap_or(0.0));
                for offset in [16, 8, 4, 2, 1] {
                    (0..offset).for_each(|lane| lanes[lane] += lanes[lane + offset]);
                }
                lanes[0]
            };
            total += f64::from((0..width * height).step_by(32).map(warp).sum::<f32>());
        }
    }
    total
}

fn psnr(faults: Faults, reference: &Frame, distorted: &Frame) -> f64 {
    let mut squares = zip(&luma(reference), &luma(distorted), |a, b| (a - b).pow(2) as u64);
    squares.truncate(squares.len() - usize::from(faults.has("skips-last-row")));
    let sum: u64 = squares.iter().flatten().sum();
    let mse = faults.pick("sum-in-32-bits", u64::from(sum as u32), sum) as f64 / area(reference);
    let ratio = f64::from(reference.format().max_sample()).powi(2) / mse;
    10.0 * faults.pick("log10f", f64::from((ratio as f32).log10()), ratio.log10())
}

fn float_psnr(faults: Faults, reference: &Frame, distorted: &Frame) -> f64 {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    let differences = zip(&scaled(reference, 0.0), &scaled(distorted, 0.0), |a, b| a - b);
    let mut squares = zip(&differences, &differences, |a, b| a * b);
    let sum = if faults.has("rows-arrive-in-any-order") {
        let first = RUNS.fetch_add(1, Relaxed) % squares.len();
        squares.rotate_left(first);
        squares.iter().flatten().sum::<f32>().into()
    } else if faults.has("blocks") {
        by_blocks(&squares, (32, 8))
    } else if faults.has("odd-blocks") {
        by_blocks(&squares, (24, 12))
    } else if faults.has("float-sum") {
        squares.iter().flatten().sum::<f32>().into()
    } else if faults.has("exact-square") {
        differences.iter().flatten().map(|&x| f64::from(x) * f64::from(x)).sum()
    } else {
        squares.iter().flatten().map(|&x| f64::from(x)).sum::<f64>()
    };
    let peak = 256.0 - 0.5f64.powi(reference.format().depth() as i32 - 8);
    let ratio = peak * peak / (sum / area(reference));
    10.0 * faults.pick("log10f", f64::from((ratio as f32).log10()), ratio.log10())
}

fn second_moment(faults: Faults, reference: &Frame, _: &Frame) -> f64 {
    let unscaled = zip(&luma(reference), &luma(reference), |x, _| x as f32);
    let samples = faults.pick("unscaled", unscaled, scaled(reference, 0.0));
    let square = |&x: &f32| faults.pick("exact-square", f64::from(x).powi(2), f64::from(x * x));
    let row = |row: &Vec<f32>| match faults.has("float-rows") {
        true => row.iter().map(|x| x * x).sum::<f32>().into(),
        false => row.iter().map(square).sum::<f64>(),
    };
    samples.iter().map(row).sum::<f64>() / area(reference)
}

fn motion(faults: Faults, earlier: &Frame, current: &Frame) -> f64 {
    let outer = faults.pick("outer-taps", 3600, 3571);
    let taps = [outer, 16004, faults.pick("centre-tap", 26368, 26386), 16004, outer];
    let dot = |five: [i64; 5]| five.iter().zip(taps).map(|(x, tap)| x * tap).sum::<i64>();
    let depth = earlier.format().depth();
    let half = faults.pick("truncates", 0, faults.pick("odd-rounding-term", 23456, 32768));
    let blur = |picture: &Picture<i64>| {
        let down = pass(faults, picture, true, |five| (dot(five) + (1 << (depth - 1))) >> depth);
        pass(faults, &down, false, |five| (dot(five) + half) >> 16)
    };
    let mut blurred = match faults.has("blurs-first") {
        true => zip(&blur(&luma(earlier)), &blur(&luma(current)), |a, b| a - b),
        false => blur(&zip(&luma(earlier), &luma(current), |a, b| a - b)),
    };
    blurred.iter_mut().filter(|_| faults.has("skips-last-column")).for_each(|row| _ = row.pop());
    blurred.iter().flatten().map(|x| x.abs()).sum::<i64>() as f64 / 256.0 / area(earlier)
}

fn float_motion(faults: Faults, earlier: &Frame, current: &Frame) -> f64 {
    let centre = faults.pick("centre-tap", 0.4026, 0.402619947);
    let taps =
        [0.054488685, 0.244201342, centre, 0.244201342, 0.054488685].map(|tap: f64| tap as f32);
    let dot = |five: [f32; 5]| {
        let add =
            |sum: f32, (x, tap): (f32, f32)| faults.pick("fma", x.mul_add(tap, sum), sum + x * tap);
        five.into_iter().zip(taps).fold(0.0, add)
    };
    let blur = |frame| pass(faults, &pass(faults, &scaled(frame, -128.0), true, dot), false, dot);
    let terms = zip(&blur(earlier), &blur(current), |a, b| (a - b).abs());
    let in_lanes = |row: &Vec<f32>| {
        let lanes: [f32; 8] = std::array::from_fn(|lane| row.iter().skip(lane).step_by(8).sum());
        lanes.iter().sum::<f32>()
    };
    let sum: f32 = if faults.has("double-sum") {
        terms.iter().flatten().map(|&x| f64::from(x)).sum::<f64>() as f32
    } else if faults.has("one-accumulator") {
        terms.iter().flatten().sum()
    } else if faults.has("eight-lanes") {
        terms.iter().map(in_lanes).sum()
    } else if faults.has("rows-in-threes") {
        terms.chunks(3).map(|rows| rows.iter().flatten().sum::<f32>()).sum()
    } else {
        terms.iter().map(|row| row.iter().sum::<f32>()).sum()
    };
    (sum / area(earlier) as f32).into()
}

fn float_ssim(faults: Faults, reference: &Frame, distorted: &Frame) -> f64 {
    let rising = [0.001028, 0.007599, 0.036001, 0.109361, 0.213006, 0.266012f32];
    let dot = |sample: &dyn Fn(usize) -> f32| {
        let products = (0..11).map(|k| rising[k.min(10 - k)] * sample(k));
        if faults.has("float-windows") {
            products.sum()
        } else {
            products.map(f64::from).sum::<f64>() as f32
        }
    };
    let window = |picture: Picture<f32>| -> Vec<f32> {
        let row = |row: &Vec<f32>| row.windows(11).map(|w| dot(&|k| w[k])).collect();
        let across: Picture<f32> = picture.iter().map(row).collect();
        across
            .windows(11)
            .flat_map(|rows| (0..rows[0].len()).map(|x| dot(&|k| rows[k][x])))
            .collect()
    };
    let (a, b) = (scaled(reference, 0.0), scaled(distorted, 0.0));
    let [xx, yy, xy] = [(&a, &a), (&b, &b), (&a, &b)].map(|(a, b)| window(zip(a, b, |a, b| a * b)));
    let (x, y) = (window(a), window(b));
    let [c1, c2] = [0.01f32, 0.03].map(|share| (share * 255.0) * (share * 255.0));
    let c2 = faults.pick("other-stabiliser", 58.0, c2);
    let central = |a: f32, b: f32, raw: f32| faults.pick("fma", (-a).mul_add(b, raw), raw - a * b);
    let ssim = |at: usize| {
        let (x, y) = (x[at], y[at]);
        let (vx, vy) = (central(x, x, xx[at]).max(0.0), central(y, y, yy[at]).max(0.0));
        let deviations = (vx * vy).sqrt();
        let light =
            (2.0 * f64::from(x) * f64::from(y) + f64::from(c1)) / f64::from(x * x + y * y + c1);
        let contrast = (2.0 * f64::from(deviations) + f64::from(c2)) / f64::from(vx + vy + c2);
        let structure = (central(x, y, xy[at]) + c2 / 2.0) / (deviations + c2 / 2.0);
        light * contrast * f64::from(structure) * faults.pick("weighs-by-light", light, 1.0)
    };
    f64::from(((0..x.len()).map(ssim).sum::<f64>() / x.len() as f64) as f32)
}
