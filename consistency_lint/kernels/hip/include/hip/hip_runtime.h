// The device's part is in the prelude. This is enough of the host's for a launcher to ask for its templates.
#pragma once

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <type_traits>

typedef struct ihipStream_t *hipStream_t;
typedef enum hipError_t { hipSuccess, hipErrorInvalidValue } hipError_t;
hipError_t hipGetLastError();
hipError_t hipPeekAtLastError();
hipError_t hipDeviceSynchronize();
hipError_t hipStreamSynchronize(hipStream_t);
const char *hipGetErrorString(hipError_t);

// clang turns `<<<>>>` into one of these.
extern "C" int cudaConfigureCall(dim3 grid, dim3 block, size_t shared = 0, hipStream_t = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, hipStream_t = nullptr);
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipLaunchKernelGGL(kernel, ...) __LINT_LAUNCH((kernel), __VA_ARGS__)
#define __LINT_LAUNCH(kernel, grid, block, shared, stream, ...) kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)
