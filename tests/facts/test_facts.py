"""GGML's facts, found with no config."""

import gguf
import pytest

from consistency_lint.facts import known

IDS = {"F32": 0, "F16": 1, "Q4_0": 2, "Q4_1": 3, "Q5_0": 6, "Q5_1": 7, "Q8_0": 8, "Q4_K": 12, "Q5_K": 13, "Q6_K": 14}
BYTES = {"F32": 4, "F16": 2, "Q4_0": 18, "Q4_1": 20, "Q5_0": 22, "Q8_0": 34, "Q4_K": 144, "Q5_K": 176, "Q6_K": 210}


def weights(name):
    return 256 if "K" in name else 32 if "Q" in name else 1


def listed(frame, item, values):
    """`item` is written for each type, in the place of the frame's `@`."""
    fields = (
        {"N": n, "n": n.lower(), "C": n.replace("_K", "K"), "v": v, "w": weights(n), "id": known.TYPE_IDS.values.get(n)}
        for n, v in values.items()
    )
    items = []
    for each in fields:
        items.append(item)
        for key, value in each.items():
            items[-1] = items[-1].replace(f"<{key}>", str(value))
    return frame.replace("@", "".join(items))


def wrong(run):
    return [(each["found"], each["expected"]) for finding in run.findings for each in finding["mismatches"]]


def test_the_known_facts_are_those_of_the_gguf_package():
    ids = {each.name: each.value for each in gguf.GGMLQuantizationType}
    assert {name: known.TYPE_IDS.values[name] for name in ids} == ids
    sizes = {each.name: pair for each, pair in gguf.GGML_QUANT_SIZES.items()} | {"Q8_1": (32, 36)}  # stale there
    assert {name: (known.BLOCK_WEIGHTS.values[name], known.BLOCK_BYTES.values[name]) for name in sizes} == sizes
    files = {each.name.partition("_")[2]: each.value for each in gguf.LlamaFileType if "_" in each.name}
    assert {name: known.LLAMA_FILE_TYPES.values[name] for name in files} == files
    values = {
        each.name.replace("UINT", "U").replace("INT", "I").replace("FLOAT", "F"): each.value
        for each in gguf.GGUFValueType
    }
    assert values == known.VALUE_TYPES.values
    assert [fact.values["Q2_0"] for fact in (known.TYPE_IDS, known.BLOCK_WEIGHTS, known.BLOCK_BYTES)] == [42, 64, 18]


