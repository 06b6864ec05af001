"""NVRTC and our HIP have no C or C++ library. These stand in for the headers that kernels ordinarily include."""

_WIDTHS = {8: "char", 16: "short", 32: "int", 64: "__LINT_INT64"}
_INT64 = "#ifdef __HIP__\n#define __LINT_INT64 long\n#else\n#define __LINT_INT64 long long\n#endif\n"


def _defines(values: dict[str, object]) -> str:
    return "".join(f"#ifndef {name}\n#define {name} {value}\n#endif\n" for name, value in values.items())


def _in_std(names: str) -> str:
    return "namespace std {" + "".join(f" using ::{name};" for name in names.split()) + " }\n"


def _integers(bits: int) -> str:
    suffix = "LL" if bits == 64 else ""
    unsigned_suffix = f"U{suffix}" if bits >= 32 else ""
    types = f"typedef signed {_WIDTHS[bits]} int{bits}_t; typedef unsigned {_WIDTHS[bits]} uint{bits}_t;\n"
    bounds: dict[str, object] = {
        f"INT{bits}_MAX": f"{2 ** (bits - 1) - 1}{suffix}",
        f"INT{bits}_MIN": f"(-INT{bits}_MAX - 1)",
        f"UINT{bits}_MAX": f"{2**bits - 1}{unsigned_suffix}",
    }
    return types + _in_std(f"int{bits}_t uint{bits}_t") + _defines(bounds)


def _from_libcudacxx(name: str) -> str:
    return f"#include <cuda/std/{name}>\nnamespace std {{ using namespace ::cuda::std; }}\n"


_FUNCTIONS = (
    "abs fabs fmin fmax sqrt exp exp2 log log2 pow sin cos tanh erf floor ceil round rint trunc ldexp isnan isinf"
)
_C = {
    "stdint": _INT64
    + "".join(map(_integers, _WIDTHS))
    + "typedef int64_t intptr_t; typedef uint64_t uintptr_t;\n"
    + _in_std("intptr_t uintptr_t size_t"),
    "math": _in_std(_FUNCTIONS)
    + _defines(
        {
            "INFINITY": "__builtin_bit_cast(float, 0x7f800000)",
            "HUGE_VALF": "INFINITY",
            "NAN": "__builtin_bit_cast(float, 0x7fc00000)",
            "M_PI": 3.141592653589793,
            "M_E": 2.718281828459045,
            "M_LN2": 0.6931471805599453,
            "M_LOG2E": 1.4426950408889634,
            "M_SQRT2": 1.4142135623730951,
            "M_SQRT1_2": 0.7071067811865476,
            "M_2_SQRTPI": 1.1283791670955126,
        }
    ),
    "float": _defines(
        {
            "FLT_MAX": "3.402823466e+38F",
            "FLT_MIN": "1.175494351e-38F",
            "FLT_EPSILON": "1.192092896e-07F",
            "DBL_MAX": 1.7976931348623157e308,
            "DBL_MIN": 2.2250738585072014e-308,
            "DBL_EPSILON": 2.220446049250313e-16,
        }
    ),
    "limits": _defines(
        {
            "CHAR_BIT": 8,
            "SCHAR_MIN": "(-128)",
            "SCHAR_MAX": 127,
            "UCHAR_MAX": 255,
            "SHRT_MIN": "(-32768)",
            "SHRT_MAX": 32767,
            "USHRT_MAX": 65535,
            "INT_MAX": 2147483647,
            "INT_MIN": "(-INT_MAX - 1)",
            "UINT_MAX": "4294967295U",
        }
    ),
    "stddef": _in_std("size_t ptrdiff_t"),
    "string": _in_std("memcpy memset"),
    # What kernels use from these is built in.
    **dict.fromkeys(("stdio", "stdlib", "assert", "stdbool"), ""),
}

C_HEADERS = {
    **{f"{name}.h": f"#pragma once\n{text}" for name, text in _C.items()},
    **{f"c{name}": f"#include <{name}.h>\n" for name in _C},
}
HEADERS = {
    **C_HEADERS,
    **{name: _from_libcudacxx(name) for name in ("limits", "type_traits", "utility", "array")},
}
ALWAYS_INCLUDED = "#include <math.h>\n#include <limits.h>\n"  # as by nvcc
