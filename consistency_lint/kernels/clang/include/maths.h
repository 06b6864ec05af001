// Functions of floats with no maths library, built from the instructions that every card has. Part of machine.h.
// fabs, floor, ceil, trunc, rint, round, fmin, fmax, fma and copysign need nothing: use `__builtin_floorf` and so on.
#pragma once

#define __LINT_PI 3.14159265358979323846f
#define __LINT_LN2 0.69314718055994530942f
#define __LINT_LOG2E 1.44269504088896340736f
#define __LINT_NAN __builtin_nanf("")
#define __LINT_INFINITY __builtin_inff()

#define __LINT_INSTRUCTION(NAME, INSTRUCTION)                       \
    __LINT_INLINE float NAME(float x) {                             \
        float result;                                               \
        __asm__(INSTRUCTION ".f32 %0, %1;" : "=f"(result) : "f"(x)); \
        return result;                                              \
    }
__LINT_INSTRUCTION(__lint_sqrt, "sqrt.rn")
__LINT_INSTRUCTION(__lint_rsqrt, "rsqrt.approx")
__LINT_INSTRUCTION(__lint_exp2, "ex2.approx")
__LINT_INSTRUCTION(__lint_log2, "lg2.approx")
__LINT_INSTRUCTION(__lint_sin, "sin.approx")
__LINT_INSTRUCTION(__lint_cos, "cos.approx")
__LINT_INSTRUCTION(__lint_tanh, "tanh.approx")

// 2 to the power of x times a constant in two parts, with what the product lost in rounding put back.
__LINT_INLINE float __lint_exp2_of_product(float x, float high, float low) {
    float product = x * high, power = __lint_exp2(product);
    float lost = __builtin_fmaf(x, low, __builtin_fmaf(x, high, -product));
    return __builtin_isfinite(product) && __builtin_isfinite(power) ? __builtin_fmaf(power, lost * __LINT_LN2, power) : power;
}
__LINT_INLINE float __lint_exp(float x) { return __lint_exp2_of_product(x, 0x1.715476p+0f, 0x1.4ae0c0p-26f); }
__LINT_INLINE float __lint_exp10(float x) { return __lint_exp2_of_product(x, 0x1.a934f0p+1f, 0x1.2f346ep-24f); }
__LINT_INLINE float __lint_log(float x) { return __lint_log2(x) * __LINT_LN2; }
__LINT_INLINE float __lint_log10(float x) { return __lint_log2(x) * 0.30102999566398119521f; }
__LINT_INLINE float __lint_tan(float x) { return __lint_sin(x) / __lint_cos(x); }

// In these two, the ratio cancels the error of the rounded value.
__LINT_INLINE float __lint_log1p(float x) {
    float sum = 1.0f + x;
    return sum == 1.0f || sum == __LINT_INFINITY ? x : __lint_log(sum) * (x / (sum - 1.0f));
}
__LINT_INLINE float __lint_expm1(float x) {
    float power = __lint_exp(x);
    return power == 1.0f ? x : __builtin_fabsf(x) < 1.0f ? (power - 1.0f) * (x / __lint_log(power)) : power - 1.0f;
}
__LINT_INLINE float __lint_sinh(float x) { return 0.5f * (__lint_expm1(x) - __lint_expm1(-x)); }
__LINT_INLINE float __lint_cosh(float x) { return 0.5f * (__lint_exp(x) + __lint_exp(-x)); }

// Exact for a power of two to a whole power, which is how scales are decoded.
__LINT_INLINE float __lint_pow(float x, float y) {
    if (x == 1.0f || y == 0.0f || (x == -1.0f && __builtin_isinf(y))) return 1.0f;
    float size = __lint_exp2_of_product(y, __lint_log2(__builtin_fabsf(x)), 0.0f);
    if (y != __builtin_truncf(y)) return x < 0.0f && __builtin_isfinite(x) ? __LINT_NAN : size;
    return y * 0.5f == __builtin_truncf(y * 0.5f) ? size : __builtin_copysignf(size, x);
}

// A double holds every such product, so it is rounded once.
__LINT_INLINE float __lint_ldexp(float x, int exponent) {
    long bounded = exponent < -400 ? -400 : exponent > 400 ? 400 : exponent;
    return (float)((double)x * __builtin_bit_cast(double, (bounded + 1023) << 52));
}

// The exponent that `frexp` gives; the fraction is `__lint_ldexp(x, -exponent)`.
__LINT_INLINE int __lint_exponent(float x) {
    if (x == 0.0f || !__builtin_isfinite(x)) return 0;
    return (int)(__builtin_bit_cast(unsigned long, (double)x) >> 52 & 0x7ff) - 1022;
}

// Each step takes off a multiple that a double holds exactly.
__LINT_INLINE float __lint_fmod(float x, float y) {
    if (y == 0.0f || !__builtin_isfinite(x) || y != y) return __LINT_NAN;
    float rest = __builtin_fabsf(x), divisor = __builtin_fabsf(y);
    while (rest >= divisor) {
        int gap = __lint_exponent(rest) - __lint_exponent(divisor);
        double step = __lint_ldexp(divisor, gap > 24 ? gap - 24 : 0);
        rest = (float)((double)rest - __builtin_trunc((double)rest / step) * step);
    }
    return __builtin_copysignf(rest, x);
}

// Its series has no alternating signs, so nothing cancels. From 4 on, the nearest float is 1.
__LINT_INLINE float __lint_erf(float x) {
    if (__builtin_fabsf(x) >= 4.0f) return __builtin_copysignf(1.0f, x);
    float term = x, sum = x;
    for (int n = 1; n < 56; n++) {
        term *= 2.0f * x * x / (float)(2 * n + 1);
        sum += term;
    }
    return 1.12837916709551257390f * __lint_exp(-x * x) * sum;
}

// Newton's method on the angle, from a guess within 0.1 of it.
__LINT_INLINE float __lint_atan(float x) {
    float size = __builtin_fabsf(x), ratio = size > 1.0f ? 1.0f / size : size, angle = ratio * (__LINT_PI / 4.0f);
    for (int step = 0; step < 2; step++) {
        float sine = __lint_sin(angle), cosine = __lint_cos(angle);
        angle += (ratio * cosine - sine) / (cosine + ratio * sine);
    }
    return __builtin_copysignf(size > 1.0f ? __LINT_PI / 2.0f - angle : angle, x);
}
__LINT_INLINE float __lint_atan2(float y, float x) {
    float ratio = y == 0.0f && x == 0.0f ? 0.0f : __builtin_isinf(y) && __builtin_isinf(x) ? 1.0f : __builtin_fabsf(y / x);
    return __builtin_copysignf(__builtin_signbit(x) ? __LINT_PI - __lint_atan(ratio) : __lint_atan(ratio), y);
}
__LINT_INLINE float __lint_asin(float x) { return __lint_atan2(x, __lint_sqrt((1.0f - x) * (1.0f + x))); }
__LINT_INLINE float __lint_acos(float x) { return __lint_atan2(__lint_sqrt((1.0f - x) * (1.0f + x)), x); }
