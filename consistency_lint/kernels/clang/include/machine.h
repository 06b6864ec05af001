// What the interpreter offers to every language. It compiles as OpenCL C and as C++.
#pragma once

// With `nodebug`, a fault in one of these functions is placed at the user's call.
#ifdef __cplusplus
#define __LINT_INLINE static inline __attribute__((host, device, always_inline, convergent, nodebug))
#else
#define __LINT_INLINE static inline __attribute__((always_inline, convergent, nodebug))
#endif

#define __LINT_REGISTER(NAME, REGISTER)                  \
    __LINT_INLINE unsigned NAME(void) {                  \
        unsigned value;                                  \
        __asm__("mov.u32 %0, %%" REGISTER ";" : "=r"(value)); \
        return value;                                    \
    }
__LINT_REGISTER(__lint_subgroup_size, "subgroup_size")
__LINT_REGISTER(__lint_subgroup_index, "warpid")
__LINT_REGISTER(__lint_lane, "laneid")

__LINT_INLINE void __lint_block_barrier(void) { __asm__ volatile("bar.sync 0;" ::: "memory"); }
__LINT_INLINE void __lint_subgroup_barrier(void) { __asm__ volatile("subgroup.barrier;" ::: "memory"); }

__LINT_INLINE unsigned __lint_shuffle(unsigned value, unsigned lane) {
    unsigned result;
    __asm__ volatile("subgroup.shuffle.b32 %0, %1, %2;" : "=r"(result) : "r"(value), "r"(lane));
    return result;
}

__LINT_INLINE unsigned long __lint_ballot(unsigned vote) {
    unsigned long lanes;
    __asm__ volatile("subgroup.ballot.b64 %0, %1;" : "=l"(lanes) : "r"(vote));
    return lanes;
}

// Such as `__lint_reduce_add_f32(value)` and `__lint_exclusive_max_u32(value)`.
#define __LINT_ACROSS(SPAN, OP, KIND, TYPE, CONSTRAINT)                                                        \
    __LINT_INLINE TYPE __lint_##SPAN##_##OP##_##KIND(TYPE value) {                                             \
        TYPE result;                                                                                           \
        __asm__ volatile("subgroup." #SPAN "." #OP "." #KIND " %0, %1;" : "=" CONSTRAINT(result) : CONSTRAINT(value)); \
        return result;                                                                                         \
    }
#define __LINT_SPANS(OP, KIND, TYPE, CONSTRAINT)         \
    __LINT_ACROSS(reduce, OP, KIND, TYPE, CONSTRAINT)    \
    __LINT_ACROSS(inclusive, OP, KIND, TYPE, CONSTRAINT) \
    __LINT_ACROSS(exclusive, OP, KIND, TYPE, CONSTRAINT)
#define __LINT_INTEGERS(OP) __LINT_SPANS(OP, s32, int, "r") __LINT_SPANS(OP, u32, unsigned, "r")
#define __LINT_NUMBERS(OP) __LINT_INTEGERS(OP) __LINT_SPANS(OP, f32, float, "f")
__LINT_NUMBERS(add)
__LINT_NUMBERS(mul)
__LINT_NUMBERS(min)
__LINT_NUMBERS(max)
__LINT_INTEGERS(and)
__LINT_INTEGERS(or)
__LINT_INTEGERS(xor)

// Where a thread stands. An axis is 0, 1 or 2; there is one thread and one block along any other.
#define __LINT_AXES(NAME, REGISTER, BEYOND)                                                            \
    __LINT_INLINE unsigned NAME(unsigned axis) {                                                       \
        return axis == 0   ? __nvvm_read_ptx_sreg_##REGISTER##_x()                                     \
               : axis == 1 ? __nvvm_read_ptx_sreg_##REGISTER##_y()                                     \
               : axis == 2 ? __nvvm_read_ptx_sreg_##REGISTER##_z()                                     \
                           : BEYOND;                                                                   \
    }
__LINT_AXES(__lint_thread, tid, 0)
__LINT_AXES(__lint_block_size, ntid, 1)
__LINT_AXES(__lint_block, ctaid, 0)
__LINT_AXES(__lint_grid_size, nctaid, 1)  // in blocks

__LINT_INLINE unsigned __lint_global_thread(unsigned axis) {
    return __lint_block(axis) * __lint_block_size(axis) + __lint_thread(axis);
}
__LINT_INLINE unsigned __lint_thread_index(void) {
    return (__lint_thread(2) * __lint_block_size(1) + __lint_thread(1)) * __lint_block_size(0) + __lint_thread(0);
}
__LINT_INLINE unsigned __lint_block_threads(void) {
    return __lint_block_size(0) * __lint_block_size(1) * __lint_block_size(2);
}
__LINT_INLINE unsigned __lint_subgroup_count(void) {
    return (__lint_block_threads() + __lint_subgroup_size() - 1) / __lint_subgroup_size();
}

__LINT_INLINE void __lint_fence(void) { __asm__ volatile("membar.gl;" ::: "memory"); }

// Four products of bytes, signed or not, added to a number.
#define __LINT_DP4A(A, B)                                                                      \
    __LINT_INLINE int __lint_dp4a_##A##_##B(unsigned a, unsigned b, int addend) {              \
        __asm__("dp4a." #A "." #B " %0, %1, %2, %0;" : "+r"(addend) : "r"(a), "r"(b));         \
        return addend;                                                                         \
    }
__LINT_DP4A(s32, s32)
__LINT_DP4A(s32, u32)
__LINT_DP4A(u32, u32)

// A statement. It leaves a mark in the PTX of each kernel that reaches it, and such a kernel is not run.
// HIP's prelude redefines the other spellings of `volatile`.
#define __lint_unsupported(WHAT) __asm__ __volatile("// not modelled: " WHAT ::: "memory")

// These take a pointer into any space, and return the old value. Adding takes floats too.
#define __lint_atomic_add(at, value) __atomic_fetch_add(at, value, __ATOMIC_RELAXED)
#define __lint_atomic_sub(at, value) __atomic_fetch_add(at, -(value), __ATOMIC_RELAXED)
#define __lint_atomic_min(at, value) __atomic_fetch_min(at, value, __ATOMIC_RELAXED)
#define __lint_atomic_max(at, value) __atomic_fetch_max(at, value, __ATOMIC_RELAXED)
#define __lint_atomic_and(at, value) __atomic_fetch_and(at, value, __ATOMIC_RELAXED)
#define __lint_atomic_or(at, value) __atomic_fetch_or(at, value, __ATOMIC_RELAXED)
#define __lint_atomic_xor(at, value) __atomic_fetch_xor(at, value, __ATOMIC_RELAXED)
#define __lint_atomic_exchange(at, value) __atomic_exchange_n(at, value, __ATOMIC_RELAXED)
#define __lint_atomic_compare_exchange(at, expected, value)                                             \
    ({                                                                                                  \
        __typeof__(+*(at)) __old = (expected);                                                          \
        __atomic_compare_exchange_n(at, &__old, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);          \
        __old;                                                                                          \
    })

#include "maths.h"
