// The intrinsics that HIP shares with CUDA, and its atomics.
#pragma once

__LINT_INLINE float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
__LINT_INLINE float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
__LINT_INLINE int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
__LINT_INLINE unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
__LINT_INLINE double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
__LINT_INLINE long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }

// Such as `__float2int_rd` and `__int2float_rz`. The hardware saturates, and turns a NaN into 0.
#define __LINT_CONVERSION(NAME, INSTRUCTION, TO, TO_REGISTER, FROM, FROM_REGISTER)   \
    __LINT_INLINE TO NAME(FROM x) {                                                  \
        TO result;                                                                   \
        __asm__(INSTRUCTION " %0, %1;" : "=" TO_REGISTER(result) : FROM_REGISTER(x)); \
        return result;                                                               \
    }
#define __LINT_ROUNDING(NAME, T, KIND, REGISTER, SUFFIX, MODE)                                       \
    __LINT_CONVERSION(__float2##NAME##_##SUFFIX, "cvt." MODE "i." KIND ".f32", T, REGISTER, float, "f") \
    __LINT_CONVERSION(__##NAME##2float_##SUFFIX, "cvt." MODE ".f32." KIND, float, "f", T, REGISTER)
#define __LINT_ROUNDINGS(NAME, T, KIND, REGISTER)      \
    __LINT_ROUNDING(NAME, T, KIND, REGISTER, rn, "rn") \
    __LINT_ROUNDING(NAME, T, KIND, REGISTER, rz, "rz") \
    __LINT_ROUNDING(NAME, T, KIND, REGISTER, rd, "rm") \
    __LINT_ROUNDING(NAME, T, KIND, REGISTER, ru, "rp")
__LINT_ROUNDINGS(int, int, "s32", "r")
__LINT_ROUNDINGS(uint, unsigned, "u32", "r")
__LINT_ROUNDINGS(ll, long long, "s64", "l")
__LINT_ROUNDINGS(ull, unsigned long long, "u64", "l")

__LINT_INLINE float __expf(float x) { return expf(x); }
__LINT_INLINE float __exp10f(float x) { return exp10f(x); }
__LINT_INLINE float __logf(float x) { return logf(x); }
__LINT_INLINE float __log2f(float x) { return log2f(x); }
__LINT_INLINE float __log10f(float x) { return log10f(x); }
__LINT_INLINE float __sinf(float x) { return sinf(x); }
__LINT_INLINE float __cosf(float x) { return cosf(x); }
__LINT_INLINE float __tanf(float x) { return tanf(x); }
__LINT_INLINE float __powf(float x, float y) { return powf(x, y); }
__LINT_INLINE void __sincosf(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }
__LINT_INLINE float __fadd_rn(float x, float y) { return x + y; }
__LINT_INLINE float __fsub_rn(float x, float y) { return x - y; }
__LINT_INLINE float __fmul_rn(float x, float y) { return x * y; }
__LINT_INLINE float __fdiv_rn(float x, float y) { return x / y; }
__LINT_INLINE float __fdividef(float x, float y) { return x / y; }
__LINT_INLINE float fdividef(float x, float y) { return x / y; }
__LINT_INLINE float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
__LINT_INLINE float __frcp_rn(float x) { return 1.0f / x; }
__LINT_INLINE float __fsqrt_rn(float x) { return sqrtf(x); }
__LINT_INLINE float __frsqrt_rn(float x) { return rsqrtf(x); }
__LINT_INLINE float __saturatef(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }

__LINT_INLINE unsigned __popc(unsigned x) { return __builtin_popcount(x); }
__LINT_INLINE unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__LINT_INLINE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__LINT_INLINE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__LINT_INLINE unsigned __ffs(int x) { return __builtin_ffs(x); }
__LINT_INLINE unsigned __ffsll(long long x) { return __builtin_ffsll(x); }
__LINT_INLINE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__LINT_INLINE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__LINT_INLINE int __mulhi(int x, int y) { return (long)x * y >> 32; }
__LINT_INLINE unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long)x * y >> 32; }
__LINT_INLINE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __nvvm_mulhi_ull(x, y); }
__LINT_INLINE int __mul24(int x, int y) { return (long)(x << 8 >> 8) * (y << 8 >> 8); }
__LINT_INLINE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__LINT_INLINE unsigned __sad(int x, int y, unsigned z) { return (x > y ? (unsigned)x - y : (unsigned)y - x) + z; }
__LINT_INLINE unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x > y ? x - y : y - x) + z; }

__LINT_INLINE unsigned long __lint_joined(unsigned high, unsigned low) { return (unsigned long)high << 32 | low; }
__LINT_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return __lint_joined(high, low) << by % 32 >> 32; }
__LINT_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return __lint_joined(high, low) >> by % 32; }
// Three bits of each nibble choose a byte.
__LINT_INLINE unsigned __byte_perm(unsigned x, unsigned y, unsigned choice) { return __nvvm_prmt(x, y, choice & 0x7777); }
template <class T> __LINT_INLINE T __ldg(const T *at) { return *at; }

template <class T> struct __lint_itself { using type = T; };
template <class T> using __lint_like = typename __lint_itself<T>::type;  // which is not deduced

#define __LINT_ATOMIC(NAME, OPERATION) \
    template <class T> __LINT_INLINE T NAME(T *at, __lint_like<T> value) { return __lint_atomic_##OPERATION(at, value); }
__LINT_ATOMIC(atomicAdd, add)
__LINT_ATOMIC(unsafeAtomicAdd, add)
__LINT_ATOMIC(atomicAddNoRet, add)
__LINT_ATOMIC(atomicSub, sub)
__LINT_ATOMIC(atomicMin, min)
__LINT_ATOMIC(atomicMax, max)
__LINT_ATOMIC(atomicAnd, and)
__LINT_ATOMIC(atomicOr, or)
__LINT_ATOMIC(atomicXor, xor)
template <class T> __LINT_INLINE T atomicExch(T *at, __lint_like<T> value) {
    T old;
    __atomic_exchange(at, &value, &old, __ATOMIC_RELAXED);
    return old;
}
template <class T> __LINT_INLINE T atomicCAS(T *at, __lint_like<T> expected, __lint_like<T> value) {
    __atomic_compare_exchange(at, &expected, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}
__LINT_INLINE unsigned atomicInc(unsigned *at, unsigned last) { return __nvvm_atom_inc_gen_ui(at, last); }
__LINT_INLINE unsigned atomicDec(unsigned *at, unsigned last) { return __nvvm_atom_dec_gen_ui(at, last); }

#define __hip_atomic_load(at, order, scope) __atomic_load_n(at, __ATOMIC_RELAXED)
#define __hip_atomic_store(at, value, order, scope) __atomic_store_n(at, value, __ATOMIC_RELAXED)
#define __hip_atomic_fetch_add(at, value, order, scope) __lint_atomic_add(at, value)