ID_SHAPES = {
    "c enum": ("a.h", "enum kind {\n@};", "  KIND_<N> = <v>,\n", "kind"),
    "typedef on one line": ("a.h", "typedef enum { @} kind_t;", "K_<N> = <v>, ", "kind_t"),
    "enum class": ("a.hpp", "enum class Kind : std::uint32_t {\n@};", "  k<C> = <v>u,  // a type\n", "Kind"),
    "defines": ("a.h", "@", "#define T_<N> <v>\n", "T_*"),
    "defines in brackets": ("a.glsl", "@", "#define <N>_ID (<v>u) /* id */\n", "*_ID"),
    "constexpr": ("a.cu", "namespace ids {\n@}", "  constexpr int <N> = <v>;\n", "ids"),
    "objective-c": ("a.m", "typedef NS_ENUM(uint32_t, Kind) {\n@};", "  Kind<N> = <v>,\n", "Kind"),
    "x-macro": ("a.def", "@", "TYPE(<N>, <v>)\n", "TYPE"),
    "number to string": (
        "a.c",
        "const char *name(int t) {\n  switch (t) {\n@  }\n}",
        '  case <v>:\n    return "<n>";\n',
        "name",
    ),
    "designated names": ("a.c", "const char *names[] = {\n@};", '  [<v>] = "<n>",\n', "names"),
    "strcmp": ("a.c", "int parse(char *s) {\n@}", '  if (strcmp(s, "<n>") == 0) return <v>;\n', "parse"),
    "c++ map": ("a.cpp", "const std::map<std::string, int> ids = {\n@};", '  {"<N>", <v>},\n', "ids"),
    "rust enum": (
        "a.rs",
        "#[repr(u32)]\npub enum Kind {\n@}",
        "    /// A type.\n    #[allow(dead_code)]\n    <C> = <v>,\n",
        "Kind",
    ),
    "rust constants": ("a.rs", "@", "pub(crate) const TYPE_<N>: u32 = <v>;\n", "TYPE_*"),
    "rust from number": (
        "a.rs",
        "fn from(n: u32) -> Result<Self> {\n    match n {\n@        _ => Err(n),\n    }\n}",
        "        <v> => Ok(Self::<C>),\n",
        "from",
    ),
    "rust dispatch": (
        "a.rs",
        "fn load(n: u32) {\n    match n {\n@    }\n}",
        "        <v> => decode_<n>(data, out),\n",
        "load",
    ),
    "go constants": ("a.go", "const (\n@)", "\tKind<N> Kind = <v>\n", "Kind"),
    "go map": ("a.go", "var names = map[uint32]string{\n@}", '\t<v>: "<N>",\n', "names"),
    "zig enum": (
        "a.zig",
        "pub const Kind = enum(u32) {\n@    _,\n\n    pub fn f(self: Kind) u32 {\n        return 1;\n    }\n};",
        "    <n> = <v>,\n",
        "Kind",
    ),
    "python enum": ("a.py", 'class Kind(IntEnum):\n    """Types."""\n\n@', "    <N> = <v>\n", "Kind"),
    "python annotated": ("a.py", "@", "T_<N>: Final[int] = <v>  # id\n", "T_*"),
    "python dict": ("a.py", "NAMES = {@}", "<v>: '<N>', ", "NAMES"),
    "python keywords": ("a.py", "IDS = dict(@)", "<n>=<v>, ", "IDS"),
    "java enum": ("A.java", "enum Kind {\n@  ;\n  Kind(int id) {}\n}", "  <N>(<v>),\n", "Kind"),
    "java constants": ("A.java", "class Ids {\n@}", "  public static final int <N> = <v>;\n", "Ids"),
    "kotlin enum": ("a.kt", "enum class Kind(val id: Int) {\n@}", "  <N>(id = <v>),\n", "Kind"),
    "kotlin map": ("a.kt", "val ids = mapOf(\n@)", '  "<N>" to <v>,\n', "ids"),
    "c# enum": ("a.cs", "public enum Kind : uint\n{\n@}", '  [Description("x")]\n  <N> = <v>,\n', "Kind"),
    "typescript enum": ("a.ts", "export const enum Kind {\n@}", "  <N> = <v>,\n", "Kind"),
    "javascript object": ("a.js", "const Kind = Object.freeze({\n@});", "  <N>: <v>,\n", "Kind"),
    "javascript list of constants": ("a.js", "const @LAST = 99;", "T_<N> = <v>, ", "T_*"),
    "swift enum": ("a.swift", "enum Kind: UInt32, Sendable {\n@\n  var x: Int { 1 }\n}", "  case <n> = <v>\n", "Kind"),
    "d enum": ("a.d", "enum Kind : uint {\n@}", "  <n> = <v>,\n", "Kind"),
    "dart enum": ("a.dart", "enum Kind {\n@  last(99);\n  const Kind(this.id);\n}", "  <n>(<v>),\n", "Kind"),
    "php enum": ("a.php", "<?php\nenum Kind: int\n{\n@}", "    case <N> = <v>;\n", "Kind"),
    "php constants": ("a.php", "<?php\nclass Ids {\n@}", "    public const <N> = <v>;\n", "Ids"),
    "php define": ("a.php", "<?php\n@", "define('T_<N>', <v>);\n", "T_*"),
    "lua table": ("a.lua", "local Kind = {\n@}", "  <N> = <v>, -- a type\n", "Kind"),
    "lua fields": ("a.lua", "local M = {}\n@", "M.T_<N> = <v>\n", "T_*"),
    "ruby constants": ("a.rb", "module Kind\n@end", "  <N> = <v>\n", "Kind"),
    "ruby hash": ("a.rb", "NAMES = {\n@}.freeze", "  <v> => :<n>,\n", "NAMES"),
    "fortran parameters": ("a.f90", "module ids\n@end module", "  integer(c_int), parameter :: T_<N> = <v>\n", "ids"),
    "wgsl": ("a.wgsl", "@", "const T_<N>: u32 = <v>u;\n", "T_*"),
    "gas": ("a.s", "@", ".equ T_<N>, <v>\n", "T_*"),
    "nasm": ("a.asm", "@", "T_<N> equ <v>\n", "T_*"),
    "json": ("a.json", '{"ids": {@"other": 99}}', '"<N>": <v>, ', "ids"),
    "shader in a string": ("a.rs", 'const SHADER: &str = r#"\n@"#;', "const T_<N>: u32 = <v>u;\n", "T_*"),
    "kernel in c strings": ("a.c", "const char *source =\n@;", '  "#define T_<N> <v>\\n"\n', "T_*"),
}
SIZE_SHAPES = {
    "switch": (
        "a.c",
        "int stride(enum kind k) {\n  switch (k) {\n@  default: return 0;\n  }\n}",
        "  case T_<N>: return <v>;\n",
        "stride",
    ),
    "switch that assigns": (
        "a.c",
        "void f(int k) {\n  switch (k) {\n@  }\n}",
        "  case T_<N>: *n = <w>; out->size = <v>; break;\n",
        "f",
    ),
    "switch with blocks": (
        "a.cpp",
        "Info info(Kind k)\n{\n  switch (k)\n  {\n@  }\n}",
        "  case Kind::<N>: {\n    return {<w>, <v>};\n  }\n",
        "info",
    ),
    "switch on ids": ("gguf.c", "int f(int k) {\n  switch (k) {\n@  }\n}", "  case <id>: return <v>;\n", "f"),
    "switch with comments": (
        "a.c",
        "int f(int k) {\n  switch (k) {\n@  }\n}",
        "  case <id>: return <v>; // <N>\n",
        "f",
    ),
    "size of a tensor": (
        "a.c",
        "long f(int k, long n) {\n  switch (k) {\n@  }\n}",
        "  case <N>: return (n / <w>) * <v>;\n",
        "f",
    ),
    "size with a cast": (
        "a.cpp",
        "long f(int k, long n) {\n  switch (k) {\n@  }\n}",
        "  case <N>: return static_cast<size_t>(n / <w>) * <v>;\n",
        "f",
    ),
    "chain of ifs": ("a.c", "int f(int k) {\n  if (k < 0) return 0;\n@}", "  else if (k == T_<N>) return <v>;\n", "f"),
    "rows": ("a.c", "static const struct fmt formats[] = {\n@};", '  {"<n>", <w>, <v>},\n', "formats"),
    "designated rows": (
        "a.c",
        "struct fmt formats[COUNT] = {\n@};",
        '  [T_<N>] = {\n    .name = "<n>",\n    .weights = <w>,\n    .size = <v>,\n  },\n',
        "formats",
    ),
    "assignments": ("a.c", "void init(void) {\n@}", "  sizes[T_<N>] = <v>;\n  lengths[T_<N>] = <w>;\n", "sizes"),
    "constants of two facts": (
        "a.h",
        "@",
        "#define <N>_BLOCK_BYTES <v>\n#define <N>_BLOCK_SIZE <w>\n",
        "*_BLOCK_BYTES",
    ),
    "constants in functions": ("a.rs", "@", "fn <n>() {\n    const <N>_BYTES: usize = <v>;\n}\n", "*_BYTES"),
    "rust match": (
        "a.rs",
        "pub const fn size(&self) -> (usize, usize) {\n    match self {\n@    }\n}",
        "        Self::<C> => (<w>, <v>),\n",
        "size",
    ),
    "rust blocks": (
        "a.rs",
        "fn size(k: Kind) -> Option<Info> {\n    match k {\n@    }\n}",
        "        Kind::<C> => {\n            Some(Info { n: <w>, bytes: <v> })\n        }\n",
        "size",
    ),
    "rust div_ceil": (
        "a.rs",
        "fn size(k: Kind, n: usize) -> usize {\n    match k {\n@    }\n}",
        "        Kind::<C> => n.div_ceil(<w>) * <v>,\n",
        "size",
    ),
    "rust rows": ("a.rs", "const ROWS: &[(&str, u32, usize)] = &[\n@];", '    ("<N>", <id>, <v>),\n', "ROWS"),
    "go switch": (
        "a.go",
        "func (k Kind) Size() (int, int) {\n\tswitch k {\n@\t}\n}",
        "\tcase Kind<N>:\n\t\treturn <w>, <v>\n",
        "Size",
    ),
    "go map": ("a.go", "var traits = map[Kind]Trait{\n@}", "\tKind<N>: {Block: <w>, Size: <v>},\n", "traits"),
    "zig switch": (
        "a.zig",
        "pub fn size(k: Kind) usize {\n    return switch (k) {\n@    };\n}",
        "        .<n> => <v>,\n",
        "size",
    ),
    "python dict": ("a.py", "SIZES: dict[Kind, tuple[int, int]] = {\n@}", "    Kind.<N>: (<w>, <v>),\n", "SIZES"),
    "python dict of ids": ("gguf.py", "SIZES = {\n@}", "    <id>: (<w>, <v>),\n", "SIZES"),
    "python records": ("a.py", "FORMATS = [\n@]", '    Format(name="<N>", block=<w>, size=<v>),\n', "FORMATS"),
    "python match": (
        "a.py",
        "def size(k):\n    match k:\n@",
        "        case Kind.<N>:\n            return <v>\n",
        "size",
    ),
    "python ifs": (
        "a.py",
        "def size(k):\n    if k is None:\n        return 0\n@",
        '    elif k == "<N>":\n        return <v>\n',
        "size",
    ),
    "java enum": ("A.java", "public enum Kind {\n@  ;\n}", "  <N>(<id>, <w>, <v>),\n", "Kind"),
    "java arrows": (
        "A.java",
        "class A {\n  int size(Kind k) {\n    return switch (k) {\n@    };\n  }\n}",
        "      case <N> -> <v>;\n",
        "size",
    ),
    "java put": ("A.java", "class A {\n  static {\n@  }\n}", "    SIZES.put(Kind.<N>, <v>);\n", "SIZES"),
    "java Map.of": (
        "A.java",
        "class A {\n  Map<Kind, Integer> sizes = Map.of(@Kind.X, 1);\n}",
        "Kind.<N>, <v>, ",
        "sizes",
    ),
    "kotlin when": ("a.kt", "fun size(k: Kind): Int = when (k) {\n@  else -> 0\n}", "  Kind.<N> -> <v>\n", "size"),
    "c# switch": (
        "a.cs",
        "class A {\n  static int Size(Kind k) => k switch\n  {\n@    _ => 0,\n  };\n}",
        "    Kind.<N> => <v>,\n",
        "Size",
    ),
    "c# dictionary": ("a.cs", "var sizes = new Dictionary<Kind, int>\n{\n@};", "  [Kind.<N>] = <v>,\n", "sizes"),
    "typescript record": (
        "a.ts",
        "const SIZES: Record<Kind, Info> = {\n@};",
        "  [Kind.<N>]: { block: <w>, size: <v> },\n",
        "SIZES",
    ),
    "javascript Map": ("a.js", "const sizes = new Map([\n@]);", "  ['<N>', <v>],\n", "sizes"),
    "swift switch": ("a.swift", "var size: Int {\n  switch self {\n@  }\n}", "  case .<n>: return <v>\n", "size"),
    "wide rows": ("a.c", "struct fmt formats[] = {\n@};", "  {T_<N>, <id>, 5, <w>, <v>, 1},\n", "formats"),
    "x-macro": ("a.h", "#define TYPES(X) \\\n@", "  X(<N>, <id>, <w>, <v>) \\\n", "X"),
    "conditional operators": ("a.c", "int f(int k) {\n  return @0;\n}", "k == T_<N> ? <v> :\n    ", "f"),
    "braced constants": ("a.cpp", "@", "constexpr int k<C>Bytes{<v>};\n", "k*Bytes"),
    "python tuples": ("a.py", "class Kind(Enum):\n@", "    <N> = <id>, <w>, <v>\n", "Kind"),
    "rows with two names": ("a.c", "struct fmt formats[] = {\n@};", '  {"<n>", GGML_TYPE_<N>, <w>, <v>},\n', "formats"),
    "documented constants": (
        "a.rs",
        "mod sizes {\n@}",
        "    /// <N> has <v> bytes.\n    pub const <N>: usize = <v>;\n",
        "sizes",
    ),
    "d switch": (
        "a.d",
        "size_t size(Kind k) {\n  final switch (k) {\n@  }\n}",
        "    case Kind.<n>: return <v>;\n",
        "size",
    ),
    "dart switch": ("a.dart", "int size(Kind k) => switch (k) {\n@};", "  Kind.<n> => <v>,\n", "size"),
    "php match": (
        "a.php",
        "<?php\nfunction size($k) {\n  return match ($k) {\n@  };\n}",
        "    self::<N> => <v>,\n",
        "size",
    ),
    "php array": ("a.php", "<?php\n$sizes = [\n@];", "  '<N>' => [<w>, <v>],\n", "sizes"),
    "lua ifs": (
        "a.lua",
        "local function size(k)\n  if k == nil then return 0\n@  end\nend",
        '  elseif k == "<N>" then return <v>\n',
        "size",
    ),
    "ruby case": ("a.rb", "def size(k)\n  case k\n@  end\nend", "  when :<n> then <v>\n", "size"),
    "ruby symbols": ("a.rb", "SIZES = {\n@}", "  <n>: [<w>, <v>],\n", "SIZES"),
    "fortran select": (
        "a.f90",
        "function bytes(k)\n  select case (k)\n@  end select\nend function",
        "  case (T_<N>)\n    bytes = <v>\n",
        "bytes",
    ),
    "wgsl switch": (
        "a.wgsl",
        "fn size(k: u32) -> u32 {\n  switch k {\n@  }\n}",
        "    case T_<N>: { return <v>u; }\n",
        "size",
    ),
    "json rows": ("a.json", '{"formats": [@{}]}', '{"name": "<N>", "id": <id>, "bytes": <v>},\n', "formats"),
}
SHAPES = {f"ids, {name}": (*shape, IDS, 15) for name, shape in ID_SHAPES.items()}
SHAPES |= {f"sizes, {name}": (*shape, BYTES, 178) for name, shape in SIZE_SHAPES.items()}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "bom and crlf"]
)
def test_each_shape_is_silent_when_right_and_names_one_wrong_member(project, shape, saved):
    path, frame, item, symbol, values, slip = SHAPES[shape]
    project.write(path, saved(listed(frame, item, values) + "\n"))
    run = project.check()
    assert (run.findings, run.data["summary"].get("facts", 0) > 0) == ([], True)
    assert not any("named number" in line for line in run.data["summary"]["skipped"])
    project.write(path, saved(listed(frame, item, values | {"Q5_K": slip}) + "\n"))
    run = project.check()
    assert wrong(run) == [(str(slip), str(values["Q5_K"]))]
    assert [(each["code"], each["symbol"]) for each in run.findings] == [("fact-drift", symbol)]
    assert run.findings[0]["severity"] == "error" or "nothing says that its numbers must be GGML's" in run.out
    assert f"of its {len(values)} members" in run.findings[0]["reason"] or shape == "ids, rust dispatch"
    line = project.read(path).lstrip("\ufeff").split("\n")[run.findings[0]["line"] - 1]
    assert line[run.findings[0]["column"] - 1 :].startswith(str(slip))
