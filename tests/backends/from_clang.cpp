// Compiled by clang for the host and to PTX. Each case maps three words to one, in a way that has its own instructions.
#ifdef __CUDA__
#pragma clang force_cuda_host_device begin
#define SHARED __attribute__((shared))
typedef __bf16 bf16;
#else
#define SHARED static
struct bf16 {  // the host's library may lack the conversion
    unsigned short bits;
    bf16(float x) {
        unsigned u = __builtin_bit_cast(unsigned, x);
        bits = (u + 0x7fff + (u >> 16 & 1)) >> 16;
    }
    operator float() const { return __builtin_bit_cast(float, unsigned(bits) << 16); }
};
#endif
#define CALLED static __attribute__((noinline))
#define AS(TYPE, ...) __builtin_bit_cast(TYPE, __VA_ARGS__)
#define VECTOR(NAME, TYPE, LENGTH) typedef TYPE NAME __attribute__((ext_vector_type(LENGTH)))
#define TO(TYPE, x) __builtin_convertvector(x, TYPE)
#define EACH(NAME, ...) __builtin_elementwise_##NAME(__VA_ARGS__)

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef unsigned __int128 u128;
typedef _Float16 half;
VECTOR(char4, signed char, 4); VECTOR(uchar4, u8, 4); VECTOR(uchar8, u8, 8); VECTOR(uchar16, u8, 16);
VECTOR(short2, short, 2); VECTOR(ushort2, u16, 2); VECTOR(short4, short, 4); VECTOR(int4, int, 4); VECTOR(uint4, u32, 4);
VECTOR(half2, half, 2); VECTOR(half4, half, 4); VECTOR(half8, half, 8); VECTOR(float2, float, 2); VECTOR(float4, float, 4);

static u32 fold(u64 v) { return u32(v) * 3 ^ u32(v >> 32); }
static u32 fold128(u128 v) { return fold(v) * 5 ^ fold(v >> 64); }
static u32 word(float x) { return x != x ? 1 : x == 0 ? 0 : AS(u32, x); }
static float near(u32 a) { return int(a) / 16777216.0f; }
static u64 pair(u32 a, u32 b) { return u64(a) << 32 | b; }
static u128 quad(u32 a, u32 b, u32 c) { return u128(pair(a, b)) << 64 | pair(c, a); }
static half2 halves(u32 a) { return AS(half2, a & 0xcfffcfff); }
static u32 words(half2 h) { return word(h.x) * 3 + word(h.y); }

struct Mixed { u8 a; u16 b; u32 c[5]; u64 d; half e; bool f; };
struct Large { u32 at[70]; };
struct __attribute__((packed)) Packed { u8 a; u32 b; u64 c; };
struct Fields { int a : 3; u32 b : 11; int c : 18; };
CALLED Mixed changed(Mixed m, u32 at, bool flag, signed char small) { m.c[at % 5] += small; m.f = flag; return m; }
CALLED u32 picked(const Mixed m, u32 at) { return m.c[at % 5] + m.a + m.b + fold(m.d) + m.f; }
CALLED float4 scaled(float4 v, half by, short2 more) { return v * float(by) + float(more.x); }
CALLED void filled(u32 *to, u32 count, u32 first) { for (u32 i = 0; i < count; i++) to[i] = first *= 7; }
CALLED u128 wide(u128 a, u128 b) { return a * b + (a >> 3); }
CALLED bool is_less(half2 a, char4 b) { return a.x < half(b.y); }
static const u8 bytes[] = {3, 1, 4, 1, 5, 9, 2, 6}, others[] = {2, 7, 1, 8, 2, 8, 1, 8};
static const Mixed mixed[] = {{1, 2, {3, 4, 5, 6, 7}, 8, 9, true}, {9, 8, {7}, ~0ul, 1, false}};
static const u8 *const tables[] = {bytes, others, bytes + 2, others + 1};
static const struct __attribute__((packed)) { u8 scale; const u8 *table; } named[] = {{3, bytes}, {5, others + 4}};

