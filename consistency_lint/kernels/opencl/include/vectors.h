// Loading, storing, comparing, selecting and shuffling vectors.
#pragma once

// A plain pointer may be to any space but the constant one. `STEP` elements lie between two vectors.
#define __LINT_LOAD(NAME, N, STEP, R, T) \
    __LINT_BUILTIN R##N NAME(size_t at, const T *from) __LINT_BY_ELEMENT(N, R, from[at * STEP + i]) \
    __LINT_BUILTIN R##N NAME(size_t at, const __constant T *from) __LINT_BY_ELEMENT(N, R, from[at * STEP + i])
#define __LINT_STORE(NAME, N, STEP, T, STORED, ELEMENT)                           \
    __LINT_BUILTIN void NAME(T##N x, size_t at, STORED *to) {                     \
        _Pragma("unroll") for (int i = 0; i < N; i++) to[at * STEP + i] = ELEMENT; \
    }
#define __LINT_MOVES(N, T) __LINT_LOAD(vload##N, N, N, T, T) __LINT_STORE(vstore##N, N, N, T, T, x[i])
#define __LINT_ALL_MOVES(T) __LINT_WIDTHS(__LINT_MOVES, T)
__LINT_TYPES(__LINT_ALL_MOVES)

__LINT_BUILTIN float vload_half(size_t at, const half *from) { return from[at]; }
__LINT_BUILTIN float vload_half(size_t at, const __constant half *from) { return from[at]; }
#define vloada_half vload_half
#define __LINT_HALF_LOADS(N, T) \
    __LINT_LOAD(vload_half##N, N, N, T, half) __LINT_LOAD(vloada_half##N, N, vec_step(T##N), T, half)
__LINT_WIDTHS(__LINT_HALF_LOADS, float)

#define __LINT_HALF_STORES(N, T, SUFFIX, MODE)                                                    \
    __LINT_STORE(vstore_half##N##SUFFIX, N, N, T, half, __lint_to_half(x[i], false, MODE))        \
    __LINT_STORE(vstorea_half##N##SUFFIX, N, vec_step(T##N), T, half, __lint_to_half(x[i], false, MODE))
#define __LINT_ROUNDED_STORES(T, SUFFIX, MODE)                                                                  \
    __LINT_BUILTIN void vstore_half##SUFFIX(T x, size_t at, half *to) { to[at] = __lint_to_half(x, false, MODE); } \
    __LINT_WIDTHS(__LINT_HALF_STORES, T, SUFFIX, MODE)
#define __LINT_ALL_HALF_STORES(T)                                                             \
    __LINT_ROUNDED_STORES(T, , __lint_rte) __LINT_ROUNDED_STORES(T, _rte, __lint_rte)         \
    __LINT_ROUNDED_STORES(T, _rtz, __lint_rtz) __LINT_ROUNDED_STORES(T, _rtp, __lint_rtp)     \
    __LINT_ROUNDED_STORES(T, _rtn, __lint_rtn)
__LINT_ALL_HALF_STORES(float)
__LINT_IF_DOUBLES(__LINT_ALL_HALF_STORES(double))

// As with the operators, true is 1 in a scalar and -1 in a vector. `I` is the integer of the same size as `V`.
#define __LINT_RELATIONS(R, V, I, SMALLEST)                                        \
    __LINT_BUILTIN R isequal(V x, V y) { return x == y; }                          \
    __LINT_BUILTIN R isnotequal(V x, V y) { return x != y; }                       \
    __LINT_BUILTIN R isgreater(V x, V y) { return x > y; }                         \
    __LINT_BUILTIN R isgreaterequal(V x, V y) { return x >= y; }                   \
    __LINT_BUILTIN R isless(V x, V y) { return x < y; }                            \
    __LINT_BUILTIN R islessequal(V x, V y) { return x <= y; }                      \
    __LINT_BUILTIN R islessgreater(V x, V y) { return (x < y) | (x > y); }         \
    __LINT_BUILTIN R isordered(V x, V y) { return (x == x) & (y == y); }           \
    __LINT_BUILTIN R isunordered(V x, V y) { return (x != x) | (y != y); }         \
    __LINT_BUILTIN R isnan(V x) { return x != x; }                                 \
    __LINT_BUILTIN R isinf(V x) { return fabs(x) == (V)INFINITY; }                 \
    __LINT_BUILTIN R isfinite(V x) { return fabs(x) < (V)INFINITY; }               \
    __LINT_BUILTIN R isnormal(V x) { return isfinite(x) & (fabs(x) >= SMALLEST); } \
    __LINT_BUILTIN R signbit(V x) { return __builtin_astype(x, I) < (I)0; }
#define __LINT_VECTOR_RELATIONS(N, T, I, SMALLEST) __LINT_RELATIONS(I##N, T##N, I##N, SMALLEST)
#define __LINT_ALL_RELATIONS(T, I, SMALLEST) \
    __LINT_RELATIONS(int, T, I, SMALLEST) __LINT_WIDTHS(__LINT_VECTOR_RELATIONS, T, I, SMALLEST)
__LINT_ALL_RELATIONS(half, short, HALF_MIN)
__LINT_ALL_RELATIONS(float, int, FLT_MIN)
__LINT_IF_DOUBLES(__LINT_ALL_RELATIONS(double, long, DBL_MIN))

// Only the top bits count.
#define __LINT_TOP_BITS(N, T)                                                 \
    __LINT_BUILTIN int any(T##N x) { return __builtin_reduce_or(x) < 0; }     \
    __LINT_BUILTIN int all(T##N x) { return __builtin_reduce_and(x) < 0; }
#define __LINT_ALL_TOP_BITS(T)                            \
    __LINT_BUILTIN int any(T x) { return x < 0; }         \
    __LINT_BUILTIN int all(T x) { return x < 0; }         \
    __LINT_WIDTHS(__LINT_TOP_BITS, T)
__LINT_ALL_TOP_BITS(char)
__LINT_ALL_TOP_BITS(short)
__LINT_ALL_TOP_BITS(int)
__LINT_ALL_TOP_BITS(long)

// `?:` tests a scalar for zero and a vector's top bits, as `select` does. `N` may be empty.
#define __LINT_SELECTS(N, T, I)                                                                              \
    __LINT_BUILTIN T##N select(T##N x, T##N y, I##N which) { return which ? y : x; }                         \
    __LINT_BUILTIN T##N select(T##N x, T##N y, u##I##N which) { return __builtin_astype(which, I##N) ? y : x; } \
    __LINT_BUILTIN T##N bitselect(T##N x, T##N y, T##N which) {                                              \
        I##N mask = __builtin_astype(which, I##N);                                                           \
        I##N bits = __builtin_astype(x, I##N) & ~mask | __builtin_astype(y, I##N) & mask;                    \
        return __builtin_astype(bits, T##N);                                                                 \
    }
#define __LINT_ALL_SELECTS(T, I) __LINT_SELECTS(, T, I) __LINT_WIDTHS(__LINT_SELECTS, T, I)
__LINT_ALL_SELECTS(char, char)
__LINT_ALL_SELECTS(uchar, char)
__LINT_ALL_SELECTS(short, short)
__LINT_ALL_SELECTS(ushort, short)
__LINT_ALL_SELECTS(int, int)
__LINT_ALL_SELECTS(uint, int)
__LINT_ALL_SELECTS(long, long)
__LINT_ALL_SELECTS(ulong, long)
__LINT_ALL_SELECTS(half, short)
__LINT_ALL_SELECTS(float, int)
__LINT_IF_DOUBLES(__LINT_ALL_SELECTS(double, long))

// The result has as many elements as the mask, whose higher bits are ignored.
#define __LINT_SHUFFLES(N, M, T, U)                                                                            \
    __LINT_BUILTIN T##N shuffle(T##M x, U##N mask) __LINT_BY_ELEMENT(N, T, x[mask[i] % M])                     \
    __LINT_BUILTIN T##N shuffle2(T##M x, T##M y, U##N mask) __LINT_BY_ELEMENT(N, T, (mask[i] & M ? y : x)[mask[i] % M])
#define __LINT_SHUFFLES_OF(M, T, U) \
    __LINT_SHUFFLES(2, M, T, U) __LINT_SHUFFLES(4, M, T, U) __LINT_SHUFFLES(8, M, T, U) __LINT_SHUFFLES(16, M, T, U)
#define __LINT_ALL_SHUFFLES(T, U) \
    __LINT_SHUFFLES_OF(2, T, U) __LINT_SHUFFLES_OF(4, T, U) __LINT_SHUFFLES_OF(8, T, U) __LINT_SHUFFLES_OF(16, T, U)
__LINT_ALL_SHUFFLES(char, uchar)
__LINT_ALL_SHUFFLES(uchar, uchar)
__LINT_ALL_SHUFFLES(short, ushort)
__LINT_ALL_SHUFFLES(ushort, ushort)
__LINT_ALL_SHUFFLES(int, uint)
__LINT_ALL_SHUFFLES(uint, uint)
__LINT_ALL_SHUFFLES(long, ulong)
__LINT_ALL_SHUFFLES(ulong, ulong)
__LINT_ALL_SHUFFLES(half, ushort)
__LINT_ALL_SHUFFLES(float, uint)
__LINT_IF_DOUBLES(__LINT_ALL_SHUFFLES(double, ulong))
