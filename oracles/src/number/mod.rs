//! The number systems that a definition runs in. `docs/bounds.md` derives their error rules.

mod altered;
mod arithmetic;
mod ball;
mod condition;
mod function;
mod hardware;
mod precision;
mod real;
mod recurrence;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod softfloat;
mod tagged;
mod tier;
mod vectorized;

pub use altered::{Altered, Mode, Number, Tape, on_own_thread, two_sum};
pub use arithmetic::{Arithmetic, Point, SiteSet, Spread, System, Total};
pub(crate) use ball::pointwise;
pub use ball::{Balls, SLACK, each_position};
pub use condition::{Arms, Condition};
pub use function::Function;
pub use hardware::Hardware;
pub use precision::Precision;
pub use real::{F32, F64, Real};
pub use recurrence::{Cosine, Recurrence, SPAN};
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub use softfloat::SoftFloat;
pub use tier::{DoubleDouble, Mpfr};
