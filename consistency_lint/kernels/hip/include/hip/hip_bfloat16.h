// The older bfloat16, whose bits are public and whose arithmetic is a float's, rounded.
#pragma once

#include "hip_runtime.h"

#define __LINT_ROUNDED_OPERATOR(OP)                                                                               \
    __LINT_MEMBER friend hip_bfloat16 operator OP(hip_bfloat16 a, hip_bfloat16 b) { return hip_bfloat16(float(a) OP float(b)); } \
    __LINT_MEMBER hip_bfloat16 &operator OP##=(hip_bfloat16 other) { return *this = *this OP other; }

struct hip_bfloat16 {
    unsigned short data;

    hip_bfloat16() = default;
    __LINT_MEMBER explicit hip_bfloat16(float value) : data(__builtin_bit_cast(unsigned short, __bf16(value))) {}
    __LINT_MEMBER static hip_bfloat16 round_to_bfloat16(float value) { return hip_bfloat16(value); }
    __LINT_MEMBER hip_bfloat16 &operator=(float value) { return *this = hip_bfloat16(value); }
    __LINT_MEMBER operator float() const { return __uint_as_float(unsigned(data) << 16); }
    __LINT_ROUNDED_OPERATOR(+)
    __LINT_ROUNDED_OPERATOR(-)
    __LINT_ROUNDED_OPERATOR(*)
    __LINT_ROUNDED_OPERATOR(/)
};
