"""The structs that a [[struct]] pins, and what may be misread in them. random_structs.py explains the fields."""

from random_structs import FLOAT, POINTER, Dialect, Trap

ONE = ("m",)
DROPPED = ("«m»",)  # a member that a careless reader takes for a method
INNER = ("m.x", "m.y", "m.z")


def typed(name, before="", files=None):
    return Trap(f"{name} m;", before, files=files or {}, paths=ONE)


def own(name, stored, misread):
    return typed(name, f"typedef «{stored}¦{misread}» {name};")


AMONG_IN_BOTH = {
    "a function pointer": Trap("«void (*m)(int, char);»", paths=DROPPED),
    "an array of function pointers": Trap("«void (*m[2])(int);»", paths=("«m[0]»",)),
    "a pointer to an array": Trap("«char (*m)[3];»", paths=DROPPED),
    "a name in brackets": Trap("«double (m);»", paths=DROPPED),
    "typeof": Trap("«__typeof__(1.0) m;»", paths=DROPPED),
    "a typedef of a function pointer": typed("callback$", "typedef char «(*callback$)(void)¦callback$»;"),
    "a macro for a member": Trap("«FIELD$(double, m);»", "#define FIELD$(type, name) type name", paths=DROPPED),
    "a macro for padding": Trap("«pad_bytes$(12);»", "#define pad_bytes$(n) char reserved[n]"),
    "a bare macro for a member": Trap("«HEADER$»", "#define HEADER$ double m;", paths=DROPPED),
    "a generated macro for a member": Trap("«HEADER$»", '#include "generated_header$.h"', files={"generated_header$.h": "#define HEADER$ double m;"}, paths=DROPPED),
    "a macro for an alignment": Trap("char m «ALIGNED$»;", "#define ALIGNED$ __attribute__((aligned(16)))", paths=ONE),
    "a macro hides a type": Trap("real$ m;", "typedef float real$;\n«#define real$ double»", paths=ONE),
    "#include among the members": Trap('«#include "members$.inc"»', files={"members$.inc": "double m;"}, paths=DROPPED),
    "a dead member": Trap("«#if 0»\ndouble m;\n«#endif»", paths=("«¦m»",)),
    "a member for another platform": Trap("«#ifdef _WIN32»\ndouble m;\n«#endif»", paths=("«¦m»",)),
    "a member in a continued comment": Trap("«// gone: \\»\ndouble m;", paths=("«¦m»",)),
    "a star for one of two names": Trap("char *reserved, «¦*»m;", paths=ONE),
    "bit-fields": Trap("unsigned reserved1«: 3», reserved2«: 5»;"),
    "an empty bit-field": Trap("«long long : 0;»"),
    "an own uint": own("uint", "unsigned short", "unsigned"),
    "an own ulong": own("ulong", "unsigned", "unsigned long"),
    "an own byte": own("byte", "int", "unsigned char"),
    "an own half": own("half", "float", "short"),
    "a header's ushort": typed("ushort", '#include "types$.h"', {"types$.h": "typedef «unsigned¦unsigned short» ushort;"}),
    "an aligned typedef": typed("wide$", "typedef int wide$ «__attribute__((aligned(16)))»;"),
    "a typedef with a mode": typed("level$", "typedef int level$ «__attribute__((mode(DI)))»;"),
    "a vector": Trap("lanes$ m;", "typedef int lanes$ «__attribute__((vector_size(16)))¦[4]»;", paths=("m[0]",)),
    "a typedef that the platform chooses": typed("real$", "#ifdef _WIN32\ntypedef float real$;\n#else\ntypedef «double¦float» real$;\n#endif"),
    "a typedef that nothing includes": typed("real$", '#include "generated_real$.h"', {"generated_real$.h": "typedef «double¦float» real$;", "old$.h": "typedef float real$;"}),
    "a typedef in a function": typed("real$", '#include "real$.h"\nvoid f$(void) { typedef float real$; }', {"real$.h": "typedef «double¦float» real$;"}),
    "a packed enum": typed("enum kind$", "enum «__attribute__((packed))» kind$ { ONLY$ };"),
    "a wide enum": typed("enum kind$", "enum kind$ { HIGH$ = 1ULL« << 40» };"),
    "a float against an integer": typed("«float¦int»"),
    "an integer against a float": typed("«long long¦double»"),
    "floats against integers": Trap("«float¦int» m[3];", paths=("m[0]",)),
    "an inner struct under other names": Trap("struct inner$ m;", "struct inner$ { «short x, y; int z;¦int x; short y, z;» };", paths=INNER),
    "a float in an inner struct": Trap("struct { int x; «float¦int» y; int z; } m;", paths=INNER),
    "an inner struct that a header packs": Trap("struct inner$ m;", '#include "inner$.h"', files={"inner$.h": "«#pragma pack(push, 1)»\nstruct inner$ { char x; int y; int z; };\n«#pragma pack(pop)»"}, paths=INNER),
}  # fmt: skip

