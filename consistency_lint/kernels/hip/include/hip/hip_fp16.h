#pragma once

#include "../small_floats.h"
#include "hip_runtime.h"

__LINT_SMALL_FLOAT(__half, __half2, _Float16)
__LINT_SMALL_FUNCTIONS(__half, __half2)
__LINT_SMALL_CONVERSIONS(__half, __half2, half)
typedef __half half;
typedef __half2 half2;
typedef _Float16 _Float16_2 __attribute__((ext_vector_type(2)));

__LINT_INLINE __half __float2half_rz(float a) { return __lint_truncated_halves(a, a).x; }
__LINT_INLINE float amd_mixed_dot(__half2 a, __half2 b, float addend, bool clamps) { return __lint_fdot2(a, b, addend, clamps); }
