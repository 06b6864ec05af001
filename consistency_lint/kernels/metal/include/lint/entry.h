// What an entry needs to call a kernel: the type of each parameter, and the values of the position attributes.
#pragma once
#include <machine.h>

#include <metal_types>

// One of the compiler's own functions, which some libraries call.
#define __LINT_DECLARED(NAME) template <class T, class... Rest> T NAME(T, Rest...);

namespace __lint {

template <class Function, int At> struct ParameterOf;
template <class... Each, int At> struct ParameterOf<void(Each...), At> { using type = __type_pack_element<At, Each...>; };
template <class Function, int At> using Parameter = typename ParameterOf<Function, At>::type;

// What a pointer or a reference leads to.
template <class P> using Target = metal::remove_cv_t<metal::remove_pointer_t<metal::remove_reference_t<P>>>;

template <class P> P bound(const void* address) {
    if constexpr (__is_reference(P)) return *(Target<P>*)address;
    else return (P)address;
}

// Room for what a host would put in a buffer. It is zero, and no constructor is called.
template <class P, int Count> struct Room {
    alignas(Target<P>) char bytes[Count * sizeof(Target<P>)] = {};
    Target<P>& operator[](int at) { return ((Target<P>*)bytes)[at]; }
};

// A scalar takes x, and a vector as many axes as it has.
template <class P> auto position(uint3 axes) { __LINT_EACH_LANE(Target<P>, axes[at]) }

#define __LINT_XYZ(OF) OF(0), OF(1), OF(2)
#define __LINT_ATTRIBUTE(NAME, ...) inline uint3 NAME() { return uint3(__VA_ARGS__); }

__LINT_ATTRIBUTE(thread_position_in_threadgroup, __LINT_XYZ(__lint_thread))
__LINT_ATTRIBUTE(threadgroup_position_in_grid, __LINT_XYZ(__lint_block))
__LINT_ATTRIBUTE(threads_per_threadgroup, __LINT_XYZ(__lint_block_size))
__LINT_ATTRIBUTE(threadgroups_per_grid, __LINT_XYZ(__lint_grid_size))
__LINT_ATTRIBUTE(threads_per_grid, threadgroups_per_grid() * threads_per_threadgroup())
__LINT_ATTRIBUTE(thread_position_in_grid, __LINT_XYZ(__lint_global_thread))
__LINT_ATTRIBUTE(grid_size, threads_per_grid())
__LINT_ATTRIBUTE(grid_origin, 0)

// These name no axis, so they do not suggest that a kernel wants a threadgroup of several.
__LINT_ATTRIBUTE(threads_per_simdgroup, 32)
__LINT_ATTRIBUTE(thread_execution_width, 32)
__LINT_ATTRIBUTE(thread_index_in_simdgroup, __lint_lane())
__LINT_ATTRIBUTE(simdgroup_index_in_threadgroup, __lint_subgroup_index())
__LINT_ATTRIBUTE(thread_index_in_threadgroup, 32 * __lint_subgroup_index() + __lint_lane())
__LINT_ATTRIBUTE(thread_index_in_quadgroup, __lint_lane() % 4)
__LINT_ATTRIBUTE(quadgroup_index_in_threadgroup, thread_index_in_threadgroup() / 4)
__LINT_ATTRIBUTE(simdgroups_per_threadgroup, (__lint_block_threads() + 31) / 32)
__LINT_ATTRIBUTE(quadgroups_per_threadgroup, (__lint_block_threads() + 3) / 4)

// Every threadgroup is whole.
__LINT_ATTRIBUTE(dispatch_threads_per_threadgroup, threads_per_threadgroup())
__LINT_ATTRIBUTE(dispatch_simdgroups_per_threadgroup, simdgroups_per_threadgroup())
__LINT_ATTRIBUTE(dispatch_quadgroups_per_threadgroup, quadgroups_per_threadgroup())

}  // namespace __lint