PACK, UNPACK = "#pragma pack(push, 1)", "#pragma pack(pop)"

AROUND_IN_BOTH = {
    "#pragma pack": Trap(before=f"«{PACK}»", after=f"«{UNPACK}»"),
    "#pragma pack, with spaces": Trap(before="«  #  pragma  pack ( 2 )»"),
    "#pragma pack, popped": Trap(before=f"«{PACK}\n#pragma pack(push, 8)\n{UNPACK}»"),
    "#pragma pack, popped by name": Trap(before=f"#pragma pack(push, outer, 1)\n{PACK}\n«#pragma pack(pop, outer)»"),
    "#pragma pack, reset": Trap(before="#pragma pack(1)\n«#pragma pack()»"),
    "#pragma pack among the members": Trap("«#pragma pack(1)»"),
    "#pragma pack in a dead arm": Trap(before="«#if 0»\n#pragma pack(1)\n«#endif»"),
    "#pragma pack in a comment": Trap(before="«/*»\n#pragma pack(1)\n«*/»"),
    "#pragma pack for another compiler": Trap(before="«#ifdef _MSC_VER»\n#pragma pack(1)\n«#endif»"),
    "#pragma pack for this compiler": Trap(before="«#ifdef __GNUC__\n#pragma pack(1)\n#endif»"),
    "_Pragma": Trap(before='«_Pragma("pack(1)")»'),
    "_Pragma in a macro": Trap(before='#define BEGIN$ _Pragma("pack(push, 1)")\n«BEGIN$»'),
    "_Pragma in a header's macro": Trap(before='#include "pack$.h"\n«PACK$(1)»', files={"pack$.h": "#define DO$(x) _Pragma(#x)\n#define PACK$(n) DO$(pack(n))"}),
    "_Pragma in a macro that is not used": Trap(before='«#define BEGIN$» _Pragma("pack(1)")'),
    "a header packs": Trap(before='«#include "begin$.h"»', after='«#include "end$.h"»', files={"begin$.h": PACK, "end$.h": UNPACK}),
    "a header's header packs": Trap(before='«#include "all$.h"»', files={"all$.h": '#include "begin$.h"', "begin$.h": "#pragma pack(2)"}),
    "a header unpacks": Trap(before=f'{PACK}\n«#include "end$.h"»', files={"end$.h": UNPACK}),
    "a macro before the name": Trap(before="#define PACKED$ __attribute__((packed))", head="struct «PACKED$» record$ {"),
    "a macro after the brace": Trap(before="#define PACKED$ __attribute__((__packed__))", tail="} «PACKED$»;"),
    "a generated macro after the brace": Trap(before='#include "generated$.h"', tail="} «PACKED$»;", files={"generated$.h": "#define PACKED$ __attribute__((packed))"}),
    "a macro that the compiler chooses": Trap(before="#ifdef _MSC_VER\n#define PACKED$\n#else\n#define PACKED$ __attribute__((packed))\n#endif", tail="} «PACKED$»;"),
    "a macro called PACKED that is empty": Trap(before="#define PACKED$ «¦__attribute__((packed))»", tail="} PACKED$;"),
    "a macro around the struct": Trap(before="#define PACK$(...) __VA_ARGS__ __attribute__((packed))", head="«PACK$(»struct record$ {", tail="}«)»;"),
    "two attributes in one": Trap(tail="} «__attribute__((aligned(2), packed))»;"),
    "an alignment with no number": Trap(tail="} «__attribute__((aligned))»;"),
}  # fmt: skip

