// Khronos's sub-groups, and Intel's.
#pragma once

__LINT_BUILTIN uint get_max_sub_group_size(void) { return __lint_subgroup_size(); }
__LINT_BUILTIN uint get_num_sub_groups(void) { return __lint_subgroup_count(); }
__LINT_BUILTIN uint get_enqueued_num_sub_groups(void) { return __lint_subgroup_count(); }
__LINT_BUILTIN uint get_sub_group_id(void) { return __lint_subgroup_index(); }
__LINT_BUILTIN uint get_sub_group_local_id(void) { return __lint_lane(); }
// The last of a work-group may be short.
__LINT_BUILTIN uint get_sub_group_size(void) {
    return min(__lint_subgroup_size(), __lint_block_threads() - __lint_subgroup_index() * __lint_subgroup_size());
}

#define sub_group_barrier(...) __lint_subgroup_barrier()
__LINT_BUILTIN int sub_group_any(int vote) { return __lint_ballot(vote) != 0; }
__LINT_BUILTIN int sub_group_all(int vote) { return __lint_ballot(!vote) == 0; }
__LINT_BUILTIN uint4 sub_group_ballot(int vote) { return (uint4)(__builtin_astype(__lint_ballot(vote), uint2), 0, 0); }
__LINT_BUILTIN uint __lint_first_lane(void) { return ctz(__lint_ballot(1)); }
__LINT_BUILTIN int sub_group_elect(void) { return __lint_lane() == __lint_first_lane(); }
#define sub_group_non_uniform_any sub_group_any
#define sub_group_non_uniform_all sub_group_all

// Of any scalar or vector. It is undefined if there is no such lane.
#define __lint_from_lane(value, lane)                                                 \
    ({                                                                                \
        __auto_type __moved = (value);                                                \
        uint __source = (lane), __words[(sizeof(__moved) + 3) / 4] = {0};             \
        __builtin_memcpy(__words, &__moved, sizeof(__moved));                         \
        _Pragma("unroll") for (int __at = 0; __at < sizeof(__words) / 4; __at++)      \
            __words[__at] = __lint_shuffle(__words[__at], __source);                  \
        __builtin_memcpy(&__moved, __words, sizeof(__moved));                         \
        __moved;                                                                      \
    })
#define sub_group_broadcast __lint_from_lane
#define sub_group_non_uniform_broadcast __lint_from_lane
#define sub_group_broadcast_first(value) __lint_from_lane(value, __lint_first_lane())
#define sub_group_shuffle __lint_from_lane
#define sub_group_shuffle_xor(value, bits) __lint_from_lane(value, __lint_lane() ^ (bits))
#define sub_group_shuffle_up(value, by) __lint_from_lane(value, __lint_lane() - (by))
#define sub_group_shuffle_down(value, by) __lint_from_lane(value, __lint_lane() + (by))
#define intel_sub_group_shuffle __lint_from_lane
#define intel_sub_group_shuffle_xor sub_group_shuffle_xor
// Two values side by side make a sub-group of twice the width.
#define __lint_from_either(first, second, lane)                                              \
    ({                                                                                       \
        uint __place = (lane), __width = __lint_subgroup_size();                             \
        __auto_type __first = __lint_from_lane(first, __place % __width);                    \
        __auto_type __second = __lint_from_lane(second, __place % __width);                  \
        __place < __width ? __first : __second;                                              \
    })
#define intel_sub_group_shuffle_down(own, next, by) __lint_from_either(own, next, __lint_lane() + (by))
#define intel_sub_group_shuffle_up(previous, own, by) \
    __lint_from_either(previous, own, __lint_subgroup_size() + __lint_lane() - (by))

// A narrow type is combined as one of 32 bits. The first lane of an exclusive scan gets the type's own `IDENTITY`.
#define __LINT_COMBINATIONS(OP, T, KIND, IDENTITY)                                                             \
    __LINT_BUILTIN T sub_group_reduce_##OP(T x) { return __lint_reduce_##OP##_##KIND(x); }                     \
    __LINT_BUILTIN T sub_group_non_uniform_reduce_##OP(T x) { return sub_group_reduce_##OP(x); }               \
    __LINT_BUILTIN T sub_group_scan_inclusive_##OP(T x) { return __lint_inclusive_##OP##_##KIND(x); }          \
    __LINT_BUILTIN T sub_group_scan_exclusive_##OP(T x) {                                                      \
        T before = __lint_exclusive_##OP##_##KIND(x);                                                          \
        return __lint_lane() ? before : IDENTITY;                                                              \
    }
#define __LINT_ALL_COMBINATIONS(T, KIND, LEAST, MOST) \
    __LINT_COMBINATIONS(add, T, KIND, 0) __LINT_COMBINATIONS(min, T, KIND, MOST) __LINT_COMBINATIONS(max, T, KIND, LEAST)
__LINT_ALL_COMBINATIONS(char, s32, CHAR_MIN, CHAR_MAX)
__LINT_ALL_COMBINATIONS(uchar, u32, 0, UCHAR_MAX)
__LINT_ALL_COMBINATIONS(short, s32, SHRT_MIN, SHRT_MAX)
__LINT_ALL_COMBINATIONS(ushort, u32, 0, USHRT_MAX)
__LINT_ALL_COMBINATIONS(int, s32, INT_MIN, INT_MAX)
__LINT_ALL_COMBINATIONS(uint, u32, 0, UINT_MAX)
__LINT_ALL_COMBINATIONS(half, f32, -INFINITY, INFINITY)
__LINT_ALL_COMBINATIONS(float, f32, -INFINITY, INFINITY)

// Element `i` of each lane lies a whole sub-group after its element `i - 1`.
#define __LINT_BLOCK_PLACE(at, i) at[__lint_lane() + (i) * __lint_subgroup_size()]
#define __LINT_VECTOR_BLOCKS(N, SUFFIX, T)                                                                         \
    __LINT_BUILTIN T##N intel_sub_group_block_read##SUFFIX##N(const T *from) __LINT_BY_ELEMENT(N, T, __LINT_BLOCK_PLACE(from, i)) \
    __LINT_BUILTIN void intel_sub_group_block_write##SUFFIX##N(T *to, T##N x) {                                    \
        _Pragma("unroll") for (int i = 0; i < N; i++) __LINT_BLOCK_PLACE(to, i) = x[i];                            \
    }
#define __LINT_BLOCKS(SUFFIX, T)                                                                                   \
    __LINT_BUILTIN T intel_sub_group_block_read##SUFFIX(const T *from) { return __LINT_BLOCK_PLACE(from, 0); }     \
    __LINT_BUILTIN void intel_sub_group_block_write##SUFFIX(T *to, T x) { __LINT_BLOCK_PLACE(to, 0) = x; }         \
    __LINT_WIDTHS(__LINT_VECTOR_BLOCKS, SUFFIX, T)
__LINT_BLOCKS(, uint)
__LINT_BLOCKS(_ui, uint)
__LINT_BLOCKS(_us, ushort)
__LINT_BLOCKS(_uc, uchar)
