// The prelude for HIP. cuda_like.h follows it, with what CUDA spells the same way.

#ifndef __HIPCC_RTC__
#include <hip/hip_runtime.h>
#endif

#define MEMBER __device__ inline __attribute__((always_inline))

// `value` as held by the lane whose number differs by `mask`.
static MEMBER u64 from_other_lane(u64 value, i32 mask) { return __shfl_xor(value, mask); }

// AMD's root instructions are approximate, so a root is a call to the library, which refines it.
#define ROOT(c_name, x) LIBRARY(c_name)(x)
