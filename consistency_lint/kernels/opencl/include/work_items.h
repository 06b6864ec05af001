// Where a work-item stands, and how it works with the others.
#pragma once

__LINT_BUILTIN size_t get_local_id(uint axis) { return __lint_thread(axis); }
__LINT_BUILTIN size_t get_local_size(uint axis) { return __lint_block_size(axis); }
__LINT_BUILTIN size_t get_enqueued_local_size(uint axis) { return __lint_block_size(axis); }
__LINT_BUILTIN size_t get_group_id(uint axis) { return __lint_block(axis); }
__LINT_BUILTIN size_t get_num_groups(uint axis) { return __lint_grid_size(axis); }
__LINT_BUILTIN size_t get_global_id(uint axis) { return __lint_global_thread(axis); }
__LINT_BUILTIN size_t get_global_size(uint axis) { return __lint_grid_size(axis) * __lint_block_size(axis); }
__LINT_BUILTIN size_t get_global_offset(uint axis) { return 0; }
__LINT_BUILTIN size_t get_local_linear_id(void) { return __lint_thread_index(); }
__LINT_BUILTIN size_t get_global_linear_id(void) {
    return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
}

// A statement, or a value like the one given, in a kernel that is then not run.
#define __LINT_NOT_MODELLED(WHAT, VALUE) ({ __lint_unsupported(WHAT); VALUE; })
#define get_work_dim() __LINT_NOT_MODELLED("`get_work_dim`", 1u)
#define __LINT_COLLECTIVE(value, ...) __LINT_NOT_MODELLED("the collective functions of a work-group", value)
#define work_group_all __LINT_COLLECTIVE
#define work_group_any __LINT_COLLECTIVE
#define work_group_broadcast __LINT_COLLECTIVE
#define work_group_reduce_add __LINT_COLLECTIVE
#define work_group_reduce_min __LINT_COLLECTIVE
#define work_group_reduce_max __LINT_COLLECTIVE
#define work_group_scan_inclusive_add __LINT_COLLECTIVE
#define work_group_scan_exclusive_add __LINT_COLLECTIVE

typedef uint cl_mem_fence_flags;
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define CLK_IMAGE_MEM_FENCE 4
typedef enum {
    memory_scope_work_item,
    memory_scope_work_group,
    memory_scope_device,
    memory_scope_all_svm_devices,
    memory_scope_sub_group
} memory_scope;
typedef enum { memory_order_relaxed, memory_order_acquire = 2, memory_order_release, memory_order_acq_rel, memory_order_seq_cst } memory_order;

__LINT_BUILTIN void barrier(cl_mem_fence_flags flags) { __lint_block_barrier(); }
#define work_group_barrier(...) __lint_block_barrier()
#define mem_fence(flags) __lint_fence()
#define read_mem_fence(flags) __lint_fence()
#define write_mem_fence(flags) __lint_fence()
#define atomic_work_item_fence(...) __lint_fence()
#define prefetch(...) ((void)0)
#define printf(...) 0

// Each work-item copies its share at once, so waiting for the copy is waiting for the others.
#define async_work_group_copy(to, from, count, event)                                              \
    ({                                                                                             \
        for (size_t __at = __lint_thread_index(); __at < (count); __at += __lint_block_threads()) \
            (to)[__at] = (from)[__at];                                                             \
        (event_t)0;                                                                                \
    })
#define wait_group_events(...) __lint_block_barrier()

#define __LINT_ATOMIC(NAME, T, RESULT)                                             \
    __LINT_BUILTIN T atomic_##NAME(volatile T *at, T value) { return RESULT; }     \
    __LINT_BUILTIN T atom_##NAME(volatile T *at, T value) { return RESULT; }
#define __LINT_ATOMICS(T)                                                                                     \
    __LINT_ATOMIC(add, T, __lint_atomic_add(at, value)) __LINT_ATOMIC(sub, T, __lint_atomic_sub(at, value))   \
    __LINT_ATOMIC(min, T, __lint_atomic_min(at, value)) __LINT_ATOMIC(max, T, __lint_atomic_max(at, value))   \
    __LINT_ATOMIC(and, T, __lint_atomic_and(at, value)) __LINT_ATOMIC(or, T, __lint_atomic_or(at, value))     \
    __LINT_ATOMIC(xor, T, __lint_atomic_xor(at, value)) __LINT_ATOMIC(xchg, T, __lint_atomic_exchange(at, value)) \
    __LINT_BUILTIN T atomic_inc(volatile T *at) { return atomic_add(at, (T)1); }                              \
    __LINT_BUILTIN T atomic_dec(volatile T *at) { return atomic_sub(at, (T)1); }                              \
    __LINT_BUILTIN T atomic_cmpxchg(volatile T *at, T expected, T value) { return __lint_atomic_compare_exchange(at, expected, value); }
__LINT_ATOMICS(int)
__LINT_ATOMICS(uint)
__LINT_ATOMICS(long)
__LINT_ATOMICS(ulong)
__LINT_BUILTIN float atomic_xchg(volatile float *at, float value) {
    return __builtin_astype(atomic_xchg((volatile uint *)at, __builtin_astype(value, uint)), float);
}
#define atom_inc atomic_inc
#define atom_dec atomic_dec
#define atom_cmpxchg atomic_cmpxchg

// Those of OpenCL C 2.0. The order and the scope that may follow change nothing here.
#define atomic_init __c11_atomic_init
#define atomic_load(at, ...) __c11_atomic_load(at, __ATOMIC_RELAXED)
#define atomic_store(at, value, ...) __c11_atomic_store(at, value, __ATOMIC_RELAXED)
#define atomic_exchange(at, value, ...) __c11_atomic_exchange(at, value, __ATOMIC_RELAXED)
#define atomic_fetch_add(at, value, ...) __c11_atomic_fetch_add(at, value, __ATOMIC_RELAXED)
#define atomic_fetch_sub(at, value, ...) __c11_atomic_fetch_sub(at, value, __ATOMIC_RELAXED)
#define atomic_fetch_min(at, value, ...) __c11_atomic_fetch_min(at, value, __ATOMIC_RELAXED)
#define atomic_fetch_max(at, value, ...) __c11_atomic_fetch_max(at, value, __ATOMIC_RELAXED)
#define atomic_fetch_and(at, value, ...) __c11_atomic_fetch_and(at, value, __ATOMIC_RELAXED)
#define atomic_fetch_or(at, value, ...) __c11_atomic_fetch_or(at, value, __ATOMIC_RELAXED)
#define atomic_fetch_xor(at, value, ...) __c11_atomic_fetch_xor(at, value, __ATOMIC_RELAXED)
#define atomic_compare_exchange_strong(at, expected, value, ...) \
    __c11_atomic_compare_exchange_strong(at, expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
#define atomic_compare_exchange_weak atomic_compare_exchange_strong
#define atomic_load_explicit atomic_load
#define atomic_store_explicit atomic_store
#define atomic_exchange_explicit atomic_exchange
#define atomic_fetch_add_explicit atomic_fetch_add
#define atomic_fetch_sub_explicit atomic_fetch_sub
#define atomic_fetch_min_explicit atomic_fetch_min
#define atomic_fetch_max_explicit atomic_fetch_max
#define atomic_fetch_and_explicit atomic_fetch_and
#define atomic_fetch_or_explicit atomic_fetch_or
#define atomic_fetch_xor_explicit atomic_fetch_xor
#define atomic_compare_exchange_strong_explicit atomic_compare_exchange_strong
#define atomic_compare_exchange_weak_explicit atomic_compare_exchange_strong
