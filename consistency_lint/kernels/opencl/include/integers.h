// The functions of integers, and their dot products.
#pragma once

#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define CHAR_MAX SCHAR_MAX
#define CHAR_MIN SCHAR_MIN
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffffu
#define LONG_MAX 0x7fffffffffffffffl
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 0xfffffffffffffffful

#define __LINT_BITS(T) (8 * (int)sizeof(T))
#define __LINT_IS_SIGNED(T) ((T)-1 < 0)
#define __LINT_MOST(T) ((T)(ULONG_MAX >> (64 - __LINT_BITS(T) + __LINT_IS_SIGNED(T))))
#define __LINT_LEAST(T) ((T)~__LINT_MOST(T))
#define __LINT_SATURATED(T, wide) ((wide) < __LINT_LEAST(T) ? __LINT_LEAST(T) : (wide) > __LINT_MOST(T) ? __LINT_MOST(T) : (T)(wide))

// `U` is the unsigned type of the same size, and `WIDE` holds any product.
#define __LINT_INTEGER_FUNCTIONS(T, U, WIDE)                                                          \
    __LINT_BINARY(T, min, T, T, y < x ? y : x)                                                        \
    __LINT_BINARY(T, max, T, T, x < y ? y : x)                                                        \
    __LINT_TERNARY(clamp, T, min(max(x, y), z))                                                       \
    __LINT_UNARY(U, abs, T, x < 0 ? -(U)x : x)                                                        \
    __LINT_BINARY(U, abs_diff, T, T, (U)max(x, y) - (U)min(x, y))                                     \
    __LINT_BINARY(T, add_sat, T, T, __LINT_SATURATED(T, (WIDE)x + y))                                 \
    __LINT_BINARY(T, sub_sat, T, T, !__LINT_IS_SIGNED(T) && x < y ? 0 : __LINT_SATURATED(T, (WIDE)x - y)) \
    __LINT_BINARY(T, hadd, T, T, (x >> 1) + (y >> 1) + (x & y & 1))                                   \
    __LINT_BINARY(T, rhadd, T, T, (x >> 1) + (y >> 1) + ((x | y) & 1))                                \
    __LINT_BINARY(T, mul_hi, T, T, (WIDE)x * y >> __LINT_BITS(T))                                     \
    __LINT_TERNARY(mad_hi, T, (U)mul_hi(x, y) + (U)z)                                                 \
    __LINT_TERNARY(mad_sat, T, __LINT_SATURATED(T, (WIDE)x * y + z))                                  \
    __LINT_UNARY(T, popcount, T, __builtin_popcountl((U)x))                                           \
    __LINT_UNARY(T, clz, T, x ? __builtin_clzl((U)x) - (64 - __LINT_BITS(T)) : __LINT_BITS(T))        \
    __LINT_UNARY(T, ctz, T, x ? __builtin_ctzl((U)x) : __LINT_BITS(T))                                \
    __LINT_BINARY(T, rotate, T, T, (U)x << (y & __LINT_BITS(T) - 1) | (U)x >> (-(U)y & __LINT_BITS(T) - 1))
__LINT_INTEGER_FUNCTIONS(char, uchar, int)
__LINT_INTEGER_FUNCTIONS(uchar, uchar, uint)
__LINT_INTEGER_FUNCTIONS(short, ushort, int)
__LINT_INTEGER_FUNCTIONS(ushort, ushort, uint)
__LINT_INTEGER_FUNCTIONS(int, uint, long)
__LINT_INTEGER_FUNCTIONS(uint, uint, ulong)
__LINT_INTEGER_FUNCTIONS(long, ulong, __int128)
__LINT_INTEGER_FUNCTIONS(ulong, ulong, unsigned __int128)

#define __LINT_UPSAMPLE(WIDE, T, U) __LINT_BINARY(WIDE, upsample, T, U, (ulong)x << __LINT_BITS(T) | y)
__LINT_UPSAMPLE(short, char, uchar)
__LINT_UPSAMPLE(ushort, uchar, uchar)
__LINT_UPSAMPLE(int, short, ushort)
__LINT_UPSAMPLE(uint, ushort, ushort)
__LINT_UPSAMPLE(long, int, uint)
__LINT_UPSAMPLE(ulong, uint, uint)

// Beyond 24 bits the result is the device's choice, and most multiply all 32.
__LINT_BINARY(int, mul24, int, int, (uint)x * y)
__LINT_BINARY(uint, mul24, uint, uint, x * y)
__LINT_TERNARY(mad24, int, (uint)x * y + z)
__LINT_TERNARY(mad24, uint, x * y + z)

// cl_khr_integer_dot_product. `SIGNS` is as in `dot_4x8packed_su_int`.
#define __LINT_DOT(R, SIGNS, A, B, PRODUCT)                                                                            \
    __LINT_BUILTIN R dot_4x8packed_##SIGNS##_##R(uint a, uint b) { return PRODUCT; }                                   \
    __LINT_BUILTIN R dot_acc_sat_4x8packed_##SIGNS##_##R(uint a, uint b, R sum) { return add_sat((R)PRODUCT, sum); }   \
    __LINT_BUILTIN R dot(A a, B b) { return dot_4x8packed_##SIGNS##_##R(__builtin_astype(a, uint), __builtin_astype(b, uint)); } \
    __LINT_BUILTIN R dot_acc_sat(A a, B b, R sum) { return add_sat(dot(a, b), sum); }
__LINT_DOT(uint, uu, uchar4, uchar4, __lint_dp4a_u32_u32(a, b, 0))
__LINT_DOT(int, ss, char4, char4, __lint_dp4a_s32_s32(a, b, 0))
__LINT_DOT(int, su, char4, uchar4, __lint_dp4a_s32_u32(a, b, 0))
__LINT_DOT(int, us, uchar4, char4, __lint_dp4a_s32_u32(b, a, 0))
