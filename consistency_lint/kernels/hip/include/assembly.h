// AMD's assembly would stop the compiler even where no kernel reaches it. So the brackets that follow `asm` or
// `asm volatile` are replaced. This comes after the other headers, whose own assembly is PTX.
#pragma once

// Whether the first string of an `asm` is empty, or is one instruction that only waits.
__LINT_MEMBER constexpr bool __lint_only_waits(const char *text) {
    int end = 1;
    while (text[end] && text[end] != '"' && text[end] != '\\' && text[end] != ';') end++;
    int next = end + 1 + (text[end] && text[end + 1] == ' ');
    if (text[0] != '"' || text[end] != '"' || text[next] == '"') return false;
    return end == 1 || !__builtin_strncmp(text, "\"s_wait", 7) || !__builtin_strncmp(text, "\"s_nop", 6);
}
template <bool ONLY_WAITS> __LINT_INLINE int __lint_assembly() {
    if (!ONLY_WAITS) __lint_unsupported("AMD's assembly");
    return 0;
}

#define __LINT_INSTEAD(...) ("" ::"r"(__lint_assembly<__lint_only_waits(#__VA_ARGS__)>()) : "memory")
#define asm(...) asm __LINT_INSTEAD(__VA_ARGS__)
#define __asm(...) __asm __LINT_INSTEAD(__VA_ARGS__)
#define __asm__(...) __asm__ __LINT_INSTEAD(__VA_ARGS__)
#define volatile(...) volatile __LINT_INSTEAD(__VA_ARGS__)
#define __volatile__(...) __volatile__ __LINT_INSTEAD(__VA_ARGS__)
