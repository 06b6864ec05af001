// Compiled for the host by gcc and to PTX by nvcc or NVRTC. Each case maps three words to one.
#ifdef __CUDACC__
#define FN __device__
#define CALLED __device__ __noinline__
#define POPCOUNT __popcll
#define LEADING __clz
#define HIGH __umul64hi
#else
#include <math.h>
#define FN static
#define CALLED static
#define POPCOUNT __builtin_popcountll
#define LEADING(x) ((x) ? __builtin_clz(x) : 32)
#define HIGH(a, b) (u64)((unsigned __int128)(a) * (b) >> 64)
#endif

typedef unsigned u32;
typedef unsigned long long u64;

FN float real(u32 bits) { union { u32 u; float f; } v; v.u = bits; return v.f; }
FN u32 word(float f) { union { u32 u; float f; } v; v.f = f; return f != f ? 1 : v.u; }
FN u32 fold(u64 v) { return (u32)v ^ (u32)(v >> 32); }
FN u32 wide(double d) { union { u64 u; double d; } v; v.d = d; return d != d ? 1 : fold(v.u); }
CALLED u32 gcd(u32 a, u32 b) { while (b) { u32 r = a % b; a = b; b = r; } return a; }

FN u32 one(int which, u32 a, u32 b, u32 c) {
    u64 l = (u64)a << 32 | b, m = (u64)c << 32 | a;
    float x = real(a), y = real(b), z = real(c), near = (int)a / 65536.0f;
    switch (which) {
    case 0: return a * b + c - (a ^ ~b);
    case 1: return (a >> (b & 31)) ^ (u32)((int)c >> (a & 31)) ^ b << (c & 31);
    case 2: return a / (b | 1) + c % (a | 1);
    case 3: return (int)a / ((int)b / 4 * 2 | 5) ^ (int)c % 1000 ^ (int)a / 7;
    case 4: return fold(l * m + (l >> (c & 63)) + (u64)((long long)m >> (b & 63)));
    case 5: return fold(l / (m | 1) + l % (c | 1)) ^ fold(HIGH(l, m)) ^ fold((long long)l / 1000);
    case 6: return (signed char)a * (short)b + (unsigned char)(c >> 8) - (signed char)(a >> 13);
    case 7: return a << (c & 31) | a >> (-c & 31);
    case 8: return a >> 24 | (a >> 8 & 0xff00) | (a << 8 & 0xff0000) | a << 24;
    case 9: return POPCOUNT(l) * 64 + LEADING(c >> (a & 31));
    case 10: return ((int)a < (int)b ? a : b) + (a > c ? a : c) + (l < m) + ((long long)l >= (long long)m) * 2;
    case 11: return word(x + y) ^ word(y - z) * 3;
    case 12: return word(x * y) ^ word(x / z) * 3;
    case 13: return word(fmaf(x, y, z)) ^ word(fmaf(near, near, -(float)b));
    case 14: return word(sqrtf(fabsf(x))) ^ word(copysignf(y, z));
    case 15: return (x < y) | (x >= y) << 1 | (x != z) << 2 | !(y > z) << 3 | (x == x) << 4;
    case 16: return word((float)(int)a) ^ word((float)b) * 3 ^ word((float)l) * 5 ^ word((float)(long long)m) * 7;
    case 17: return (int)near ^ word(floorf(near)) ^ word(ceilf(near)) * 3 ^ word(rintf(near)) * 5;
    case 18: return wide(fma((double)x, (double)l, (double)z)) ^ wide((double)y / (double)(m | 1)) * 3;
    case 19: return word((float)((double)x + (double)y)) ^ wide(sqrt((double)l));
    case 20: return gcd(a & 0xffff, b & 0xfff) + gcd(c & 255, 60);
    case 21: {
        u32 slots[8];
        for (int i = 0; i < 8; i++) slots[i] = a * (i + 1);
        for (u32 i = 0; i < (b & 7); i++) slots[c >> 3 * i & 7] += slots[a >> 3 * i & 7];
        return slots[c & 7];
    }
    default: {
        u32 steps = 0;
        for (u32 n = (a & 63) + 1; n != 1; steps++) n = n & 1 ? 3 * n + 1 : n / 2;
        return steps;
    }
    }
}

#define CASES 23
#ifdef __CUDACC__
// A 3D grid of 2D blocks, so that every index register is used.
extern "C" __global__ void cases(u32* out, const u32* in) {
    int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x * blockDim.y + threadIdx.y * blockDim.x + threadIdx.x;
    out[i * CASES + blockIdx.z] = one(blockIdx.z, in[3 * i], in[3 * i + 1], in[3 * i + 2]);
}
#else
void cases(u32* out, const u32* in, int n) {
    for (int i = 0; i < n * CASES; i++) out[i] = one(i % CASES, in[i / CASES * 3], in[i / CASES * 3 + 1], in[i / CASES * 3 + 2]);
}
#endif