C = Dialect(
    symbol="record$",
    head="struct record$ {",
    tail="};",
    types=["char", "int", "unsigned short", "long long", "float", "double", "void *", "uint8_t", "uint32_t"],
    member=lambda name, kind, length: f"{kind} {name}[{length}];" if length else f"{kind} {name};",
    probes={
        "offset": "offsetof(struct record$, PATH)",
        "size": "sizeof(((struct record$ *)0)->PATH)",
        "class": "__builtin_classify_type(((struct record$ *)0)->PATH)",
    },
    size="sizeof(struct record$)",
    among=AMONG_IN_BOTH | {
        "an own bool": own("bool", "int", "_Bool"),
        "_Atomic": Trap("«_Atomic(long) m;»", paths=DROPPED),
        "_Alignas of a type": Trap("«_Alignas(double)» char m;", paths=ONE),
    },
    around=AROUND_IN_BOTH,
)  # fmt: skip

CPP = C._replace(
    among={
        "decltype": Trap("«decltype(1.0) m;»", paths=DROPPED),
        "an initialiser with brackets": Trap("«double m = double(1);»", paths=DROPPED),
        "an initialiser in braces": Trap("«double m{1};»", paths=DROPPED),
        "a member after a method": Trap("«int get() const { return 1; } double m;»", paths=DROPPED),
        "a static member": Trap("«static» double m;", paths=("«¦m»",)),
        "a static member, after its type": Trap("double «static» m;", paths=("«¦m»",)),
        "a reference": Trap("char «&¦»reserved;"),
        "a pointer to a method": Trap("«void (record$::*reserved)();»"),
        "a virtual method": Trap("«virtual void f() {}»"),
        "virtual, before a line break": Trap("«virtual\nvoid f() {}»"),
        "a virtual destructor": Trap("«virtual~record$() = default;»"),
        "virtual in a macro": Trap("«METHOD$ void f() {}»", "#define METHOD$ virtual"),
        "alignas of a type": Trap("«alignas(double)» char m;", paths=ONE),
        "an attribute in square brackets": Trap("char m «[[gnu::aligned(8)]]»;", paths=ONE),
        "no_unique_address": Trap("«[[no_unique_address]]» empty$ reserved;\nchar m[3];", "struct empty$ {};", paths=("m[0]",)),
        "an enum with a type": typed("kind$", "enum class kind$ «: unsigned char» { only };"),
        "an enum with a header's type": typed("kind$", '#include "types$.h"\nenum kind$ «: big$» { only$ };', {"types$.h": "using big$ = long long;"}),
        "an alias in the struct": Trap("«using real$ = double;»\nreal$ m;", "using real$ = float;", paths=ONE),
        "an alias in a namespace": typed("real$", "namespace a$ { using real$ = float; }\nusing real$ = «double¦float»;"),
        "a length in the struct": Trap("«static constexpr int N$ = 5;»\nint m[N$];", "constexpr int N$ = 2;", paths=("m[0]",)),
        "a template": typed("pick$<double>", "template <class T> using pick$ = «T¦float»;"),
    },
    around={
        "a base": Trap(before="struct base$ { double reserved; };", head="struct record$ «: base$» {"),
        "a base with a named member": Trap(before="struct base$ { double inherited; };", head="struct record$ «final : public base$» {", paths=("«inherited»",)),
        "a base with a virtual method": Trap(before="struct base$ { virtual void g() {} };", head="struct record$ «: base$» {"),
        "a virtual base": Trap(before="struct base$ {};", head="struct record$ : «virtual» base$ {"),
        "a generated base": Trap(before='#include "generated$.h"', head="struct record$ «: base$» {", files={"generated$.h": "struct base$ { double reserved; };"}),
        "alignas": Trap(head="struct «alignas(64)» record$ {"),
        "packed, in square brackets": Trap(head="struct «[[gnu::packed]]» record$ {"),
    },
)  # fmt: skip


def rust(kind, before="", files=None, paths=ONE):
    return Trap(f"pub m: {kind},", before, files=files or {}, paths=paths)


def attributes(text):
    return Trap(head=f"{text}\npub struct Record {{")


