// What the lanes of a wavefront do together.
#pragma once

#ifdef __AMDGCN_WAVEFRONT_SIZE
static constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE;
#else
// The comment stays in the PTX of each kernel that asks, which then claims to serve both widths.
struct __lint_width_at_run_time {
    __LINT_MEMBER operator int() const {
        int lanes;
        __asm__("mov.u32 %0, %%subgroup_size; // warpSize" : "=r"(lanes));
        return lanes;
    }
};
static constexpr __device__ __lint_width_at_run_time warpSize{};
#endif

__LINT_INLINE unsigned __lane_id() { return __lint_lane(); }
__LINT_INLINE unsigned long long __ballot(int vote) { return __lint_ballot(vote); }
__LINT_INLINE unsigned long long __ballot64(int vote) { return __lint_ballot(vote); }
__LINT_INLINE unsigned long long __activemask() { return __lint_ballot(1); }
__LINT_INLINE int __any(int vote) { return __lint_ballot(vote) != 0; }
__LINT_INLINE int __all(int vote) { return __lint_ballot(!vote) == 0; }
__LINT_INLINE unsigned long long __lanemask_lt() { return (1ull << __lint_lane()) - 1; }
__LINT_INLINE void __syncwarp(unsigned long long = 0) { __lint_subgroup_barrier(); }

// A lane's number wraps at the width of the wavefront, as in the hardware.
template <class T> __LINT_INLINE T __lint_from_lane(T value, unsigned lane) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    for (unsigned &word : words) word = __lint_shuffle(word, lane & __lint_subgroup_size() - 1);
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
}

// `width` cuts the wavefront into groups. A lane whose source is outside its group keeps its own value.
template <class T> __LINT_INLINE T __shfl(T value, int source, int width = __lint_subgroup_size()) {
    return __lint_from_lane(value, (__lint_lane() & ~(width - 1)) + (source & width - 1));
}
template <class T> __LINT_INLINE T __shfl_up(T value, unsigned by, int width = __lint_subgroup_size()) {
    unsigned lane = __lint_lane();
    return __lint_from_lane(value, (lane & width - 1) < by ? lane : lane - by);
}
template <class T> __LINT_INLINE T __shfl_down(T value, unsigned by, int width = __lint_subgroup_size()) {
    unsigned lane = __lint_lane();
    return __lint_from_lane(value, (lane & width - 1) + by >= width ? lane : lane + by);
}
// Here an earlier group may be read, and not a later one.
template <class T> __LINT_INLINE T __shfl_xor(T value, int bits, int width = __lint_subgroup_size()) {
    unsigned lane = __lint_lane(), source = lane ^ bits;
    return __lint_from_lane(value, source >= (lane + width & ~(width - 1)) ? lane : source);
}

// The mask must name the lanes that are active, so it changes nothing.
#define __LINT_WITH_A_MASK(NAME) \
    template <class... Each> __LINT_INLINE auto NAME##_sync(unsigned long long, Each... each) { return NAME(each...); }
__LINT_WITH_A_MASK(__shfl)
__LINT_WITH_A_MASK(__shfl_up)
__LINT_WITH_A_MASK(__shfl_down)
__LINT_WITH_A_MASK(__shfl_xor)
__LINT_INLINE unsigned long long __ballot_sync(unsigned long long mask, int vote) { return __ballot(vote) & mask; }
__LINT_INLINE int __any_sync(unsigned long long mask, int vote) { return __ballot_sync(mask, vote) != 0; }
__LINT_INLINE int __all_sync(unsigned long long mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
