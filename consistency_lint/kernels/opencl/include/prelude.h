// What every source of OpenCL C sees. clang itself knows the language, and none of its types' names or functions.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#include "../../clang/include/machine.h"

#undef __NVPTX__
#undef __CUDA_ARCH__
#ifndef __LINT_DOUBLES
#undef cl_khr_fp64
#endif
#define __OPENCL_VERSION__ __OPENCL_C_VERSION__
#define __IMAGE_SUPPORT__ 1
#define NULL ((void *)0)
#define __kernel_exec(size, type) __kernel __attribute__((work_group_size_hint(size, 1, 1)))
#define kernel_exec __kernel_exec
#define qcom_reqd_sub_group_size(mode) intel_reqd_sub_group_size(__builtin_strcmp(mode, "half") ? 128 : 64)

#define __LINT_BUILTIN __LINT_INLINE __attribute__((overloadable))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long size_t, uintptr_t;
typedef long ptrdiff_t, intptr_t;

// These call a macro for each width, or for each type.
#define __LINT_WIDTHS(DEFINE, ...) \
    DEFINE(2, __VA_ARGS__) DEFINE(3, __VA_ARGS__) DEFINE(4, __VA_ARGS__) DEFINE(8, __VA_ARGS__) DEFINE(16, __VA_ARGS__)
#define __LINT_INTEGER_TYPES(DEFINE) \
    DEFINE(char) DEFINE(uchar) DEFINE(short) DEFINE(ushort) DEFINE(int) DEFINE(uint) DEFINE(long) DEFINE(ulong)
// Each overload takes time to read, so those of doubles are only for a source that speaks of them.
#ifdef __LINT_DOUBLES
#define __LINT_IF_DOUBLES(...) __VA_ARGS__
#else
#define __LINT_IF_DOUBLES(...)
#endif
#define __LINT_FLOAT_TYPES(DEFINE) DEFINE(half) DEFINE(float) __LINT_IF_DOUBLES(DEFINE(double))
#define __LINT_TYPES(DEFINE) __LINT_INTEGER_TYPES(DEFINE) __LINT_FLOAT_TYPES(DEFINE)

#define __LINT_VECTOR(N, T) typedef T T##N __attribute__((ext_vector_type(N)));
#define __LINT_VECTORS(T) __LINT_WIDTHS(__LINT_VECTOR, T)
__LINT_TYPES(__LINT_VECTORS)
#ifdef __LINT_QUALCOMM_VECTORS
__LINT_VECTOR(32, float)
__LINT_VECTOR(32, half)
#endif

// A body that works out `ELEMENT` for each `i`.
#define __LINT_BY_ELEMENT(N, R, ELEMENT)                                   \
    {                                                                      \
        R##N result;                                                       \
        _Pragma("unroll") for (int i = 0; i < N; i++) result[i] = ELEMENT; \
        return result;                                                     \
    }
// From the function of scalars, those of vectors. The result's element is `R`.
#define __LINT_OF_ONE(N, R, NAME, T) __LINT_BUILTIN R##N NAME(T##N x) __LINT_BY_ELEMENT(N, R, NAME(x[i]))
#define __LINT_OF_TWO(N, R, NAME, T, U) __LINT_BUILTIN R##N NAME(T##N x, U##N y) __LINT_BY_ELEMENT(N, R, NAME(x[i], y[i]))
#define __LINT_OF_THREE(N, NAME, T) \
    __LINT_BUILTIN T##N NAME(T##N x, T##N y, T##N z) __LINT_BY_ELEMENT(N, T, NAME(x[i], y[i], z[i]))
// The function of scalars `x`, `y` and `z`, and with it those of vectors. clang spreads a scalar that is passed for one.
#define __LINT_UNARY(R, NAME, T, RESULT) \
    __LINT_BUILTIN R NAME(T x) { return RESULT; } __LINT_WIDTHS(__LINT_OF_ONE, R, NAME, T)
#define __LINT_BINARY(R, NAME, T, U, RESULT) \
    __LINT_BUILTIN R NAME(T x, U y) { return RESULT; } __LINT_WIDTHS(__LINT_OF_TWO, R, NAME, T, U)
#define __LINT_TERNARY(NAME, T, RESULT) \
    __LINT_BUILTIN T NAME(T x, T y, T z) { return RESULT; } __LINT_WIDTHS(__LINT_OF_THREE, NAME, T)

#include "work_items.h"
#include "integers.h"
#include "floats.h"
#include "conversions.h"
#include "vectors.h"
#include "sub_groups.h"
#include "images.h"