#define CASES \
    CASE(AS(u32, AS(char4, a) + AS(char4, b) * AS(char4, c))) \
    CASE(AS(u32, (AS(uchar4, a) >> (AS(uchar4, b) & 7)) ^ AS(uchar4, AS(char4, a) < AS(char4, c)))) \
    CASE(AS(u32, EACH(add_sat, AS(char4, a), AS(char4, b))) ^ AS(u32, EACH(sub_sat, AS(uchar4, a), AS(uchar4, c)))) \
    CASE(AS(u32, __builtin_shufflevector(AS(uchar4, a), AS(uchar4, b), 7, 0, 5, 2)) + AS(char4, c)[a & 3]) \
    CASE(({ uchar4 v = AS(uchar4, a); v[b & 3] = c; AS(u32, v); })) \
    CASE(__builtin_reduce_add(TO(int4, AS(char4, a)) * TO(int4, AS(uchar4, b))) + c) \
    CASE(AS(u32, EACH(max, AS(short2, a), AS(short2, b)) + EACH(min, AS(short2, a), AS(short2, c)) * AS(short2, b))) \
    CASE(AS(u32, EACH(max, AS(ushort2, a), AS(ushort2, b)) - (AS(ushort2, c) >> 3)) ^ AS(u32, EACH(abs, AS(short2, a | 0x10001)))) \
    CASE(AS(u32, TO(char4, AS(short4, pair(a, b)) / short(7)))) \
    CASE(__builtin_reduce_xor(AS(uint4, AS(uchar16, quad(a, b, c)).s02468ace13579bdf + u8(c)))) \
    CASE(words(halves(a) * halves(b)) ^ words(halves(a) - halves(c)) ^ words(-halves(b))) \
    CASE(words(EACH(max, halves(a), halves(b))) + words(EACH(abs, halves(c))) + words(halves(a) / halves(c))) \
    CASE(AS(u32, halves(a) < halves(b)) ^ words(halves(a) >= halves(c) ? halves(b) : halves(c))) \
    CASE(words(EACH(floor, halves(a))) + words(EACH(roundeven, halves(b))) + words(EACH(copysign, halves(a), halves(c)))) \
    CASE(words(TO(half2, AS(short2, a))) + AS(u32, TO(short2, halves(b))) + words(TO(half2, (float2{near(a), near(c)})))) \
    CASE(words(TO(half4, AS(char4, a)).yw) + words(TO(half4, AS(uchar4, b)).xz) + word(half(double(near(c) > 0)))) \
    CASE(word(AS(half8, quad(a, b, c))[c & 7]) + long(halves(a).x) + word(half(long(int(b) >> 17)))) \
    CASE(word(bf16(near(a))) + word(bf16(bf16(near(b)) * bf16(near(c))))) \
    CASE(word(bf16(bf16(near(a)) + bf16(near(b)))) + (bf16(near(a)) < bf16(near(c))) + int(bf16(near(b)))) \
    CASE(word(bf16(short(a))) + word(bf16(-bf16(near(b)))) + fold(AS(u64, double(bf16(near(c)))))) \
    CASE(word(__builtin_roundf(near(a))) + word(__builtin_fminf(__builtin_fminf(near(a), near(b)), near(c)))) \
    CASE(word(__builtin_fmaxf(__builtin_fmaxf(AS(float, a | 1 << 22), near(b)), near(c))) + __builtin_isnormal(AS(float, b))) \
    CASE(word(__builtin_fminf(__builtin_fmaxf(near(a), 0), 1)) + fold(AS(u64, __builtin_round(near(b) * 3.0)))) \
    CASE(word(__builtin_copysignf(near(a), near(b))) + u8(near(c & 0x7fffffff)) + (signed char)near(b) + word(a > b)) \
    CASE(__builtin_bswap32(a) + __builtin_bswap16(b) + fold(__builtin_bswap64(pair(b, c))) + __builtin_bitreverse8(c)) \
    CASE(__builtin_rotateleft32(a, b) + fold(__builtin_rotateright64(pair(a, b), c)) + __builtin_rotateleft16(a, c)) \
    CASE(__builtin_ctz(a | 1 << 31) + __builtin_clzl(pair(b, c) | 1) * 64 + __builtin_ffs(c) * 4096 + __builtin_parity(b)) \
    CASE(({ int r; u64 s; __builtin_mul_overflow(int(a), int(b), &r) + 2 * __builtin_mul_overflow(pair(0, a), pair(c, b), &s) + r; })) \
    CASE(fold(long(pair(a, b)) / (int(c) & ~1 | 2)) + fold(pair(b, c) % 1000003) + short(a) / (short(b) | 2) + u8(a) % 7) \
    CASE(fold128(quad(a, b, c) * quad(c, a, b) + quad(b, c, a)) + (quad(a, b, c) < quad(a, b, a))) \
    CASE(fold128(quad(a, b, c) << (c & 127)) + fold128(__int128(quad(a, b, c)) >> (b & 127))) \
    CASE(fold128(wide(quad(a, b, c), quad(c, b, a))) + is_less(halves(a), AS(char4, b))) \
    CASE(picked(changed(Mixed{u8(a), u16(b), {a, b, c, a ^ b, 5}, pair(c, a)}, b, a < c, c), a)) \
    CASE(picked(mixed[a & 1], b) + word(scaled(float4{near(a), 1, near(b), 2}, halves(c).x, AS(short2, a)).z)) \
    CASE(({ Large x, y; filled(x.at, 70, a); y = x; filled(x.at, c % 70, b); x.at[b % 70] + y.at[c % 70]; })) \
    CASE(({ Large x = {}; x.at[a % 70] = b; __builtin_memset(x.at, c, b % 99); x.at[c % 70]; })) \
    CASE(({ Large x; filled(x.at, 70, a); __builtin_memmove((u8 *)x.at + b % 9, x.at + 1, c % 40); x.at[a % 12]; })) \
    CASE(({ Packed p[2] = {{1, a, pair(b, c)}, {2, b, pair(c, a)}}; p[a & 1].b++; p[b & 1].b + fold(p[c & 1].c); })) \
    CASE(({ Fields f = AS(Fields, a); f.b = b; f.a + f.c + AS(u32, f) + (int(b << 5) >> 20) + u32(pair(a, c) >> 29 & 0x3ff); })) \
    CASE(tables[a & 3][b & 3] + named[b & 1].scale * named[c & 1].table[a & 3]) \
    CASE(({ u32 r = a; switch (b % 12) { case 0: r *= c; case 1: r += 5; break; case 2: r = picked(mixed[0], c); break; case 3: r /= c | 1; break; \
            case 4: r ^= c; break; case 5: r >>= 3; case 7: r -= c; break; case 8: r %= b | 1; break; case 9: r = c; } r; })) \
    CASE(({ __atomic_store_n(own, a, __ATOMIC_RELAXED); __atomic_fetch_max((int *)own, b, __ATOMIC_RELAXED); \
            __atomic_fetch_nand(own, c, __ATOMIC_RELAXED); __atomic_fetch_sub(own, b, __ATOMIC_ACQ_REL); __atomic_load_n(own, __ATOMIC_RELAXED); })) \
    CASE(({ *own = a; __atomic_fetch_add((u8 *)own + 1, b, __ATOMIC_RELAXED); __atomic_exchange_n((u16 *)own + 1, c, __ATOMIC_RELAXED); *own; })) \
    CASE(({ *(float *)own = near(a); __atomic_fetch_add((float *)own, near(b), __ATOMIC_RELAXED); \
            __atomic_fetch_max((float *)own, near(c), __ATOMIC_RELAXED); *own; })) \
    CASE(({ SHARED uint4 tile[256]; u32 mine[4] = {c, b, a, 1}; tile[thread] = uint4{a, b, c, 2}; \
            u32 *at = a & 1 ? (u32 *)&tile[thread] : mine; filled(at, b & 3, c); at[c & 3]; })) \
    CASE(({ volatile bool flags[2] = {a < b, b < c}; volatile u8 small = c; flags[a & 1] ? small : flags[0] != flags[1]; }))

#define JOINED(a, b) a##b
#define NAME(number) JOINED(case_, number)
#define BODY(...) u32 a = in[3 * thread], b = in[3 * thread + 1], c = in[3 * thread + 2], *own = out + thread; *own = __VA_ARGS__;
#ifdef __CUDA__
#pragma clang force_cuda_host_device end
#define CASE(...) extern "C" __attribute__((global)) void NAME(__COUNTER__)(u32 *out, const u32 *in) { \
    u32 thread = __nvvm_read_ptx_sreg_tid_x(); BODY(__VA_ARGS__) }
#else
#define CASE(...) extern "C" void NAME(__COUNTER__)(u32 *out, const u32 *in) { \
    for (u32 thread = 0; thread < 256; thread++) { BODY(__VA_ARGS__) } }
#endif
CASES
