// The names of the number types, which are Rust's. This file comes before the prelude.

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

// Lets a macro write an array type before the name that it declares.
template <typename T> using Declared = T;

// The device's math library, by C name. The prelude turns each into `device_NAME`, for f32 and
// f64. Their results differ between devices, so the audit lists every call.
#define FOR_UNARY_MATH(X) X(log) X(log2) X(log10) X(exp) X(exp2) X(cbrt) X(sin) X(cos)
#define FOR_BINARY_MATH(X) X(pow) X(atan2)
