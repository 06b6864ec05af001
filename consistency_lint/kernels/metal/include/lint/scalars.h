// The scalar types. `char` is signed, and `long` has 64 bits.
#pragma once

namespace __lint::types {
typedef unsigned char uchar, uint8_t;
typedef unsigned short ushort, uint16_t;
typedef unsigned int uint, uint32_t;
typedef unsigned long ulong, uint64_t, size_t, uintptr_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, ptrdiff_t, intptr_t;
typedef _Float16 half;
typedef __bf16 bfloat;
typedef decltype(nullptr) nullptr_t;
}  // namespace __lint::types

namespace __lint {

// A `static_cast`. clang has none between half and bfloat, so that one goes through float.
template <class To, class From> constexpr To converted(From value) {
    constexpr bool is_narrow = __is_same(From, types::half) || __is_same(From, types::bfloat);
    if constexpr (is_narrow && __is_floating_point(To) && !__is_same(To, From)) return To(float(value));
    else return static_cast<To>(value);
}

}  // namespace __lint

using namespace __lint::types;

namespace metal {
using namespace __lint::types;

// A promise that every thread has the same value.
template <class T> using uniform = T;
template <class T> constexpr T make_uniform(T value) { return value; }
}  // namespace metal
