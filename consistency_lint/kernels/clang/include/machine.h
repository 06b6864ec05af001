// What the interpreter offers to every language. It compiles as OpenCL C and as C++.
#pragma once

#ifdef __cplusplus
#define __LINT_INLINE static inline __attribute__((host, device, always_inline, convergent))
#else
#define __LINT_INLINE static inline __attribute__((always_inline, convergent))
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
