//! The device's arithmetic and the prelude's functions against Rust's.

use twinproof_kernels::Gpu;
use twinproof_kernels::gpu::toolkit::{Context, File, Kernel, Source};

use crate::compare::is_same;
use crate::devices::devices;

pub const PRELUDE: Source = Source {
    name: "prelude",
    files: &[File { path: "prelude.h", text: include_str!("prelude.h") }],
    switches: &[],
    binary64: true,
};

const COUNT: usize = 1 << 16;

pub fn load(gpu: &Gpu, kernel: &str) -> (Context, Kernel) {
    let context = gpu.context(&[&PRELUDE], 8).unwrap();
    let kernel = context.load(&PRELUDE, &[]).unwrap().kernel(kernel).unwrap();
    (context, kernel)
}

fn random_bits() -> impl Iterator<Item = u64> {
    let xorshift = |&x: &u64| {
        let x = x ^ (x << 13);
        let x = x ^ (x >> 7);
        Some(x ^ (x << 17))
    };
    std::iter::successors(Some(0x9e3779b97f4a7c15), xorshift)
}

macro_rules! is_ieee {
    ($test:ident, $float:ident, $kernel:literal) => {
        /// On any bits, subnormal numbers among them, and on moderate numbers.
        #[test]
        fn $test() {
            let number = |(index, bits): (usize, u64)| match index / 3 % 3 {
                0 => $float::from_bits(bits as _),
                1 => bits as i64 as $float / (1u64 << 60) as $float,
                _ => bits as i8 as $float / 4.0,
            };
            let inputs: Vec<_> = random_bits().take(3 * COUNT).enumerate().map(number).collect();
            for gpu in devices() {
                let (context, kernel) = load(gpu, $kernel);
                let outputs = context.zeros::<$float>(12 * COUNT).unwrap();
                kernel.launch([COUNT], &[&context.table(&inputs).unwrap(), &outputs]).unwrap();
                let outputs = outputs.read().unwrap();
                for (&[a, b, c], found) in inputs.as_chunks().0.iter().zip(outputs.chunks(12)) {
                    let expected = [
                        a * b + c,
                        a.mul_add(b, c),
                        a / b,
                        1.0 / c,
                        a / 3.0,
                        a.abs().sqrt(),
                        b.floor(),
                        b.ceil(),
                        b.round_ties_even(),
                        (a as f64 * c as f64) as f32 as $float,
                        c.to_bits() as i64 as $float,
                        $float::from_bits(a.to_bits() ^ 1),
                    ];
                    let same =
                        found.iter().zip(expected).all(|(&x, y)| is_same(x as f64, y as f64));
                    assert!(same, "{gpu:?}, from {:?}:\n{found:?} is not\n{expected:?}", [a, b, c]);
                }
            }
        }
    };
}
is_ieee!(binary32_arithmetic_is_ieee, f32, "binary32");
is_ieee!(binary64_arithmetic_is_ieee, f64, "binary64");

#[test]
fn each_library_name_is_its_function() {
    // OpenCL allows `pow` 16 ulps, which is the most that any of the APIs allows any of these.
    const ULPS: f64 = 16.0;
    let x = 0.75f64;
    let logarithms = [x.ln(), x.log2(), x.log10()];
    let others = [x.exp(), x.exp2(), x.cbrt(), x.sin(), x.cos(), x.powf(x), x.atan2(2.0)];
    for gpu in devices() {
        let (context, kernel) = load(gpu, "library");
        let (narrow, wide) = (context.zeros::<f32>(10).unwrap(), context.zeros::<f64>(10).unwrap());
        kernel.launch([1], &[&(x as f32), &narrow, &wide]).unwrap();
        let found = narrow.read().unwrap().into_iter().zip(wide.read().unwrap());
        for ((narrow, wide), expected) in found.zip(logarithms.into_iter().chain(others)) {
            let error = |found: f64| (found / expected - 1.0).abs();
            assert!(error(narrow.into()) <= ULPS * f64::from(f32::EPSILON), "{gpu:?}: {expected}");
            assert!(error(wide) <= ULPS * f64::EPSILON, "{gpu:?}: {expected}");
        }
    }
}

#[test]
fn atomics_and_block_sums_count_every_thread() {
    let values: Vec<u64> = random_bits().take(COUNT).map(|bits| bits >> (bits % 64)).collect();
    let (mut totals, mut counts) = ([0u64; 3], vec![0u32; 256]);
    for &value in &values {
        let low = value as u32;
        let quotients = value / u64::from(low % 1000 + 1);
        let terms = [
            value,
            quotients.wrapping_add((low / (low % 77 + 1)).into()),
            ((low as f32 * 3.0) as i64 + (f64::from(low) * -1.5) as i64) as u64,
        ];
        totals = std::array::from_fn(|i| totals[i].wrapping_add(terms[i]));
        counts[value.leading_zeros() as usize] += 1;
        counts[65 + low.leading_zeros() as usize] += 1;
    }
    let lows = || values.iter().map(|&value| value as u32);
    for gpu in devices() {
        let (context, kernel) = load(gpu, "integers");
        let found = (context.zeros::<u64>(3).unwrap(), context.zeros::<u32>(256).unwrap());
        let (values, extremes) =
            (context.table(&values).unwrap(), context.table(&[u32::MAX, 0]).unwrap());
        kernel.launch([COUNT], &[&values, &found.0, &extremes, &found.1]).unwrap();
        assert_eq!(found.0.read().unwrap(), totals, "{gpu:?}");
        assert_eq!(found.1.read().unwrap(), counts, "{gpu:?}");
        assert_eq!(extremes.read().unwrap(), [lows().min().unwrap(), lows().max().unwrap()]);
    }
}
