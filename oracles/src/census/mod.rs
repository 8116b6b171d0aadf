//! Measures math libraries against the true values. `docs/libm.md` describes the method.
//!
//! An error is |result − true value|, in ulp of the true value's binade.

mod exhaust;
mod expansion;
mod reference;
mod search;
mod tally;
mod truth;

use twinproof::Result;

use crate::Library;
pub use crate::number::Function;
use crate::number::Precision;
pub use exhaust::exhaust;
pub use search::{Region, Search};
pub use tally::{Tally, Worst};

/// Gives a function's value at each first argument. The second slice holds the second arguments,
/// or is empty.
pub type Batch<P> = Box<dyn Fn(&[P], &[P]) -> Result<Vec<P>> + Sync>;

/// One library's form of a function, for the format `P`.
pub enum Routine<P> {
    /// As a definition calls it.
    Linked(Library),
    /// A C function of one argument.
    Unary(extern "C" fn(P) -> P),
    /// A C function of two.
    Binary(extern "C" fn(P, P) -> P),
    /// One that takes many arguments at once.
    Batch(Batch<P>),
}

/// Replaces `results` with the routine's values. `y` is empty for a function of one argument.
fn call<P: Precision>(
    routine: &Routine<P>,
    function: Function,
    [x, y]: [&[P]; 2],
    results: &mut Vec<P>,
) -> Result<()> {
    results.clear();
    let pairs = x.iter().zip(if y.is_empty() { x } else { y });
    match routine {
        Routine::Linked(library) => {
            results.extend(pairs.map(|(&x, &y)| function.call(*library, x, y)));
        }
        Routine::Unary(call) => results.extend(x.iter().map(|&x| call(x))),
        Routine::Binary(call) => results.extend(pairs.map(|(&x, &y)| call(x, y))),
        Routine::Batch(call) => *results = call(x, y)?,
    }
    assert_eq!(results.len(), x.len(), "a routine gives a result for each argument");
    Ok(())
}
