//! Binary64 values in JSON, with every bit. A finite one is a number; the others are the strings
//! `inf`, `-inf`, `nan` and, for a NaN with another sign or payload, `nan:` and 16 hex digits.
//! A binary format, such as a ledger's, takes the bits as they are.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const PLAIN_NAN: u64 = 0x7ff8 << 48;

#[derive(Debug, Clone, Copy)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            value if !to.is_human_readable() => to.serialize_f64(value),
            value if value.is_finite() => to.serialize_f64(value),
            value if value.is_infinite() => to.collect_str(&value),
            value if value.to_bits() == PLAIN_NAN => to.serialize_str("nan"),
            value => to.collect_str(&format_args!("nan:{:016x}", value.to_bits())),
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if !from.is_human_readable() {
            return f64::deserialize(from).map(Self);
        }
        let stored = serde_json::Value::deserialize(from)?;
        let value = match stored.as_str() {
            None => stored.as_f64(),
            Some("inf") => Some(f64::INFINITY),
            Some("-inf") => Some(f64::NEG_INFINITY),
            Some("nan") => Some(f64::from_bits(PLAIN_NAN)),
            Some(other) => other
                .strip_prefix("nan:")
                .and_then(|digits| u64::from_str_radix(digits, 16).ok())
                .map(f64::from_bits),
        };
        value.map(Self).ok_or_else(|| D::Error::custom(format!("{stored} is not a number")))
    }
}

pub fn serialize<S: Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
    Number(*value).serialize(to)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    Number::deserialize(from).map(|number| number.0)
}

/// The same for a value that may be absent, which is `null`.
pub mod optional {
    use super::*;

    pub fn serialize<S: Serializer>(value: &Option<f64>, to: S) -> Result<S::Ok, S::Error> {
        value.map(Number).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<f64>, D::Error> {
        Ok(Option::<Number>::deserialize(from)?.map(|number| number.0))
    }
}

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn every_bit_is_kept() {
        let (infinity, payload) = (f64::INFINITY, f64::from_bits(0x7ff8_0000_0000_0abc));
        for value in [0.1 + 0.2, -0.0, 5e-324, f64::MAX, infinity, -infinity, -f64::NAN, payload] {
            let stored = serde_json::to_string(&Number(value)).unwrap();
            let Number(read) = serde_json::from_str(&stored).unwrap();
            assert_eq!(read.to_bits(), value.to_bits(), "{stored}");
            let paged = postcard::to_stdvec(&Number(value)).unwrap();
            let Number(read) = postcard::from_bytes(&paged).unwrap();
            assert_eq!(read.to_bits(), value.to_bits());
        }
    }
}
