//! The values that a kernel can be given.

use bytemuck::{Pod, bytes_of};
use twinproof::{Error, Result};

use super::Buffer;

/// A type that buffers can hold: a number, or a `#[repr(C)]` mirror of a kernel's structure.
pub trait Element: Pod + Send + Sync {
    /// The type's name in kernel sources.
    const NAME: &'static str;
}

/// An argument's type, as a kernel spells it, and its bytes.
pub struct Encoded {
    pub(super) type_name: &'static str,
    pub(super) is_pointer: bool,
    pub(super) bytes: Vec<u8>,
}

impl Encoded {
    fn value<T: Element>(value: &T) -> Self {
        Self { type_name: T::NAME, is_pointer: false, bytes: bytes_of(value).to_vec() }
    }

    fn pointer<T: Element>(buffer: Option<&Buffer<T>>) -> Self {
        let address = buffer.map_or(0, |buffer| buffer.address().0 as u64);
        Self { type_name: T::NAME, is_pointer: true, bytes: bytes_of(&address).to_vec() }
    }
}

/// A number, a buffer, an optional buffer (null if absent), or a structure [`ByValue`]. A `usize`
/// is passed as an `i32`.
pub trait Argument {
    /// The argument as the device takes it.
    fn encode(&self) -> Result<Encoded>;
}

/// Passes a structure, which must hold no pointers, as an argument.
pub struct ByValue<T>(pub T);

macro_rules! numbers {
    ($($number:ident)*) => {
        /// The number types, which kernels and Rust name alike.
        pub(super) const NUMBERS: &[&str] = &[$(stringify!($number)),*];
        $(
            impl Element for $number {
                const NAME: &'static str = stringify!($number);
            }

            impl Argument for $number {
                fn encode(&self) -> Result<Encoded> {
                    Ok(Encoded::value(self))
                }
            }
        )*
    };
}
numbers!(i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);

impl Argument for usize {
    fn encode(&self) -> Result<Encoded> {
        let too_large = |_| Error::Failed(format!("{self} is too large for a kernel's i32"));
        i32::try_from(*self).map_err(too_large)?.encode()
    }
}

impl<T: Element> Argument for ByValue<T> {
    fn encode(&self) -> Result<Encoded> {
        Ok(Encoded::value(&self.0))
    }
}

impl<T: Element> Argument for Buffer<T> {
    fn encode(&self) -> Result<Encoded> {
        Ok(Encoded::pointer(Some(self)))
    }
}

impl<T: Element> Argument for Option<Buffer<T>> {
    fn encode(&self) -> Result<Encoded> {
        Ok(Encoded::pointer(self.as_ref()))
    }
}
