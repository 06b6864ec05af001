// The functions of C's maths library.
#pragma once

// Those that are exact serve doubles too.
#define __LINT_EXACT(NAME)                                                   \
    __LINT_INLINE float NAME##f(float x) { return __builtin_##NAME##f(x); }  \
    __LINT_INLINE float NAME(float x) { return __builtin_##NAME##f(x); }     \
    template <class T> __LINT_INLINE double NAME(T x) { return __builtin_##NAME(x); }
#define __LINT_EXACT_OF_TWO(NAME)                                                        \
    __LINT_INLINE float NAME##f(float x, float y) { return __builtin_##NAME##f(x, y); }  \
    __LINT_INLINE float NAME(float x, float y) { return __builtin_##NAME##f(x, y); }     \
    template <class X, class Y> __LINT_INLINE double NAME(X x, Y y) { return __builtin_##NAME(x, y); }
__LINT_EXACT(fabs)
__LINT_EXACT(floor)
__LINT_EXACT(ceil)
__LINT_EXACT(trunc)
__LINT_EXACT(rint)
__LINT_EXACT(nearbyint)
__LINT_EXACT(round)
__LINT_EXACT(sqrt)
__LINT_EXACT_OF_TWO(fmin)
__LINT_EXACT_OF_TWO(fmax)
__LINT_EXACT_OF_TWO(copysign)

#define __LINT_IN_DOUBLES(NAME)                                  \
    template <class... Each> __LINT_INLINE double NAME(Each...) { \
        __lint_unsupported("`" #NAME "` of doubles");            \
        return 0;                                                \
    }
#define __LINT_ROUNDED(NAME)                                          \
    __LINT_INLINE float NAME##f(float x) { return __lint_##NAME(x); } \
    __LINT_INLINE float NAME(float x) { return __lint_##NAME(x); }    \
    __LINT_IN_DOUBLES(NAME)
#define __LINT_ROUNDED_OF_TWO(NAME, Y)                                        \
    __LINT_INLINE float NAME##f(float x, Y y) { return __lint_##NAME(x, y); } \
    __LINT_INLINE float NAME(float x, Y y) { return __lint_##NAME(x, y); }    \
    __LINT_IN_DOUBLES(NAME)
__LINT_ROUNDED(rsqrt)
__LINT_ROUNDED(exp)
__LINT_ROUNDED(exp2)
__LINT_ROUNDED(exp10)
__LINT_ROUNDED(expm1)
__LINT_ROUNDED(log)
__LINT_ROUNDED(log2)
__LINT_ROUNDED(log10)
__LINT_ROUNDED(log1p)
__LINT_ROUNDED(sin)
__LINT_ROUNDED(cos)
__LINT_ROUNDED(tan)
__LINT_ROUNDED(asin)
__LINT_ROUNDED(acos)
__LINT_ROUNDED(atan)
__LINT_ROUNDED(sinh)
__LINT_ROUNDED(cosh)
__LINT_ROUNDED(tanh)
__LINT_ROUNDED(erf)
__LINT_ROUNDED_OF_TWO(pow, float)
__LINT_ROUNDED_OF_TWO(fmod, float)
__LINT_ROUNDED_OF_TWO(atan2, float)
__LINT_ROUNDED_OF_TWO(ldexp, int)

// This target has no library for clang to call.
#define __builtin_expf __lint_exp
#define __builtin_exp2f __lint_exp2
#define __builtin_logf __lint_log
#define __builtin_log2f __lint_log2
#define __builtin_sinf __lint_sin
#define __builtin_cosf __lint_cos
#define __builtin_tanhf __lint_tanh
#define __builtin_powf __lint_pow
#define __builtin_ldexpf __lint_ldexp

__LINT_INLINE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
__LINT_INLINE float fma(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
template <class X, class Y, class Z> __LINT_INLINE double fma(X x, Y y, Z z) { return __builtin_fma(x, y, z); }
__LINT_INLINE float scalbnf(float x, int exponent) { return __lint_ldexp(x, exponent); }
__LINT_INLINE float frexpf(float x, int *exponent) { return __lint_ldexp(x, -(*exponent = __lint_exponent(x))); }
__LINT_INLINE long lrintf(float x) { return rintf(x); }
__LINT_INLINE long lroundf(float x) { return roundf(x); }
__LINT_INLINE long long llrintf(float x) { return rintf(x); }
__LINT_INLINE long long llroundf(float x) { return roundf(x); }
__LINT_INLINE void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
template <class T> __LINT_INLINE bool isnan(T x) { return __builtin_isnan(double(x)); }
template <class T> __LINT_INLINE bool isinf(T x) { return __builtin_isinf(double(x)); }
template <class T> __LINT_INLINE bool isfinite(T x) { return __builtin_isfinite(double(x)); }
template <class T> __LINT_INLINE bool signbit(T x) { return __builtin_signbit(double(x)); }

__LINT_INLINE int abs(int x) { return x < 0 ? -x : x; }
__LINT_INLINE long abs(long x) { return x < 0 ? -x : x; }
__LINT_INLINE long long abs(long long x) { return x < 0 ? -x : x; }
__LINT_INLINE float abs(float x) { return fabs(x); }
__LINT_INLINE double abs(double x) { return fabs(x); }
__LINT_INLINE long labs(long x) { return abs(x); }
__LINT_INLINE long long llabs(long long x) { return abs(x); }

// In the type that the two have in common. A NaN loses to a number.
template <class A, class B> __LINT_INLINE constexpr auto min(A a, B b) -> decltype(a + b) { return b < a || a != a ? b : a; }
template <class A, class B> __LINT_INLINE constexpr auto max(A a, B b) -> decltype(a + b) { return a < b || a != a ? b : a; }
