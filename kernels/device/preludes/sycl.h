// The prelude for SYCL. Kernels are free functions, compiled for the device alone to SPIR-V, which
// runtime/sycl.cpp loads. They call the SPIR-V built-ins that SYCL's classes wrap, because parsing
// <sycl/sycl.hpp> takes many times as long as compiling a twin.

#define EXTERNAL __attribute__((sycl_device))
#define MEMBER inline __attribute__((always_inline))
#define DEVICE [[maybe_unused]] static MEMBER
#define TABLE static constexpr
#define KERNEL(name, threads, across, down)                                                        \
    extern "C" EXTERNAL                                                                            \
        [[__sycl_detail__::add_ir_attributes_function("sycl-nd-range-kernel", 3)]] void name

extern "C" EXTERNAL __attribute__((opencl_local)) u8*
__sycl_allocateLocalMemory(__SIZE_TYPE__ bytes, __SIZE_TYPE__ alignment);

// Each instance becomes one variable in local memory, so declarations of one type need numbers.
template <i32 NUMBER, typename T> DEVICE T& allocate_shared() {
    return *(T*)(u8*)__sycl_allocateLocalMemory(sizeof(T), alignof(T));
}
#define SHARED(name, ...) auto& name = allocate_shared<__COUNTER__, __VA_ARGS__>()

using Indices = __SIZE_TYPE__ __attribute__((ext_vector_type(3)));
extern "C" const Indices __spirv_BuiltInLocalInvocationId;
extern "C" const Indices __spirv_BuiltInWorkgroupId;

DEVICE i32 thread_index() { return (i32)__spirv_BuiltInLocalInvocationId.x; }
DEVICE i32 block_x() { return (i32)__spirv_BuiltInWorkgroupId.x; }
DEVICE i32 block_y() { return (i32)__spirv_BuiltInWorkgroupId.y; }
DEVICE i32 block_z() { return (i32)__spirv_BuiltInWorkgroupId.z; }

namespace spirv {
constexpr i32 DEVICE_SCOPE = 1, WORKGROUP_SCOPE = 2, REDUCE = 0, RELAXED = 0;
// Sequentially consistent, over local and global memory.
constexpr i32 FULL_FENCE = 0x10 | 0x100 | 0x200;
} // namespace spirv

DEVICE void barrier() {
    __spirv_ControlBarrier(spirv::WORKGROUP_SCOPE, spirv::WORKGROUP_SCOPE, spirv::FULL_FENCE);
}

DEVICE u64 block_sum(u64 value) {
    barrier();
    return __spirv_GroupIAdd(spirv::WORKGROUP_SCOPE, spirv::REDUCE, (unsigned long)value);
}

#define ATOMIC(name, operation, Type, Native)                                                      \
    DEVICE Type name(Type* target, Type value) {                                                   \
        return operation((Native*)target, spirv::DEVICE_SCOPE, spirv::RELAXED, (Native)value);     \
    }
ATOMIC(atomic_add, __spirv_AtomicIAdd, u32, u32)
ATOMIC(atomic_add, __spirv_AtomicIAdd, u64, unsigned long)
ATOMIC(atomic_min, __spirv_AtomicUMin, u32, u32)
ATOMIC(atomic_max, __spirv_AtomicUMax, u32, u32)

DEVICE i32 leading_zeros(u32 value) { return (i32)__spirv_ocl_clz(value); }
DEVICE i32 leading_zeros(u64 value) { return (i32)__spirv_ocl_clz((unsigned long)value); }

DEVICE u32 to_bits(f32 value) { return __builtin_bit_cast(u32, value); }
DEVICE u64 to_bits(f64 value) { return __builtin_bit_cast(u64, value); }
DEVICE f32 from_bits(u32 bits) { return __builtin_bit_cast(f32, bits); }
DEVICE f64 from_bits(u64 bits) { return __builtin_bit_cast(f64, bits); }

#define UNARY(name, c_name)                                                                        \
    DEVICE f32 name(f32 x) { return __spirv_ocl_##c_name(x); }                                     \
    DEVICE f64 name(f64 x) { return __spirv_ocl_##c_name(x); }
UNARY(magnitude, fabs)
UNARY(round_down, floor)
UNARY(round_up, ceil)
UNARY(round_even, rint)
UNARY(square_root, sqrt)

DEVICE f32 fused_multiply_add(f32 a, f32 b, f32 c) { return __spirv_ocl_fma(a, b, c); }
DEVICE f64 fused_multiply_add(f64 a, f64 b, f64 c) { return __spirv_ocl_fma(a, b, c); }

#define UNARY_MATH(name) UNARY(device_##name, name)
#define BINARY_MATH(name)                                                                          \
    DEVICE f32 device_##name(f32 x, f32 y) { return __spirv_ocl_##name(x, y); }                    \
    DEVICE f64 device_##name(f64 x, f64 y) { return __spirv_ocl_##name(x, y); }
FOR_UNARY_MATH(UNARY_MATH)
FOR_BINARY_MATH(BINARY_MATH)