RUST_FIELD = "field!(s$::Record, PATH)"

RUST = Dialect(
    symbol="Record",
    head="#[repr(C)]\npub struct Record {",
    tail="}",
    types=["u8", "u32", "i16", "u64", "f32", "f64", "usize", "*const u8"],
    member=lambda name, kind, length: f"pub {name}: [{kind}; {length}]," if length else f"pub {name}: {kind},",
    probes={
        "offset": "std::mem::offset_of!(s$::Record, PATH)",
        "size": f"size({RUST_FIELD})",
        "class": f"""match name({RUST_FIELD}) {{ "f32" | "f64" => {FLOAT}, x if x.contains(['*', '&', '(']) => {POINTER}, _ => 1 }}""",
    },
    size="size_of::<s$::Record>()",
    among={
        "a callback": Trap('«pub m: Option<unsafe extern "C" fn(a: u8, b: u8) -> u8>,»', paths=DROPPED),
        "a pointer to an array": rust("«*const [u8; 3]¦u8»"),
        "a pointer to a slice": Trap("pub reserved: *const «[u8]¦u8»,"),
        "a reference to a str": Trap("pub reserved: &'static «str¦u8»,"),
        "an Option of a number": Trap("pub reserved: «Option<u32>¦u32»,"),
        "an empty array that aligns": Trap("«pub reserved: [u64; 0],»"),
        "a member for a feature": Trap('«#[cfg(feature = "old")]»\npub m: f64,', paths=("«¦m»",)),
        "a member in a nested comment": Trap("«/* /* gone */» pub m: f64, «*/»", paths=("«¦m»",)),
        "a macro for a type": rust("real!()", "macro_rules! real { () => { «f64¦f32» }; }"),
        "an own c_int": rust("c_int", "type c_int = «i64¦i32»;"),
        "an own i8": rust("i8", "«type i8 = i32;»"),
        "a type under another name": rust("c_int", "use std::ffi::«c_short as c_int¦c_int»;"),
        "an alias in another module": rust("Real", "mod old { pub type Real = f32; }\nmod types;\nuse types::Real;", {"types.rs": "pub type Real = «f64¦f32»;"}),
        "an alias for a feature": rust("Real", '#[cfg(feature = "old")]\ntype Real = f32;\n#[cfg(not(feature = "old"))]\ntype Real = «f64¦f32»;'),
        "an enum without repr": rust("Kind", "«¦#[repr(C)]»\npub enum Kind { A, B }"),
        "an enum with a type": rust("Kind", "#[repr(«u64¦C»)]\npub enum Kind { A, B }"),
        "an enum with data": Trap("pub reserved: Kind,", "#[repr(u8)]\npub enum Kind { A«(u32)», B }"),
        "a float against an integer": rust("«f32¦u32»"),
        "an inner struct under other names": rust("Inner", "#[repr(C)]\npub struct Inner { «pub x: u16, pub y: u16, pub z: u32¦pub x: u32, pub y: u16, pub z: u16» }", paths=INNER),
        "a generic inner struct": rust("Inner<«u16¦u32»>", "#[repr(C)]\npub struct Inner<T = u32> { pub x: T, pub y: T, pub z: u32 }", paths=INNER),
    },
    around={
        "no repr": attributes("«¦#[repr(C)]»"),
        "repr in a comment": attributes("«// »#[repr(C)]"),
        "repr for a feature": attributes('#[«cfg_attr(feature = "ffi", repr(C))¦repr(C)»]'),
        "packed, in a second attribute": attributes("#[repr(C)]\n#[allow(unused)]\n«#[repr(packed)]»"),
        "packed, before a doc comment": attributes("«#[repr(packed(2))]»\n/// A record; see {this}.\n#[repr(C)]"),
        "packed, for this platform": attributes("#[repr(C)]\n«#[cfg_attr(not(windows), repr(packed))]»"),
        "packed, for another platform": attributes("#[repr(C)]\n#[«cfg_attr(windows, repr(packed))¦repr(packed)»]"),
        "aligned": attributes("#[repr(C«, align(64)»)]"),
    },
)  # fmt: skip

STRUCTS = {"c": C, "c++": CPP, "rust": RUST}
