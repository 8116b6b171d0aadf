//! C's `%g`, which libvmaf uses to store numeric options and to spell them in keys.

const DIGITS: i32 = 6;

/// A finite `value` to six significant digits, without trailing zeros.
pub(super) fn printf_g(value: f64) -> String {
    let scientific = format!("{value:.*e}", DIGITS as usize - 1);
    let (mantissa, exponent) = scientific.split_once('e').expect("a finite value has an exponent");
    let exponent: i32 = exponent.parse().expect("Rust prints the exponent as an integer");
    if (-4..DIGITS).contains(&exponent) {
        trim_zeros(&format!("{value:.*}", (DIGITS - 1 - exponent) as usize)).to_owned()
    } else {
        format!("{}e{exponent:+03}", trim_zeros(mantissa))
    }
}

fn trim_zeros(decimal: &str) -> &str {
    if decimal.contains('.') {
        decimal.trim_end_matches('0').trim_end_matches('.')
    } else {
        decimal
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn matches_c() {
        let cases = [
            (0.0, "0"),
            (100.0, "100"),
            (0.6, "0.6"),
            (0.123456789, "0.123457"),
            (0.0001, "0.0001"),
            (0.00001234, "1.234e-05"),
            (999_999.5, "1e+06"),
            (-2.5e100, "-2.5e+100"),
        ];
        for (value, text) in cases {
            assert_eq!(super::printf_g(value), text);
        }
    }
}
