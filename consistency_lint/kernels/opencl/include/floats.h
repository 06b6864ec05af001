// The mathematical, common and geometric functions.
#pragma once

#define INFINITY __LINT_INFINITY
#define HUGE_VALF INFINITY
#define NAN __LINT_NAN
#define FLT_MAX 0x1.fffffep127f
#define MAXFLOAT FLT_MAX
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define HALF_MAX 0x1.ffcp15h
#define HALF_MIN 0x1p-14h
#define HALF_EPSILON 0x1p-10h
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_2_PI (2 / M_PI)
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 (M_SQRT2 / 2)
#define M_E_F ((float)M_E)
#define M_LOG2E_F ((float)M_LOG2E)
#define M_LOG10E_F ((float)M_LOG10E)
#define M_LN2_F ((float)M_LN2)
#define M_LN10_F ((float)M_LN10)
#define M_PI_F ((float)M_PI)
#define M_PI_2_F ((float)M_PI_2)
#define M_PI_4_F ((float)M_PI_4)
#define M_1_PI_F ((float)M_1_PI)
#define M_2_PI_F ((float)M_2_PI)
#define M_2_SQRTPI_F ((float)M_2_SQRTPI)
#define M_SQRT2_F ((float)M_SQRT2)
#define M_SQRT1_2_F ((float)M_SQRT1_2)

