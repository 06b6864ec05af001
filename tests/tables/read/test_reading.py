"""Tables read back as the compiler would read them."""

import pytest
from samples import read_table

from consistency_lint.errors import Missing, Unreadable

SPELLINGS = [
    ("a.rs", "const T: [u32; 5] = [0x1F, 0o17, 0b101, 1_000u32, 010];", [31, 15, 5, 1000, 10]),
    ("a.rs", "static T: &[i8] = &[-1, 0x80u8 as i8, b'a' as i8, i8::MIN, -(3)];", [-1, -128, 97, -128, -3]),
    ("a.rs", "const T: [[u8; 2]; 3] = [[1, 2], [3; 2], [5, 6]];", [1, 2, 3, 3, 5, 6]),
    ("a.rs", "const N: usize = 2; const T: [u8; N * 2] = [7; N * 2];", [7] * 4),
    (
        "a.rs",
        "const K: u32 = 3; const T: [u32; 4] = [1 << K | 1, !0 >> 28, 7 / 2, (1 + 2) * K];",
        [9, 15, 3, 9],
    ),
    ("a.rs", "const T: [i32; 3] = [-7 / 2, -7 % 2, 300 as u8 as i32];", [-3, -1, 44]),
    ("a.rs", "const T: [f32; 4] = [1., 2e1, 0.5_f32, f32::from_bits(0x40400000)];", [1, 20, 0.5, 3]),
    ("a.rs", "const T: [u8; 2] = [1, /* 9, /* 9, */ 9, */ 2]; // const T: [u8; 1] = [9];", [1, 2]),
    ("a.rs", 'const T: &[u8; 3] = b"\\x01\\nA";', [1, 10, 65]),
    ("a.rs", "fn f<'a>(é: &'a u8) { let T = vec![1, 2, 3]; }", [1, 2, 3]),
    ("a.rs", "const T: usize = 4 + 32;", [36]),
    ("a.rs", "const T: [(u8, u32); 2] = [(1, 300), (2, 400)];", [1, 300, 2, 400]),
    ("a.rs", 'fn f() -> &str { ".global .u8 T[3] = {1,\\n\\\n   2, \\x33};" }', [1, 2, 3]),
    ("a.rs", 'fn f() { format!(".global .u8 T[2] = {{ 1, 2 }}; {}", x); }', [1, 2]),
    ("a.rs", 'const P: &str = concat!(".global .u8 T[3] = {1", "0, ", 7, ", 3};");', [10, 7, 3]),
    ("a.rs", 'fn f() { s.push_str(".const .u8 T[3] = {1,\\n"); s.push_str("2, 3};\\n"); }', [1, 2, 3]),
    ("a.rs", 'fn f() { writeln!(s, ".const .u8 T[2] = {{ // 9,")?;\nwriteln!(s, "1, 2}};")?; }', [1, 2]),
    ("a.rs", 'const P: &str = r##".global .u8 T[2] = {1, /* "# */ 2};"##;', [1, 2]),
    ("a.ptx", ".global .u32 T[4] = {010, 0x10U, 0b11};", [8, 16, 3, 0]),
    ("a.ptx", ".global .align 1 .b8 T[2] = {300, -1};", [44, 255]),
    ("a.ptx", ".const .f32 T[2] = {0f3F800000, 0.5};", [1, 0.5]),
    ("a.ptx", ".const .s8 T[2][2] = {{1}, {-2, 3}};", [1, -2, 3, 0]),
    ("a.c", "static const unsigned char T[] = {'A', '\\n', '\\'', ',', -1, 017};", [65, 10, 39, 44, 255, 15]),
    (
        "a.c",
        "#define X 7\nconst int T[3] __attribute__((aligned(16))) = {X, (int8_t)0x80, UINT64_C(5)};",
        [7, -128, 5],
    ),
    ("a.c", "TABLE_BEGIN(uint8_t, T, 3)\n 1, 1 << 1, 3,\nTABLE_END()", [1, 2, 3]),
    ("a.c", "#if 0\nint T[] = {9};\n#else\nint T[] = {1, 2};\n#endif", [1, 2]),
    ("a.c", "#define T (2 + 32)\n", [34]),
    ("a.c", "struct p T[] = {{.a = 1, .b = 2}, {3, 4}};", [1, 2, 3, 4]),
    ("a.c", 'const char *s = "int T[] = {1,\\n"\n  "2};";', [1, 2]),
    ("a.cpp", "constexpr std::array<uint16_t, 2> T{{1'000, 0xFF'FF}};", [1000, 65535]),
    ("a.cpp", 'auto s = R"x(float T[2] = {1.f, 0x1.8p1f};)x";', [1, 3]),
    ("a.cpp", "const int8_t T[] = {int8_t(-127), static_cast<int8_t>(200)};", [-127, -56]),
    ("a.cl", "constant half T[2] = {(half)-104.f, (half) 1.5f};", [-104, 1.5]),
    ("a.metal", "constexpr constant static float T[2] = {-.5f, 2.h};", [-0.5, 2]),
    ("a.glsl", "const uvec2[2] T = {uvec2(1u, 2u), uvec2(3, 4)};", [1, 2, 3, 4]),
    ("a.comp", "const uint T[2] = uint[2](1u, 2u);", [1, 2]),
    ("a.wgsl", "var<private> T: array<u32, 2> = array<u32, 2>(1u, 0x2u);", [1, 2]),
    ("a.py", "T = np.array([1, -2] + [0] * 2, dtype=np.int8)  # 9, 9", [1, -2, 0, 0]),
    ("a.py", "T: tuple[int, ...] = (2**4, 7 // 2, ord('a'))", [16, 3, 97]),
    ("a.py", "T = 1, 2, 3\nT = list(T)", [1, 2, 3]),
    ("a.py", 'T = bytes.fromhex(\n  "01 02 0a"\n  "FF"\n)', [1, 2, 10, 255]),
    ("a.py", "T = array('B', [1, 2])", [1, 2]),
    ("a.py", 'SRC = f"""\nconst int T[2] = {{1, 2}};\n{body}"""', [1, 2]),
    ("a.go", "var T = [...]uint32{1 + 1<<2, 0o17, 'a'}", [5, 15, 97]),
    ("a.go", "var T [3]byte = [3]byte{1, 2}", [1, 2, 0]),
    ("a.go", "const s = `int T[] = {1, 2};`", [1, 2]),
    ("a.zig", "pub const T = [_]u8{ 1, @as(u8, 2) } ++ [_]u8{0} ** 2;", [1, 2, 0, 0]),
    ("a.zig", "const s =\n  \\\\int T[] = {1,\n  \\\\2};\n;", [1, 2]),
    ("a.java", "static final byte[] T = new byte[] {(byte) 0x80, 1};", [-128, 1]),
    ("a.java", 'String s = "int T[] = {1, " +\n "2};";', [1, 2]),
    ("a.kt", "val T = byteArrayOf(0x80.toByte(), 1)", [-128, 1]),
    ("a.cs", "static ReadOnlySpan<byte> T => [1, 010, unchecked((byte)-1)];", [1, 10, 255]),
    ("a.cs", 'var s = @"int T[] = {1, /* "" */ 2};";', [1, 2]),
    ("a.swift", "static let T: [UInt8] = [1 + 1 << 2, 0b11]", [5, 3]),
    ("a.js", "const r = /['\"]/; const T = new Uint32Array([1, -1 >>> 0]);", [1, 2**32 - 1]),
    ("a.ts", "export const T: readonly bigint[] = [1n, 0xffn] as const;", [1, 255]),
    ("a.py", f'T = (b"{"01020aff" * 8}"\n  b"{"01020aff" * 8}")', [1, 2, 10, 255] * 16),
    ("a.py", 'T = b"01020aff"', [*b"01020aff"]),
    ("a.ts", "const T = Buffer.from('01020aff', 'hex');", [1, 2, 10, 255]),
    ("a.ts", "const s = `const T: [u8; 2] = [1, 2]; ${rest}`;", [1, 2]),
    ("a.json", '{"other": [9], "T": [[1, 2.5], ["0xff", -4]]}', [1, 2.5, 255, -4]),
    ("a.s", "T:\n .hword 1, 0x2 # 9\n .hword 3\nnext:\n .hword 9", [1, 2, 3]),
    ("a.s", "DATA T<>+0(SB)/4, $0x10\nDATA T<>+4(SB)/4, $10\nGLOBL T<>(SB), RODATA, $8", [16, 10]),
    ("a.c", "#define T 1, 2, 3 + 4\n", [1, 2, 7]),
    ("a.c", "// note\rint T[] = {1, // 9\r2};", [1, 2]),
    ("a.c", "int T[] = {1, 2\n#if 1\n , 3, 4\n#if 0\n , 9\n#endif\n#endif\n , 5};", [1, 2, 3, 4, 5]),
    ("a.c", "int T[][2] = {{1, 2}\n#if 1\n , {3, 4}\n#endif\n};", [1, 2, 3, 4]),
    ("a.cl", "__constant uint8 T[1] = {{70000, 1, 2, 3, 4, 5, 6, 7}};", [70000, 1, 2, 3, 4, 5, 6, 7]),
    ("a.cu", "const uint8 T = {70000, 1, 2, 3, 4, 5, 6, 7};", [70000, 1, 2, 3, 4, 5, 6, 7]),
    ("a.cu", "auto T = make_uint8(70000, 1, 2, 3, 4, 5, 6, 7);", [70000, 1, 2, 3, 4, 5, 6, 7]),
    ("a.h", "const int8 T[1] = {(int8)(-700, 1, 2, 3, 4, 5, 6, 7)};", [-700, 1, 2, 3, 4, 5, 6, 7]),
    ("a.cu", "four_uint8 x = {1, 2, 3, 4};\nconst uint8 T[] = {300, 1, 2, 3};", [44, 1, 2, 3]),
    ("a.c", "int x = make_uint16(1, 2);\nconst uint16 T[] = {70000, 1, 2, 3};", [4464, 1, 2, 3]),
    ("a.py", 'T = ["d1310ba6", "98dfb5ac"]', [0xD1, 0x31, 0x0B, 0xA6, 0x98, 0xDF, 0xB5, 0xAC]),
    ("a.c", "#if 0 || defined(X)\nint T[] = {1, 2};\n#endif", [1, 2]),
    ("a.c", "#if 0\n#ifdef X\n#endif\nint T[] = {9};\n#endif\nint T[] = {1,\n#pragma once\n2};", [1, 2]),
    ("a.c", 'const char T[] = "0123456789abcdef";', [*b"0123456789abcdef"]),
    ("a.c", "__m128i T = _mm_set_epi32(4, 3, 2, -1);", [-1, 2, 3, 4]),
    ("a.c", "__m128i T = _mm_setr_epi32(4, 3, 2, -1);", [4, 3, 2, -1]),
    ("a.c", "int T[128] = {['A'] = 7};", [0] * 65 + [7] + [0] * 62),
    ("a.cpp", "std::map<int, int> T = {{1, 20}, {0, 10}};", [10, 20]),
    ("a.metal", "constant float4 T[2] = {float4(0.f), {1, 2}};", [0, 0, 0, 0, 1, 2, 0, 0]),
    ("a.cl", "constant uint2 T[2] = {(uint2)(7), (uint2)(1, 2)};", [7, 7, 1, 2]),
    ("a.glsl", "const uvec2 T[2] = uvec2[](uvec2(1), uvec2(2, 3));", [1, 1, 2, 3]),
    ("a.wgsl", "const T = array<vec2<u32>, 2>(vec2<u32>(1), vec2u(2, 3));", [1, 1, 2, 3]),
    ("a.wgsl", "const T = array<f32, 2>(1 / 2, 1.0 / 2);", [0, 0.5]),
    ("a.swift", "let T: [Float] = [1/2, 1/4]", [0.5, 0.25]),
    ("a.swift", "let T: [UInt8] = [~0 >> 1, UInt8(3)]", [127, 3]),
    (
        "a.kt",
        "val T = longArrayOf(0x80000000, (1 shl 31).toLong(), -1L ushr 60, 5.inv().toLong())",
        [2**31, -(2**31), 15, -6],
    ),
    ("a.kt", "val T = mapOf(1 to 20, 0 to 10)", [10, 20]),
    ("a.cs", "static long[] T = {0x80000000, -0x80000000, 1 << 33, 1u + -2};", [2**31, -(2**31), 2, -1]),
    ("a.cs", "var T = new Dictionary<int, int> {[1] = 20, [0] = 10};", [10, 20]),
    ("a.py", "T = {1: 20, 0: 10}", [10, 20]),
    ("a.py", "T = torch.tensor([1, 257], device='cuda').to(torch.uint8).cuda()", [1, 1]),
    ("a.js", "const T = new Map([[1, 20], [0, 10]]);", [10, 20]),
    ("a.s", "DATA T<>+4(SB)/4, $2\nDATA T<>+0(SB)/4, $1\nGLOBL T<>(SB), RODATA, $8", [1, 2]),
    ("a.c", "const int T[][3] = {1, 2, 3, 4};", [1, 2, 3, 4, 0, 0]),
    ("a.wgsl", "const T = array<vec2<u32>, 2>(vec2<u32>(), vec2(2, 3));", [0, 0, 2, 3]),
    ("a.py", "T = [1, 2] \\\n  + [3]", [1, 2, 3]),
    ("a.go", "const (\n\tA Kind = iota\n\tB // 9\n)\nvar T = [2]int{B: 1, A: 2}", [2, 1]),
    ("a.cs", "static readonly int[,] T = new int[2, 2] {{1, 2}, {3, 4}};", [1, 2, 3, 4]),
    ("a.m", "NSArray<NSNumber *> *T = @[@1, @0x63, @(-1), @-2, @'a'];", [1, 99, -1, -2, 97]),
    ("a.m", "NSDictionary *T = @{@1: @20, @0: @10};", [10, 20]),
    ("a.m", 'NSString *const T = @"a\\n" @"\u0424";', [97, 10, 0x424]),
    ("a.d", 'immutable T = x"63 7c";', [0x63, 0x7C]),
    ("a.d", 'immutable dchar[] T = "\u0424"d;', [0x424]),
    ("a.d", "immutable T = [tuple(1, 2), tuple(3, 4)];", [1, 2, 3, 4]),
    ("a.dart", "final T = [BigInt.from(3), BigInt.from(5)];", [3, 5]),
    ("a.d", "immutable int[int] T = [1: 20, 5: 10];", [20, 10]),
    ("a.php", "<?php class A { const B = 2; private static array $T = [self::B, 010]; }", [2, 8]),
    ("a.php", "<?php return ['other' => [9], 'T' => array(1, 2)];", [1, 2]),
    ("a.php", "<?php $s = <<<C\nint T[] = {1, 2};\nC;", [1, 2]),
    ("a.lua", "ffi.cdef[[ int T[] = {1, 2}; ]]", [1, 2]),
    ("a.lua", "local M = {other = {9}, ['T'] = {1, 0xffffffffffffffffULL}}", [1, 2**64 - 1]),
    ("a.rb", "source = <<~C\n  int T[] = {1, 2};\nC", [1, 2]),
    ("a.rb", "T = [1, 2]\n__END__\nT = [9]", [1, 2]),
    (
        "a.f",
        "c     data t /9/\r\n      real t(2)\r\n      DATA t /1.,".ljust(107) + "ABC00010\r\n     & 2./\r\n",
        [1, 2],
    ),
    ("a.f", "      data t(3) /3d0/\n      data t(1) /1d0/\n", [1, 0, 3]),
    ("a.f90", "t(1) = 0.5d0; w(1) = 9d0\nt(2) = -1.5_wp\nend", [0.5, -1.5]),
    ("a.f90", "real(wp) :: t(2)\nt = (/ 0.1_wp, 1.0_wp / 4 /)", [0.1, 0.25]),
    ("a.f90", "character(len=*), parameter :: t = 'a\\' // &\n  \"b\"", [97, 92, 98]),
    ("a.f90", "integer, parameter :: t = 4 + 32", [36]),
    (
        "a.f90",
        "module m\ninteger(1) :: t(0:1)\ncontains\nsubroutine s\ndata t /z'ff', 1/\nend subroutine\nend",
        [-1, 1],
    ),
    ("a.asm", "T db 0FFh, $10 ; 9\n  db 2", [255, 16, 2]),
]


