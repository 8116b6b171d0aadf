//! Times the ordered sum of a 4K plane of terms on each GPU API that has a device:
//! `cargo bench --bench ordered_sum`

use std::ops::Add;
use std::time::Instant;

use twinproof::{Error, Result};
use twinproof_kernels::gpu::toolkit::{Adds, Context, Element, OrderedSum, SUMS};
use twinproof_kernels::{Api, Gpu};

const TERMS: usize = 3840 * 2160;
/// How long a sum lingers near zero is luck, so one sequence says little.
const SEQUENCES: u64 = 15;
const REPEATS: usize = 5;

fn main() -> Result<()> {
    for &api in Api::ALL {
        let context = match Gpu::open(api) {
            Ok(gpu) => gpu.context(SUMS, 8)?,
            Err(why) => {
                println!("{api}: skipped: {why}");
                continue;
            }
        };
        println!("{api}: ms for {TERMS} terms, the median and the worst of {SEQUENCES} sequences");
        for (name, mean) in [("one sign", 0.5), ("zero mean", 0.0)] {
            report::<f32, f32>(&context, name, |unit| (unit + mean) as f32)?;
            report::<f32, f64>(&context, name, |unit| (unit + mean) as f32)?;
            // The factor fills the low bits, without which binary64 would seldom round.
            report::<f64, f64>(&context, name, |unit| (unit + mean) * 0.7)?;
        }
    }
    Ok(())
}

/// `term` takes numbers that are uniform within a half of zero.
fn report<Term, Sum>(context: &Context, name: &str, term: impl Fn(f64) -> Term) -> Result<()>
where
    Term: Element,
    Sum: Adds<Term> + From<Term> + Add<Output = Sum> + Default + PartialEq,
{
    let (sum, total) = (OrderedSum::<Term, Sum>::new(context, TERMS, 1)?, context.zeros(1)?);
    let time = |mut state: u64| {
        let terms = std::iter::repeat_with(|| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            term((state >> 11) as f64 / (1u64 << 53) as f64 - 0.5)
        });
        let terms: Vec<Term> = terms.take(TERMS).collect();
        let expected = terms.iter().fold(Sum::default(), |sum, &term| sum + term.into());
        let terms = context.table(&terms)?;
        (0..REPEATS).try_fold(f64::INFINITY, |best, _| {
            let start = Instant::now();
            sum.run(&terms, &total)?;
            match total.read()? == [expected] {
                true => Ok(best.min(start.elapsed().as_secs_f64() * 1e3)),
                false => Err(Error::Failed(format!("a {name} sum is not the loop's"))),
            }
        })
    };
    let mut times = (0..SEQUENCES).map(time).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
    println!("{name:>10}, {} into {}: {median:8.3} {worst:8.3}", Term::NAME, Sum::NAME);
    Ok(())
}
