// AMD's built-in functions. Each is a macro, so that any other can be defined as not modelled.
#pragma once

// The result of one that is not modelled.
struct __lint_anything {
    template <class T> __LINT_MEMBER operator T() const { return T(); }
};
#define __LINT_NOT_MODELLED(WHAT, RESULT) ({ __lint_unsupported(WHAT); RESULT; })
template <class T, class... Rest> __LINT_INLINE T __lint_first(T first, Rest...) { return first; }
// A matrix instruction gives the type of what it adds to. For integers, a sign stands before each factor.
template <class A, class B, class C, class... Rest> __LINT_INLINE auto __lint_addend(A, B, C third, Rest... rest) {
    if constexpr (__is_integral(C))
        return __lint_addend(0, rest...);
    else
        return third;
}

// The field of `BITS` bits at a place, with or without its sign.
template <int BITS> __LINT_INLINE int __lint_field(unsigned word, int at, bool is_signed) {
    unsigned raised = word << 32 - BITS * (at + 1);
    return is_signed ? (int)raised >> 32 - BITS : (int)(raised >> 32 - BITS);
}
// With `clamps`, the sum saturates: as a signed number, unless `Sum` is unsigned.
template <int BITS, class Sum>
__LINT_INLINE Sum __lint_dot(bool is_a_signed, unsigned a, bool is_b_signed, unsigned b, Sum addend, bool clamps) {
    if (BITS == 8 && !clamps) {
        if (is_a_signed && is_b_signed) return __lint_dp4a_s32_s32(a, b, addend);
        if (is_a_signed) return __lint_dp4a_s32_u32(a, b, addend);
        return is_b_signed ? __lint_dp4a_s32_u32(b, a, addend) : __lint_dp4a_u32_u32(a, b, addend);
    }
    long sum = addend, least = Sum(-1) < 0 ? -0x80000000l : 0, most = least + 0xffffffffl;
    for (int at = 0; at < 32 / BITS; at++)
        sum += (long)__lint_field<BITS>(a, at, is_a_signed) * __lint_field<BITS>(b, at, is_b_signed);
    return clamps ? min(max(sum, least), most) : sum;
}
#define __LINT_WORD(vector) __builtin_bit_cast(unsigned, vector)
#define __builtin_amdgcn_sdot2(a, b, c, clamps) __lint_dot<16, int>(true, __LINT_WORD(a), true, __LINT_WORD(b), c, clamps)
#define __builtin_amdgcn_udot2(a, b, c, clamps) __lint_dot<16, unsigned>(false, __LINT_WORD(a), false, __LINT_WORD(b), c, clamps)
#define __builtin_amdgcn_sdot4(a, b, c, clamps) __lint_dot<8, int>(true, a, true, b, c, clamps)
#define __builtin_amdgcn_udot4(a, b, c, clamps) __lint_dot<8, unsigned>(false, a, false, b, c, clamps)
#define __builtin_amdgcn_sudot4(...) __lint_dot<8, int>(__VA_ARGS__)
#define __builtin_amdgcn_sdot8(a, b, c, clamps) __lint_dot<4, int>(true, a, true, b, c, clamps)
#define __builtin_amdgcn_udot8(a, b, c, clamps) __lint_dot<4, unsigned>(false, a, false, b, c, clamps)
#define __builtin_amdgcn_sudot8(...) __lint_dot<4, int>(__VA_ARGS__)
#define __ockl_sdot4(...) __builtin_amdgcn_sdot4(__VA_ARGS__)
#define __ockl_udot4(...) __builtin_amdgcn_udot4(__VA_ARGS__)

typedef _Float16 __lint_two_halves __attribute__((ext_vector_type(2)));
__LINT_INLINE float __lint_fdot2(__lint_two_halves a, __lint_two_halves b, float addend, bool clamps) {
    float sum = (float)a.x * (float)b.x + (float)a.y * (float)b.y + addend;
    return clamps ? __saturatef(sum) : sum;
}
#define __builtin_amdgcn_fdot2(...) __lint_fdot2(__VA_ARGS__)
#define __ockl_fdot2(...) __lint_fdot2(__VA_ARGS__)
template <class = void> __LINT_INLINE int amd_mixed_dot(HIP_vector_type<char, 4> a, HIP_vector_type<char, 4> b, int addend, bool clamps) {
    return __builtin_amdgcn_sdot4(__LINT_WORD(a), __LINT_WORD(b), addend, clamps);
}

// Each byte of `choices` picks one of the eight bytes; 8 to 11 spread the sign of an odd one, 12 is 0, and more is 0xff.
__LINT_INLINE unsigned __lint_perm(unsigned high, unsigned low, unsigned choices) {
    unsigned result = 0;
    for (int at = 0; at < 32; at += 8) {
        unsigned choice = choices >> at & 0xff, nibble = choice < 8 ? choice : 8 | (2 * choice + 1 & 7);
        result |= (choice < 12 ? __nvvm_prmt(low, high, nibble) & 0xff : choice == 12 ? 0 : 0xff) << at;
    }
    return result;
}
template <class T> __LINT_INLINE T __lint_bfe(T word, unsigned offset, unsigned bits) {
    offset %= 32, bits %= 32;
    if (bits == 0) return 0;
    return offset + bits < 32 ? T((unsigned)word << 32 - offset - bits) >> 32 - bits : word >> offset;
}
#define __builtin_amdgcn_perm(...) __lint_perm(__VA_ARGS__)
#define __builtin_amdgcn_ubfe(...) __lint_bfe<unsigned>(__VA_ARGS__)
#define __builtin_amdgcn_sbfe(...) ((unsigned)__lint_bfe<int>(__VA_ARGS__))
#define __builtin_amdgcn_alignbit(high, low, bits) __funnelshift_r(low, high, bits)
#define __builtin_amdgcn_alignbyte(high, low, bytes) __funnelshift_r(low, high, 8 * (bytes))