@pytest.mark.parametrize(("name", "text", "values"), SPELLINGS, ids=[text[:50] for _, text, _ in SPELLINGS])
def test_spelling(name, text, values):
    table = read_table(name, text)
    assert not table.problems
    assert list(table.stored) == values


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rs", "const T: [u32; 2] = [1, other::VALUE];"),
        ("a.rs", "const T: [u32; 2] = [1, mix(2)];"),
        ("a.rs", "const T: [u32; 2] = [1, 1 / 0];"),
        ("a.rs", "const A: u32 = B; const B: u32 = A; const T: [u32; 1] = [A];"),
        ("a.rs", "const T: [u32; 2] = build();"),
        ("a.rs", "const T: [u32; 2] = reverse([1, 2]);"),
        ("a.rs", "const T: [u32; 2] = [1, 2].map(|x| x * 2);"),
        ("a.rs", 'fn f() { format!(".global .u8 T[2] = {{ 1, {last} }};"); }'),
        ("a.ptx", ".global .u8 T[2] = {1, 09};"),
        ("a.c", "int T[] = {1, [FIVE] = 2};"),
        ("a.c", "int T[] = {1, max(2, 3)};"),
        ("a.c", "int T[] = {1, , 2};"),
        ("a.py", "T = np.array([1, 2]) * 0.5"),
        ("a.py", "T = np.array([1, 2]) * 2"),
        ("a.py", "T = [1, 2][::-1]"),
        ("a.py", "T = np.array([[1, 2], [3, 4]]).T"),
        ("a.py", "T = np.array([1, 2, 3, 4]).reshape(2, 2, order='F')"),
        ("a.py", "T = np.array([1, 2]).view(np.uint8)"),
        ("a.py", "T = np.array([1, 2]).astype(KIND)"),
        ("a.py", "T = np.array([1, 2], dtype=KIND)"),
        ("a.py", "T = np.array([1, 2]) + np.array([3, 4])"),
        ("a.py", "T = SCALE * np.array([1, 2])"),
        ("a.py", "T = -np.array([1, 2])"),
        ("a.py", "T = np.flip([1, 2])"),
        ("a.py", "T = reversed_list([1, 2])"),
        ("a.py", "T = sorted([2, 1])"),
        ("a.py", "T = [1, 2] if FAST else [3, 4]"),
        ("a.py", "T = OTHER if FAST else [1, 2]"),
        ("a.py", "T = (\n  [1, 2]\n  + REST\n)"),
        ("a.py", "T = [1, *REST]"),
        ("a.py", "T = [1, 2]\nT.reverse()"),
        ("a.py", "T = [1, 2]\nT[0] = 5"),
        ("a.py", "N = 1\nN += 1\nT = [N]"),
        ("a.py", "T = {1, 2}"),
        ("a.py", "T = bytes(4)"),
        ("a.cpp", "auto T = std::vector<int>(3, 7);"),
        ("a.swift", "let T = [Int](repeating: 0, count: 4)"),
        ("a.metal", "constant float4 T[1] = {float4(1, 2)};"),
        ("a.c", 'const char *T = "a" MORE "b";'),
        ("a.py", "T = 1, 2, REST"),
        ("a.js", "const T = [1, 2]\n  .reverse();"),
        ("a.js", "const T = Uint8Array.from([1, 2], x => x * 2);"),
        ("a.js", "const T = Buffer.from('AQID', 'base64');"),
        ("a.rs", "const T: [u8; 2] = [1, #[cfg(big)] 2];"),
        ("a.rs", "const T: [u8; 2] = shuffled![1, 2];"),
        ("a.rs", "const T: [u32; 1] = [1u32.swap_bytes()];"),
        ("a.c", 'int T[] = {1,\n#include "more.h"\n3};'),
        ("a.c", "int T[] = {SWAP(1, 2), 3};"),
        ("a.c", "int T[] = {FAST ? 1 : 2};"),
        ("a.c", "#ifdef A\n#define N 1\n#else\n#define N 2\n#endif\nint T[] = {N};"),
        ("a.c", "int T[] = {(other_t)300 + 1};"),
        ("a.c", "long T[] = {1 << 32};"),
        ("a.go", "var T = [3]int{Unknown: 1}"),
        ("a.s", "T: .long 1\n.rept 2\n.long 2\n.endr"),
        ("a.s", "T: .long 1\n.balign 16\n.long 2"),
        ("a.py", "T = [x for x in range(4)]"),
        ("a.m", "NSArray *T = [NSArray arrayWithObjects:@1, @2, nil];"),
        ("a.d", "immutable float[4] T = [1, 2];"),
        ("a.d", 'immutable uint[] T = x"00000001 00000002";'),
        ("a.d", "enum T = [1, 2].map!(x => x * 2).array;"),
        ("a.dart", "const T = [1, if (wide) 2, 3];"),
        ("a.dart", "const T = [1, ...rest];"),
        ("a.dart", "final T = List.filled(4, 0);"),
        ("a.dart", "final T = 'a$name';"),
        ("a.php", "<?php $T = [1, 2] + [3, 4, 5];"),
        ("a.php", "<?php $T = array_reverse([1, 2]);"),
        ("a.php", "<?php $T = [1, $a];"),
        ("a.php", "<?php\n$T = [1, 2];\n$T[] = 3;"),
        ("a.php", '<?php $T = "a{$name}";'),
        ("a.lua", "T = {1, unpack(rest)}"),
        ("a.lua", "T = {1, #rest}"),
        ("a.lua", "\nT = {1, 2}\nT[0] = 5"),
        ("a.rb", "T = %w[1 2]\nOTHER = [1, 2]"),
        ("a.rb", "T = [1, 2].map { |x| x * 2 }"),
        ("a.rb", "T = Array.new(4, 0)"),
        ("a.rb", "T = [1, 2]\nT << 3"),
        ("a.rb", "T = [1, 2]\nT.reverse!"),
        ("a.rb", 'T = "a#{name}"'),
        ("a.f90", "integer :: t(4) = [(i, i = 1, 4)]"),
        ("a.f90", "real :: t(2) = [1.0, sqrt(2.0)]"),
        ("a.f90", "real :: t(2) = 0.5 * [1.0, 2.0]"),
        ("a.f90", "real :: t(2) = 0.5"),
        ("a.f90", "integer :: t(2, 2) = reshape([1, 2, 3, 4], [2, 2], order=[2, 1])"),
        ("a.f90", "integer :: t(1) = [4000000000]"),
        ("a.f90", "integer :: t(2) = [1, &\n#ifdef A\n2]\n#endif"),
        ("a.f", "      integer t(n), u(2)\n      data t, u /1, 2, 3, 4/"),
        ("a.f", "      integer t(2)\n      data t(3) /1/"),
        ("a.f", "      data t(1), t(2) /1, 2, 3/"),
        ("a.f", "\n      data t /1,".ljust(72) + "234/\n"),
    ],
)
def test_what_cannot_be_evaluated_is_not_guessed(name, text):
    assert read_table(name, text).problems


