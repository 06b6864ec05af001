// What every HIP source sees, as it does under hipRTC. It is compiled as CUDA, for the device only.
#pragma once

#undef __CUDA__
#undef __CUDA_ARCH__
#undef __NVPTX__
#define __HIP__ 1
#define __HIPCC__ 1
#define __HIP_PLATFORM_AMD__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define __AMDGCN__ 1
#define __AMDGPU__ 1
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 4
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 60400000

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define amdgpu_flat_work_group_size(least, most) launch_bounds(most)
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define NULL __null

#include "../../clang/include/machine.h"

#define __LINT_MEMBER __attribute__((host, device, always_inline, nodebug))

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#include "vectors.h"

struct dim3 {
    unsigned x, y, z;
    __LINT_MEMBER constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

// Each member is read when it is named, so that a kernel shows which axes it uses.
#define __LINT_POSITION(NAME, READ)                                         \
    struct __lint_##NAME {                                                  \
        __declspec(property(get = along_x)) unsigned x;                     \
        __declspec(property(get = along_y)) unsigned y;                     \
        __declspec(property(get = along_z)) unsigned z;                     \
        __LINT_MEMBER static unsigned along_x() { return READ(0); }         \
        __LINT_MEMBER static unsigned along_y() { return READ(1); }         \
        __LINT_MEMBER static unsigned along_z() { return READ(2); }         \
        __LINT_MEMBER operator dim3() const { return dim3(x, y, z); }       \
    };                                                                      \
    static constexpr __device__ __lint_##NAME NAME{};
__LINT_POSITION(threadIdx, __lint_thread)
__LINT_POSITION(blockIdx, __lint_block)
__LINT_POSITION(blockDim, __lint_block_size)
__LINT_POSITION(gridDim, __lint_grid_size)
#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)

// `__syncthreads` is clang's own.
__LINT_INLINE int __syncthreads_count(int vote) {
    int count;
    __asm__ volatile("{ .reg .pred vote; setp.ne.u32 vote, %1, 0; bar.red.popc.u32 %0, 0, vote; }"
                     : "=r"(count) : "r"(vote) : "memory");
    return count;
}
__LINT_INLINE int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
__LINT_INLINE int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
__LINT_INLINE void __threadfence() { __lint_fence(); }
__LINT_INLINE void __threadfence_system() { __lint_fence(); }
// The lanes of a wavefront move together, so a fence is all that they need to see each other's writes.
__LINT_INLINE void __threadfence_block() { __lint_subgroup_barrier(); }

extern "C" __device__ int printf(const char *, ...);
extern "C" __host__ int printf(const char *, ...);
extern "C" __device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);
__attribute__((noreturn)) __LINT_INLINE void abort() { __builtin_trap(); }
__LINT_INLINE void __lint_assert(bool holds, const char *text) {
    if (!holds) __assertfail(text, "", 0, "", 1);
}
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) __lint_assert(bool(__VA_ARGS__), #__VA_ARGS__)
#endif
__LINT_INLINE void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
__LINT_INLINE void *memset(void *to, int value, size_t bytes) { return __builtin_memset(to, value, bytes); }

#include "functions.h"
#include "intrinsics.h"
#include "wavefronts.h"
#include "amdgcn.h"
#include "assembly.h"
