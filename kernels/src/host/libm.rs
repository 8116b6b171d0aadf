//! Calls to the host's math library, under their C names.
//!
//! The arguments are opaque, because the optimiser would otherwise fold a call or rewrite it
//! (`pow(x, 0.5)` as a root), which changes the last bit of some results.

use std::hint::black_box;

macro_rules! opaque {
    ($($name:ident = $float:ident::$method:ident($($argument:ident),+);)*) => {$(
        #[inline]
        pub fn $name($($argument: $float),+) -> $float {
            $float::$method($(black_box($argument)),+)
        }
    )*};
}

opaque! {
    atan2 = f64::atan2(y, x);
    cos = f64::cos(x);
    exp = f64::exp(x);
    log10 = f64::log10(x);
    log2 = f64::log2(x);
    pow = f64::powf(x, y);
    sin = f64::sin(x);
    log2f = f32::log2(x);
    powf = f32::powf(x, y);
}