__LINT_INLINE float __lint_median(float a, float b, float c) { return fmaxf(fminf(a, b), fminf(fmaxf(a, b), c)); }
__LINT_INLINE __lint_two_halves __lint_truncated_halves(float low, float high) {
    __lint_two_halves result;
    __asm__("cvt.rz.f16x2.f32 %0, %2, %1;" : "=r"(reinterpret_cast<unsigned &>(result)) : "f"(low), "f"(high));
    return result;
}
#define __builtin_amdgcn_fmed3f(...) __lint_median(__VA_ARGS__)
#define __builtin_amdgcn_cvt_pkrtz(...) __lint_truncated_halves(__VA_ARGS__)
#define __builtin_amdgcn_rcpf(...) __frcp_rn(__VA_ARGS__)
#define __builtin_amdgcn_rsqf(...) __lint_rsqrt(__VA_ARGS__)
#define __builtin_amdgcn_sqrtf(...) __lint_sqrt(__VA_ARGS__)
#define __builtin_amdgcn_exp2f(...) __lint_exp2(__VA_ARGS__)
#define __builtin_amdgcn_logf(...) __lint_log2(__VA_ARGS__)
#define __builtin_amdgcn_ldexpf(...) __lint_ldexp(__VA_ARGS__)

// With its top bit, the pattern permutes each four lanes. Without, it holds three masks for each 32: and, or, xor.
__LINT_INLINE int __lint_swizzle(int value, unsigned pattern) {
    unsigned lane = __lint_lane();
    if (pattern >= 0xc000) __lint_unsupported("the rotating modes of `ds_swizzle`");
    if (pattern & 0x8000) return __lint_from_lane(value, lane & ~3 | pattern >> 2 * (lane & 3) & 3);
    return __lint_from_lane(value, lane & ~31 | ((lane & pattern | pattern >> 5) ^ pattern >> 10) & 31);
}
#define __builtin_amdgcn_ds_swizzle(...) __lint_swizzle(__VA_ARGS__)
#define __builtin_amdgcn_ds_bpermute(address, value) __lint_from_lane<int>(value, (address) >> 2)
#define __builtin_amdgcn_readlane(value, lane) __lint_from_lane<int>(value, lane)
#define __builtin_amdgcn_readfirstlane(...) __lint_from_lane<int>(__VA_ARGS__, __builtin_ctzll(__activemask()))
#define __builtin_amdgcn_ballot_w32(...) ((unsigned)__ballot(bool(__VA_ARGS__)))
#define __builtin_amdgcn_ballot_w64(...) __ballot(bool(__VA_ARGS__))
#define __builtin_amdgcn_read_exec() __activemask()
#define __builtin_amdgcn_mbcnt_lo(mask, addend) (__popc((mask) & __lanemask_lt()) + (addend))
#define __builtin_amdgcn_mbcnt_hi(mask, addend) (__popc((mask) & __lanemask_lt() >> 32) + (addend))
#define __builtin_amdgcn_wavefrontsize() ((unsigned)warpSize)

#define __builtin_amdgcn_workitem_id_x() __lint_thread(0)
#define __builtin_amdgcn_workitem_id_y() __lint_thread(1)
#define __builtin_amdgcn_workitem_id_z() __lint_thread(2)
#define __builtin_amdgcn_workgroup_id_x() __lint_block(0)
#define __builtin_amdgcn_workgroup_id_y() __lint_block(1)
#define __builtin_amdgcn_workgroup_id_z() __lint_block(2)
#define __builtin_amdgcn_workgroup_size_x() __lint_block_size(0)
#define __builtin_amdgcn_workgroup_size_y() __lint_block_size(1)
#define __builtin_amdgcn_workgroup_size_z() __lint_block_size(2)

#define __builtin_amdgcn_s_barrier() __lint_block_barrier()
#define __builtin_amdgcn_wave_barrier() __lint_subgroup_barrier()
#define __builtin_amdgcn_s_waitcnt(...) __lint_subgroup_barrier()
#define __builtin_amdgcn_fence(...) (__lint_fence(), __lint_subgroup_barrier())
// These only advise the scheduler or the cache.
#define __builtin_amdgcn_sched_barrier(...) ((void)0)
#define __builtin_amdgcn_sched_group_barrier(...) ((void)0)
#define __builtin_amdgcn_iglp_opt(...) ((void)0)
#define __builtin_amdgcn_s_setprio(...) ((void)0)
#define __builtin_amdgcn_s_sleep(...) ((void)0)
#define __builtin_amdgcn_s_prefetch_data(...) ((void)0)
