// What halves and bfloat16s have in common. Each type has `__lint_value`, a float of 16 bits that clang knows.
#pragma once

template <class T> concept __lint_number = __is_arithmetic(T);

#define __LINT_SMALL_OPERATOR(T, OP)                                                                     \
    __LINT_MEMBER friend T operator OP(T a, T b) { return T(a.__lint_value OP b.__lint_value); }         \
    __LINT_MEMBER T &operator OP##=(T other) { return *this = *this OP other; }
#define __LINT_SMALL_COMPARISON(T, OP) \
    __LINT_MEMBER friend bool operator OP(T a, T b) { return a.__lint_value OP b.__lint_value; }
#define __LINT_PAIR_OPERATOR(T2, OP)                                                  \
    __LINT_MEMBER friend T2 operator OP(T2 a, T2 b) { return T2(a.x OP b.x, a.y OP b.y); } \
    __LINT_MEMBER T2 &operator OP##=(T2 other) { return *this = *this OP other; }

// A type and its pair, with the `_raw` structs that hold their bits.
#define __LINT_SMALL_FLOAT(T, T2, NATIVE)                                                              \
    struct T##_raw { union { NATIVE data; unsigned short x; }; };                                      \
    struct T2##_raw { unsigned short x, y; };                                                          \
    struct T {                                                                                         \
        NATIVE __lint_value;                                                                           \
        T() = default;                                                                                 \
        template <__lint_number Other> __LINT_MEMBER constexpr T(Other value) : __lint_value(value) {} \
        __LINT_MEMBER constexpr T(T##_raw raw) : __lint_value(raw.data) {}                             \
        __LINT_MEMBER operator T##_raw() const { return {__lint_value}; }                              \
        __LINT_MEMBER constexpr operator float() const { return __lint_value; }                        \
        __LINT_MEMBER T operator-() const { return T(-__lint_value); }                                 \
        __LINT_SMALL_OPERATOR(T, +) __LINT_SMALL_OPERATOR(T, -)                                        \
        __LINT_SMALL_OPERATOR(T, *) __LINT_SMALL_OPERATOR(T, /)                                        \
        __LINT_SMALL_COMPARISON(T, ==) __LINT_SMALL_COMPARISON(T, !=)                                  \
        __LINT_SMALL_COMPARISON(T, <) __LINT_SMALL_COMPARISON(T, <=)                                   \
        __LINT_SMALL_COMPARISON(T, >) __LINT_SMALL_COMPARISON(T, >=)                                   \
    };                                                                                                 \
    struct alignas(4) T2 {                                                                             \
        typedef NATIVE Vector __attribute__((ext_vector_type(2)));                                     \
        T x, y;                                                                                        \
        T2() = default;                                                                                \
        __LINT_MEMBER constexpr T2(T x, T y) : x(x), y(y) {}                                           \
        __LINT_MEMBER T2(Vector both) : x(both.x), y(both.y) {}                                        \
        __LINT_MEMBER T2(T2##_raw raw) { *this = __builtin_bit_cast(T2, raw); }                        \
        __LINT_MEMBER operator T2##_raw() const { return __builtin_bit_cast(T2##_raw, *this); }        \
        __LINT_MEMBER operator Vector() const { return {x.__lint_value, y.__lint_value}; }             \
        __LINT_MEMBER T2 operator-() const { return T2(-x, -y); }                                      \
        __LINT_PAIR_OPERATOR(T2, +) __LINT_PAIR_OPERATOR(T2, -)                                        \
        __LINT_PAIR_OPERATOR(T2, *) __LINT_PAIR_OPERATOR(T2, /)                                        \
    };

// Such as `__hadd` and `__hadd2`.
#define __LINT_SMALL_BINARY(T, T2, NAME, RESULT)        \
    __LINT_INLINE T NAME(T a, T b) { return RESULT; }   \
    __LINT_INLINE T2 NAME##2(T2 a, T2 b) { return T2(NAME(a.x, b.x), NAME(a.y, b.y)); }
// Such as `hexp` and `h2exp`.
#define __LINT_SMALL_UNARY(T, T2, NAME, OF_A_FLOAT)           \
    __LINT_INLINE T h##NAME(T a) { return OF_A_FLOAT(a); }    \
    __LINT_INLINE T2 h2##NAME(T2 a) { return T2(h##NAME(a.x), h##NAME(a.y)); }
#define __LINT_SMALL_FUNCTIONS(T, T2)                                                              \
    __LINT_SMALL_BINARY(T, T2, __hadd, a + b) __LINT_SMALL_BINARY(T, T2, __hsub, a - b)            \
    __LINT_SMALL_BINARY(T, T2, __hmul, a * b) __LINT_SMALL_BINARY(T, T2, __hdiv, a / b)            \
    __LINT_SMALL_BINARY(T, T2, __hmin, fminf(a, b)) __LINT_SMALL_BINARY(T, T2, __hmax, fmaxf(a, b)) \
    __LINT_SMALL_UNARY(T, T2, exp, expf) __LINT_SMALL_UNARY(T, T2, exp2, exp2f)                    \
    __LINT_SMALL_UNARY(T, T2, log, logf) __LINT_SMALL_UNARY(T, T2, log2, log2f)                    \
    __LINT_SMALL_UNARY(T, T2, sin, sinf) __LINT_SMALL_UNARY(T, T2, cos, cosf)                      \
    __LINT_SMALL_UNARY(T, T2, sqrt, sqrtf) __LINT_SMALL_UNARY(T, T2, rsqrt, rsqrtf)                \
    __LINT_SMALL_UNARY(T, T2, rcp, __frcp_rn) __LINT_SMALL_UNARY(T, T2, rint, rintf)               \
    __LINT_SMALL_UNARY(T, T2, floor, floorf) __LINT_SMALL_UNARY(T, T2, ceil, ceilf)                \
    __LINT_SMALL_UNARY(T, T2, trunc, truncf)                                                       \
    __LINT_INLINE T __hfma(T a, T b, T c) { return __builtin_elementwise_fma(a.__lint_value, b.__lint_value, c.__lint_value); } \
    __LINT_INLINE T2 __hfma2(T2 a, T2 b, T2 c) { return T2(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)); } \
    __LINT_INLINE T2 __h2div(T2 a, T2 b) { return a / b; }                                         \
    __LINT_INLINE T __hneg(T a) { return -a; }                                                     \
    __LINT_INLINE T2 __hneg2(T2 a) { return -a; }                                                  \
    __LINT_INLINE T __habs(T a) { return fabsf(a); }                                               \
    __LINT_INLINE T2 __habs2(T2 a) { return T2(__habs(a.x), __habs(a.y)); }                        \
    __LINT_INLINE bool __heq(T a, T b) { return a == b; }                                          \
    __LINT_INLINE bool __hne(T a, T b) { return a < b || a > b; }                                  \
    __LINT_INLINE bool __hlt(T a, T b) { return a < b; }                                           \
    __LINT_INLINE bool __hle(T a, T b) { return a <= b; }                                          \
    __LINT_INLINE bool __hgt(T a, T b) { return a > b; }                                           \
    __LINT_INLINE bool __hge(T a, T b) { return a >= b; }                                          \
    __LINT_INLINE bool __hisnan(T a) { return a != a; }                                            \
    __LINT_INLINE bool __hisinf(T a) { return isinf(a); }                                          \
    __LINT_INLINE float __low2float(T2 a) { return a.x; }                                          \
    __LINT_INLINE float __high2float(T2 a) { return a.y; }                                         \
    __LINT_INLINE T2 __lowhigh2highlow(T2 a) { return T2(a.y, a.x); }                              \
    __LINT_INLINE T atomicAdd(T *at, T value) { return __lint_atomic_add(&at->__lint_value, value.__lint_value); } \
    __LINT_INLINE T2 atomicAdd(T2 *at, T2 value) { return T2(atomicAdd(&at->x, value.x), atomicAdd(&at->y, value.y)); } \
    __LINT_INLINE T unsafeAtomicAdd(T *at, T value) { return atomicAdd(at, value); }               \
    __LINT_INLINE T2 unsafeAtomicAdd(T2 *at, T2 value) { return atomicAdd(at, value); }

// Those that have the type's `NAME` in theirs, such as `__half2float` and `__low2half2`.
#define __LINT_SMALL_CONVERSIONS(T, T2, NAME)                                                      \
    __LINT_INLINE float __##NAME##2float(T a) { return a; }                                        \
    __LINT_INLINE T __float2##NAME(float a) { return a; }                                          \
    __LINT_INLINE T __float2##NAME##_rn(float a) { return a; }                                     \
    __LINT_INLINE T __double2##NAME(double a) { return a; }                                        \
    __LINT_INLINE T __int2##NAME##_rn(int a) { return a; }                                         \
    __LINT_INLINE T __uint2##NAME##_rn(unsigned a) { return a; }                                   \
    __LINT_INLINE T __short2##NAME##_rn(short a) { return a; }                                     \
    __LINT_INLINE T __ushort2##NAME##_rn(unsigned short a) { return a; }                           \
    __LINT_INLINE int __##NAME##2int_rn(T a) { return __float2int_rn(a); }                         \
    __LINT_INLINE int __##NAME##2int_rz(T a) { return __float2int_rz(a); }                         \
    __LINT_INLINE T __ushort_as_##NAME(unsigned short a) { return __builtin_bit_cast(T, a); }      \
    __LINT_INLINE T __short_as_##NAME(short a) { return __builtin_bit_cast(T, a); }                \
    __LINT_INLINE unsigned short __##NAME##_as_ushort(T a) { return __builtin_bit_cast(unsigned short, a); } \
    __LINT_INLINE short __##NAME##_as_short(T a) { return __builtin_bit_cast(short, a); }          \
    __LINT_INLINE T2 make_##NAME##2(T x, T y) { return T2(x, y); }                                 \
    __LINT_INLINE T2 __halves2##NAME##2(T x, T y) { return T2(x, y); }                             \
    __LINT_INLINE T2 __##NAME##2##NAME##2(T a) { return T2(a, a); }                                \
    __LINT_INLINE T2 __float2##NAME##2_rn(float a) { return T2(a, a); }                            \
    __LINT_INLINE T2 __floats2##NAME##2_rn(float x, float y) { return T2(x, y); }                  \
    __LINT_INLINE T2 __float22##NAME##2_rn(float2 a) { return T2(a.x, a.y); }                      \
    __LINT_INLINE float2 __##NAME##22float2(T2 a) { return float2(a.x, a.y); }                     \
    __LINT_INLINE T __low2##NAME(T2 a) { return a.x; }                                             \
    __LINT_INLINE T __high2##NAME(T2 a) { return a.y; }                                            \
    __LINT_INLINE T2 __low2##NAME##2(T2 a) { return T2(a.x, a.x); }                                \
    __LINT_INLINE T2 __high2##NAME##2(T2 a) { return T2(a.y, a.y); }                               \
    __LINT_INLINE T2 __lows2##NAME##2(T2 a, T2 b) { return T2(a.x, b.x); }                         \
    __LINT_INLINE T2 __highs2##NAME##2(T2 a, T2 b) { return T2(a.y, b.y); }
