// Images are not modelled. This is enough for a source that has them to compile, so that its other kernels are run.
#pragma once

#define CLK_NORMALIZED_COORDS_FALSE 0
#define CLK_NORMALIZED_COORDS_TRUE 1
#define CLK_ADDRESS_NONE 0
#define CLK_ADDRESS_CLAMP_TO_EDGE 2
#define CLK_ADDRESS_CLAMP 4
#define CLK_ADDRESS_REPEAT 6
#define CLK_ADDRESS_MIRRORED_REPEAT 8
#define CLK_FILTER_NEAREST 0x10
#define CLK_FILTER_LINEAR 0x20

#define __LINT_OF_AN_IMAGE(T) __LINT_NOT_MODELLED("images", (T)0)
#define read_imagef(...) __LINT_OF_AN_IMAGE(float4)
#define read_imageh(...) __LINT_OF_AN_IMAGE(half4)
#define read_imagei(...) __LINT_OF_AN_IMAGE(int4)
#define read_imageui(...) __LINT_OF_AN_IMAGE(uint4)
#define write_imagef(...) __LINT_OF_AN_IMAGE(void)
#define write_imageh(...) __LINT_OF_AN_IMAGE(void)
#define write_imagei(...) __LINT_OF_AN_IMAGE(void)
#define write_imageui(...) __LINT_OF_AN_IMAGE(void)
#define get_image_width(...) __LINT_OF_AN_IMAGE(int)
#define get_image_height(...) __LINT_OF_AN_IMAGE(int)
#define get_image_depth(...) __LINT_OF_AN_IMAGE(int)
#define get_image_array_size(...) __LINT_OF_AN_IMAGE(size_t)
#define get_image_dim(...) __LINT_OF_AN_IMAGE(int2)
