// What `convert_int4_sat_rte` and its like stand for. A macro cannot define a macro, so lower.py names the 700 of them.
#pragma once

enum { __lint_default, __lint_rte, __lint_rtz, __lint_rtp, __lint_rtn };

#define __LINT_WHOLE(FROM)                                                                                      \
    __LINT_BUILTIN FROM __lint_whole(FROM x, int mode) {                                                        \
        return mode == __lint_rte ? rint(x) : mode == __lint_rtp ? ceil(x) : mode == __lint_rtn ? floor(x) : x; \
    }
__LINT_FLOAT_TYPES(__LINT_WHOLE)

#define __LINT_FROM_AN_INTEGER(TO, FROM)                                              \
    __LINT_BUILTIN TO __lint_to_##TO(FROM x, bool saturates, int mode) {              \
        if (saturates && x < 0 && (long)x < (long)__LINT_LEAST(TO)) return __LINT_LEAST(TO); \
        return saturates && x > 0 && (ulong)x > __LINT_MOST(TO) ? __LINT_MOST(TO) : x; \
    }
// The largest integer may round up as a float, and then a float that equals it is too large.
#define __LINT_FROM_A_FLOAT(TO, FROM, WIDE)                                           \
    __LINT_BUILTIN TO __lint_to_##TO(FROM x, bool saturates, int mode) {              \
        WIDE whole = __lint_whole(x, mode);                                           \
        if (saturates && whole != whole) return 0;                                    \
        if (saturates && whole <= __LINT_LEAST(TO)) return __LINT_LEAST(TO);          \
        return saturates && whole >= __LINT_MOST(TO) ? __LINT_MOST(TO) : (TO)whole;   \
    }
#define __LINT_FROM_INTEGERS(DEFINE, ...)                                                                  \
    DEFINE(__VA_ARGS__, char) DEFINE(__VA_ARGS__, uchar) DEFINE(__VA_ARGS__, short) DEFINE(__VA_ARGS__, ushort) \
    DEFINE(__VA_ARGS__, int) DEFINE(__VA_ARGS__, uint) DEFINE(__VA_ARGS__, long) DEFINE(__VA_ARGS__, ulong)
#define __LINT_TO_AN_INTEGER(TO)                                              \
    __LINT_FROM_INTEGERS(__LINT_FROM_AN_INTEGER, TO)                          \
    __LINT_FROM_A_FLOAT(TO, half, float) __LINT_FROM_A_FLOAT(TO, float, float) \
    __LINT_IF_DOUBLES(__LINT_FROM_A_FLOAT(TO, double, double))
__LINT_INTEGER_TYPES(__LINT_TO_AN_INTEGER)

// To a float in a given direction, from a type of 64 bits that holds the number exactly.
#define __LINT_DIRECTED(TO, BITS, KINDS, TO_REGISTER, FROM, FROM_REGISTER)                                      \
    __LINT_BUILTIN TO __lint_directed_##TO(FROM x, int mode) {                                                  \
        BITS bits;                                                                                              \
        if (mode == __lint_rtz) __asm__("cvt.rz." KINDS " %0, %1;" : "=" TO_REGISTER(bits) : FROM_REGISTER(x)); \
        if (mode == __lint_rtp) __asm__("cvt.rp." KINDS " %0, %1;" : "=" TO_REGISTER(bits) : FROM_REGISTER(x)); \
        if (mode == __lint_rtn) __asm__("cvt.rm." KINDS " %0, %1;" : "=" TO_REGISTER(bits) : FROM_REGISTER(x)); \
        return __builtin_astype(bits, TO);                                                                      \
    }
__LINT_DIRECTED(half, ushort, "f16.s64", "h", long, "l")
__LINT_DIRECTED(half, ushort, "f16.u64", "h", ulong, "l")
__LINT_DIRECTED(half, ushort, "f16.f64", "h", double, "d")
__LINT_DIRECTED(float, float, "f32.s64", "f", long, "l")
__LINT_DIRECTED(float, float, "f32.u64", "f", ulong, "l")
__LINT_DIRECTED(float, float, "f32.f64", "f", double, "d")
__LINT_DIRECTED(double, double, "f64.s64", "d", long, "l")
__LINT_DIRECTED(double, double, "f64.u64", "d", ulong, "l")
__LINT_BUILTIN double __lint_directed_double(double x, int mode) { return x; }

#define __LINT_THROUGH(TO, WIDE, FROM)                                                \
    __LINT_BUILTIN TO __lint_to_##TO(FROM x, bool saturates, int mode) {              \
        return mode <= __lint_rte ? (TO)x : __lint_directed_##TO((WIDE)x, mode);      \
    }
#define __LINT_TO_A_FLOAT(TO)                                                                                  \
    __LINT_THROUGH(TO, long, char) __LINT_THROUGH(TO, long, short) __LINT_THROUGH(TO, long, int)               \
    __LINT_THROUGH(TO, long, long) __LINT_THROUGH(TO, ulong, uchar) __LINT_THROUGH(TO, ulong, ushort)          \
    __LINT_THROUGH(TO, ulong, uint) __LINT_THROUGH(TO, ulong, ulong) __LINT_THROUGH(TO, double, half)          \
    __LINT_THROUGH(TO, double, float) __LINT_THROUGH(TO, double, double)
__LINT_FLOAT_TYPES(__LINT_TO_A_FLOAT)

#define __lint_convert(TO, saturates, mode, ...) __lint_to_##TO((__VA_ARGS__), saturates, mode)
#define __lint_convert_each(TO, N, saturates, mode, ...)                                                        \
    ({                                                                                                          \
        __auto_type __from = (__VA_ARGS__);                                                                     \
        _Static_assert(vec_step(__from) == vec_step(TO##N), "a conversion keeps the number of elements");       \
        TO##N __to;                                                                                             \
        _Pragma("unroll") for (int __i = 0; __i < N; __i++) __to[__i] = __lint_to_##TO(__from[__i], saturates, mode); \
        __to;                                                                                                   \
    })