def test_the_first_of_two_lists_is_not_the_second_name_s():
    assert read_table("a.lua", "local other, T = {1, 2}, {3, 4}").values == (3, 4)


@pytest.mark.parametrize(("long_lines", "is_read"), [(5, False), (6, True)])
def test_many_long_lines_show_that_the_compiler_reads_them_whole(long_lines, is_read):
    table = read_table("a.f", "      data t /" + f"\n     &{' ' * 70}1," * long_lines + "\n     & 2/")
    assert (not table.problems) == is_read


def test_positions_map_back_through_escapes_and_joins():
    text = 'const P: &str = concat!(".global .u8 T[3] = {\\n\\t10, \\\n   20,", // é\n " 30};");'
    table = read_table("a.rs", text)
    for index, literal in enumerate(("10", "20", "30")):
        place = table.locate(index)
        assert text.split("\n")[place.line - 1][place.column - 1 :].startswith(literal)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rs", "fn first() { const T: u8 = 1; }\nmod second { fn f() { const T: u8 = 2; } }"),
        ("a.cpp", "int first() { if (x) { const int T = 1; } }\nnamespace second { const int T = 2; }"),
        ("a.py", "def first():\n    T = 1\n\nclass second:\n    T = 2\n"),
    ],
)
def test_same_named_tables_are_chosen_by_scope_or_order(name, text):
    with pytest.raises(Unreadable, match=r"ambiguous.*`first::T` \(line 1|2\)"):
        read_table(name, text)
    assert [read_table(name, text, each).values for each in ("first::T", "second::T", "T#2")] == [
        (1,),
        (2,),
        (2,),
    ]
    with pytest.raises(Missing):
        read_table(name, text, "third::T")


def test_a_missing_symbol_suggests_the_nearest_even_inside_a_string():
    with pytest.raises(Missing, match="did you mean `iq3s_grid_g`"):
        read_table("a.rs", 'const P: &str = ".global .u32 iq3s_grid_g[1] = {1};";', "iq3s_grid")
