#pragma once

#include "../small_floats.h"
#include "hip_runtime.h"

__LINT_SMALL_FLOAT(__hip_bfloat16, __hip_bfloat162, __bf16)
__LINT_SMALL_FUNCTIONS(__hip_bfloat16, __hip_bfloat162)
__LINT_SMALL_CONVERSIONS(__hip_bfloat16, __hip_bfloat162, bfloat16)
