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

using namespace __lint::types;
namespace metal {
using namespace __lint::types;
}