// `F` ends the names of clang's own functions for the type.
#define __LINT_EXACT(T, F)                                                                        \
    __LINT_UNARY(T, fabs, T, __builtin_fabs##F(x))                                                \
    __LINT_UNARY(T, floor, T, __builtin_floor##F(x))                                              \
    __LINT_UNARY(T, ceil, T, __builtin_ceil##F(x))                                                \
    __LINT_UNARY(T, trunc, T, __builtin_trunc##F(x))                                              \
    __LINT_UNARY(T, rint, T, __builtin_rint##F(x))                                                \
    __LINT_UNARY(T, round, T, __builtin_round##F(x))                                              \
    __LINT_UNARY(T, sqrt, T, __builtin_sqrt##F(x))                                                \
    __LINT_UNARY(T, rsqrt, T, 1 / __builtin_sqrt##F(x))                                           \
    __LINT_BINARY(T, copysign, T, T, __builtin_copysign##F(x, y))                                 \
    __LINT_BINARY(T, fmin, T, T, __builtin_fmin##F(x, y))                                         \
    __LINT_BINARY(T, fmax, T, T, __builtin_fmax##F(x, y))                                         \
    __LINT_BINARY(T, min, T, T, fmin(x, y))                                                       \
    __LINT_BINARY(T, max, T, T, fmax(x, y))                                                       \
    __LINT_BINARY(T, fdim, T, T, x <= y ? 0 : x - y)                                              \
    __LINT_BINARY(T, step, T, T, y < x ? 0 : 1)                                                   \
    __LINT_UNARY(T, sign, T, x > 0 ? 1 : x < 0 ? -1 : x == x ? x : 0)                             \
    __LINT_TERNARY(fma, T, __builtin_elementwise_fma(x, y, z))                                    \
    __LINT_TERNARY(mad, T, x * y + z)                                                             \
    __LINT_TERNARY(clamp, T, fmin(fmax(x, y), z))                                                 \
    __LINT_TERNARY(mix, T, x + (y - x) * z)                                                       \
    __LINT_TERNARY(smoothstep, T, ({ T t = clamp((z - x) / (y - x), (T)0, (T)1); t * t * (3 - 2 * t); }))
__LINT_EXACT(half, f)
__LINT_EXACT(float, f)
__LINT_IF_DOUBLES(__LINT_EXACT(double, ))

// These are worked out as floats.
#define __LINT_IN_DOUBLES(NAME) __LINT_NOT_MODELLED("`" #NAME "` of doubles", x)
#define __LINT_ROUNDED(NAME, RESULT)                                                              \
    __LINT_UNARY(float, NAME, float, RESULT) __LINT_UNARY(half, NAME, half, NAME((float)x))       \
    __LINT_IF_DOUBLES(__LINT_UNARY(double, NAME, double, __LINT_IN_DOUBLES(NAME)))
#define __LINT_ROUNDED_OF_TWO(NAME, RESULT)                                                       \
    __LINT_BINARY(float, NAME, float, float, RESULT)                                              \
    __LINT_BINARY(half, NAME, half, half, NAME((float)x, (float)y))                               \
    __LINT_IF_DOUBLES(__LINT_BINARY(double, NAME, double, double, __LINT_IN_DOUBLES(NAME)))
#define __LINT_WITH_AN_INTEGER(NAME, RESULT) \
    __LINT_BINARY(float, NAME, float, int, RESULT) __LINT_BINARY(half, NAME, half, int, NAME((float)x, y)) \
    __LINT_IF_DOUBLES(__LINT_BINARY(double, NAME, double, int, __LINT_IN_DOUBLES(NAME)))
__LINT_ROUNDED(exp, __lint_exp(x))
__LINT_ROUNDED(exp2, __lint_exp2(x))
__LINT_ROUNDED(exp10, __lint_exp10(x))
__LINT_ROUNDED(expm1, __lint_expm1(x))
__LINT_ROUNDED(log, __lint_log(x))
__LINT_ROUNDED(log2, __lint_log2(x))
__LINT_ROUNDED(log10, __lint_log10(x))
__LINT_ROUNDED(log1p, __lint_log1p(x))
__LINT_ROUNDED(sin, __lint_sin(x))
__LINT_ROUNDED(cos, __lint_cos(x))
__LINT_ROUNDED(tan, __lint_tan(x))
__LINT_ROUNDED(asin, __lint_asin(x))
__LINT_ROUNDED(acos, __lint_acos(x))
__LINT_ROUNDED(atan, __lint_atan(x))
__LINT_ROUNDED(sinh, __lint_sinh(x))
__LINT_ROUNDED(cosh, __lint_cosh(x))
__LINT_ROUNDED(tanh, __lint_tanh(x))
__LINT_ROUNDED(erf, __lint_erf(x))
__LINT_ROUNDED(degrees, x * (180 / M_PI_F))
__LINT_ROUNDED(radians, x * (M_PI_F / 180))
__LINT_ROUNDED_OF_TWO(pow, __lint_pow(x, y))
__LINT_ROUNDED_OF_TWO(powr, x < 0 ? NAN : __lint_pow(fabs(x), y))
__LINT_ROUNDED_OF_TWO(fmod, __lint_fmod(x, y))
__LINT_ROUNDED_OF_TWO(atan2, __lint_atan2(x, y))
__LINT_ROUNDED_OF_TWO(hypot, __builtin_sqrt((double)x * x + (double)y * y))
__LINT_WITH_AN_INTEGER(ldexp, __lint_ldexp(x, y))
__LINT_WITH_AN_INTEGER(pown, __lint_pow(x, y))

// These give a second result through a pointer. `N` may be empty.
#define __LINT_TWO_RESULTS(N, T)                                                                      \
    __LINT_BUILTIN T##N sincos(T##N x, T##N *cosine) { return *cosine = cos(x), sin(x); }             \
    __LINT_BUILTIN T##N modf(T##N x, T##N *whole) { return *whole = trunc(x), copysign(x == *whole ? 0 : x - *whole, x); } \
    __LINT_BUILTIN T##N fract(T##N x, T##N *whole) {                                                  \
        *whole = floor(x);                                                                            \
        return x != x ? x : x == *whole ? copysign(0, x) : fmin(x - *whole, 0x1.fffffep-1f);          \
    }
__LINT_TWO_RESULTS(, float)
__LINT_WIDTHS(__LINT_TWO_RESULTS, float)
__LINT_BUILTIN float frexp(float x, int *exponent) { return __lint_ldexp(x, -(*exponent = __lint_exponent(x))); }

// The quick forms take floats only, so any scalar may be passed.
#define __LINT_QUICK(NAME, RESULT) __LINT_UNARY(float, native_##NAME, float, RESULT)
__LINT_QUICK(exp, exp(x))
__LINT_QUICK(exp2, exp2(x))
__LINT_QUICK(exp10, exp10(x))
__LINT_QUICK(log, log(x))
__LINT_QUICK(log2, log2(x))
__LINT_QUICK(log10, log10(x))
__LINT_QUICK(sin, sin(x))
__LINT_QUICK(cos, cos(x))
__LINT_QUICK(tan, tan(x))
__LINT_QUICK(sqrt, sqrt(x))
__LINT_QUICK(rsqrt, rsqrt(x))
__LINT_QUICK(recip, 1 / x)
__LINT_BINARY(float, native_divide, float, float, x / y)
__LINT_BINARY(float, native_powr, float, float, powr(x, y))
#define half_exp native_exp
#define half_exp2 native_exp2
#define half_exp10 native_exp10
#define half_log native_log
#define half_log2 native_log2
#define half_log10 native_log10
#define half_sin native_sin
#define half_cos native_cos
#define half_tan native_tan
#define half_sqrt native_sqrt
#define half_rsqrt native_rsqrt
#define half_recip native_recip
#define half_divide native_divide
#define half_powr native_powr

#define __LINT_LENGTHS(V, T)                                                     \
    __LINT_BUILTIN T length(V x) { return sqrt(dot(x, x)); }                     \
    __LINT_BUILTIN T distance(V x, V y) { return length(x - y); }                \
    __LINT_BUILTIN V normalize(V x) { return length(x) == 0 ? x : x / length(x); }
#define __LINT_GEOMETRY(T)                                                                          \
    __LINT_BUILTIN T dot(T x, T y) { return x * y; }                                                \
    __LINT_BUILTIN T dot(T##2 x, T##2 y) { return x.x * y.x + x.y * y.y; }                          \
    __LINT_BUILTIN T dot(T##3 x, T##3 y) { return dot(x.xy, y.xy) + x.z * y.z; }                    \
    __LINT_BUILTIN T dot(T##4 x, T##4 y) { return dot(x.xyz, y.xyz) + x.w * y.w; }                  \
    __LINT_BUILTIN T##3 cross(T##3 x, T##3 y) { return x.yzx * y.zxy - x.zxy * y.yzx; }             \
    __LINT_BUILTIN T##4 cross(T##4 x, T##4 y) { return (T##4)(cross(x.xyz, y.xyz), 0); }            \
    __LINT_LENGTHS(T, T) __LINT_LENGTHS(T##2, T) __LINT_LENGTHS(T##3, T) __LINT_LENGTHS(T##4, T)
__LINT_FLOAT_TYPES(__LINT_GEOMETRY)
#define fast_length length
#define fast_distance distance
#define fast_normalize normalize
