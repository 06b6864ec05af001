"""The lists and maps that a [[table]] pins, and what may be misread in them. random_groups.py explains the words."""

from random_groups import Shape, Trap, later

ENTRIES = ["VALUE,", "VALUE, // 1, 2", "(VALUE + 1),", "/* 3, */ VALUE,"]


def c_list(element):
    return f"{element} table$[] = {{"


def from_header(stored, misread, entry, header="types$.h"):
    typedef = f"typedef «{stored}¦{misread}» level$;"
    return Trap(entry, f'#include "{header}"', head=c_list("const level$"), files={header: typedef})


C_LIST = Shape("table", "table$", c_list("int"), ENTRIES, "};", "table$[]", {
    "a byte": Trap("WIDE,", head=c_list("const «unsigned char¦int»")),
    "an own typedef": Trap("WIDE,", "typedef «unsigned short¦unsigned» uint;", head=c_list("const uint")),
    "a macro for the type": Trap("WIDE,", "#define LEVEL$ «short¦int»", head=c_list("const LEVEL$")),
    "a typedef in a header": from_header("unsigned char", "int", "WIDE,"),
    "a typedef in a generated header": from_header("unsigned short", "int", "WIDE,", "generated$.h"),
    "a typedef that the platform chooses": Trap("WIDE,", "#ifdef _WIN32\ntypedef int level$;\n#else\ntypedef «short¦int» level$;\n#endif", head=c_list("const level$")),
    "a typedef in a dead arm": Trap("WIDE,", "#if 0\ntypedef int level$;\n#else\ntypedef «short¦int» level$;\n#endif", head=c_list("const level$")),
    "a typedef with a mode": Trap("WIDE,", "typedef int level$ «__attribute__((mode(HI)))»;", head=c_list("const level$")),
    "typeof": Trap("WIDE,", "extern «short¦int» sample$;", head=c_list("const __typeof__(sample$)")),
    "a packed enum": Trap("WIDE,", "enum «__attribute__((packed))» level$ { LOW$ };", head=c_list("const enum level$")),
    "_Bool": Trap(head=c_list("const «_Bool¦int»")),
    "a fraction in an int": Trap("VALUE.5,", head=c_list("const «int¦double»")),
    "a fraction in a header's int": from_header("int", "double", "VALUE.75,"),
    "too large for a float": Trap("1e60,", head=c_list("const «float¦double»")),
    "too small for a float": Trap("1e-60,", head=c_list("const «float¦double»")),
    "too large for a header's float": from_header("float", "double", "1e60,"),
    "a division of integers in a float": Trap("«7 / 2¦3.5»,", head=c_list("const double")),
    "#include among the entries": Trap('«#include "more$.inc"»', files={"more$.inc": "OTHER,"}),
    "a dead entry": Trap("«#if 0»\nOTHER,\n«#endif»"),
    "an entry for another platform": Trap("«#ifdef _WIN32»\nOTHER,\n«#endif»"),
    "a macro of two entries": Trap("TWO$,", "#define TWO$ OTHER«, 1»"),
    "a place given twice": Trap(tail="«[AT] = OTHER»};"),
    "a constructor": Trap(after="«__attribute__((constructor)) static void setup$(void) { table$[AT] = OTHER; }»"),
    "a constructor, through a pointer": Trap(after="«__attribute__((constructor)) static void setup$(void) { int *p = table$; p[AT]++; }»"),
})  # fmt: skip

CPP_LIST = Shape("table", "table$", c_list("int"), ENTRIES, "};", "table$[]", {
    "an initialiser writes to it": Trap(after="«static int done$ = table$[AT] = OTHER;»"),
    "a lambda runs over it": Trap(after="«static bool done$ = [] { for (int &x : table$) x *= 2; return true; }();»"),
    "a reference": Trap(after="«static int &alias$ = table$[AT];\nstatic int done$ = ++alias$;»"),
    "a cast to another scope's alias": Trap("level$(WIDE),", "namespace a$ { using level$ = int; }\nusing level$ = «short¦int»;"),
})  # fmt: skip

CPP_MAP = Shape("table", "table$", "#include <map>\n#include <string>\nstd::map<std::string, int> table$ = {", ['{"key", VALUE},'], "};", 'table$.at("key")', {
    "the first of two keys wins": Trap('«{"seek", VALUE},»\n{"seek", OTHER},'),
    "one key in two spellings": Trap('«{"se" "ek", VALUE},»\n{"seek", OTHER},'),
    "an initialiser writes to it": Trap(after='«static int done$ = table$["seek"] = OTHER;»'),
})  # fmt: skip

RUST_LIST = Shape("table", "TABLE", "pub static TABLE: &[usize] = &[", ENTRIES, "];", "s$::TABLE", {
    "a cast": Trap("WIDE «as u32 as u8 as usize»,"),
    "a cast to another file's alias": Trap("WIDE as u32 as Level as usize,", "mod types;\nuse types::Level;", files={"types.rs": "pub type Level = «u16¦u32»;"}),
    "a cast that saturates": Trap("«300.0 as u8 as usize¦44»,"),
    "an entry for a feature": Trap('«#[cfg(feature = "fast")]» OTHER,'),
    "changed in its block": Trap(head="pub static TABLE: &[usize] = &{\nlet mut table = [", tail="];\n«table[AT] = OTHER;»\ntable\n};"),
    "passed through a function": Trap(before="const fn bump<const LENGTH: usize>(mut t: [usize; LENGTH]) -> [usize; LENGTH] { t[0] += 1; t }", head="pub static TABLE: &[usize] = &«bump»([", tail="]);"),
})  # fmt: skip

PYTHON_LIST = Shape("table", "TABLE", "TABLE = [", ["VALUE,", "VALUE,  # 1, 2", "(VALUE + 1),"], "]", "[*s$.item.TABLE]", {
    **later(
        an_assignment="TABLE[AT] = OTHER",
        on_the_same_line="x = 1; TABLE[AT] += x",
        a_swap="TABLE[0], TABLE[AT] = TABLE[AT], TABLE[0]",
        a_loop="for i in range(len(TABLE)):\n    TABLE[i] *= 2",
        an_if="if len(TABLE) > 1:\n    TABLE[AT] = OTHER",
        bound_again_in_an_if="if len(TABLE) > 1:\n    TABLE = TABLE[::-1]",
        a_try="try:\n    TABLE.append(OTHER)\nfinally:\n    pass",
        a_class_body="class Setup:\n    TABLE[AT] = OTHER",
        a_del="del TABLE[AT]",
        an_extension="TABLE += [OTHER]",
        a_method="TABLE.reverse()",
        a_method_in_a_comprehension="_ = [TABLE.pop() for _ in range(1)]",
        an_alias="alias = TABLE\nalias[AT] = OTHER",
        an_alias_in_a_loop="for each in (TABLE,):\n    each[AT] = OTHER",
        a_function_that_is_called="def setup():\n    TABLE[AT] = OTHER\nsetup()",
        a_function_that_is_given_it="def bump(entries):\n    entries[AT] += 1\nbump(TABLE)",
        a_library_that_is_given_it="import heapq\nheapq.heappush(TABLE, 1)",
    ),
    "a chained alias": Trap(head="alias = TABLE = [", after="«alias[AT] = OTHER»"),
    "a slice": Trap(tail="]«[1:]»"),
    "a conditional": Trap(tail="]« if __name__ == '__main__' else [1, 2, 3, 4]»"),
    "unpacked entries": Trap("«*[OTHER] * 2¦OTHER»,"),
    "a ctypes array": Trap("WIDE,", "import ctypes", head="TABLE = [«ctypes.c_uint8(x).value¦x» for x in [", tail="]]"),
    "too large for a float": Trap("1e60,", "from array import array", head="TABLE = array('«f¦d»', [", tail="])"),
})  # fmt: skip

PYTHON_MAP = Shape("table", "TABLE", "TABLE = {", ["'key': VALUE,", '"key": VALUE,  # "x": 1'], "}", "s$.item.TABLE['key']", {
    "the last of two keys wins": Trap(tail="«'seek': OTHER»}"),
    "one key in two spellings": Trap(tail="«'se' 'ek': OTHER»}"),
    "an unpacked map": Trap(before="MORE = {'seek': OTHER}", tail="«**MORE»}"),
    "a union": Trap(tail="}« | {'seek': OTHER}»"),
    **later(
        an_assignment="TABLE['seek'] = OTHER",
        an_update="TABLE.update(seek=OTHER)",
        a_loop="for name in TABLE:\n    TABLE[name] += 1",
        an_alias="alias = TABLE\nalias['seek'] = OTHER",
    ),
})  # fmt: skip

JAVASCRIPT_LIST = Shape("table", "TABLE", "export const TABLE = [", ENTRIES, "];", "s$.TABLE", {
    "a typed array": Trap("WIDE,", head="export const TABLE = new «Uint8Array¦Int32Array»([", tail="]);"),
    "a clamped array": Trap("WIDE,", head="export const TABLE = «Uint8ClampedArray¦Int32Array».from([", tail="]);"),
    "an imported array type": Trap("WIDE,", 'import { Levels } from "./types.mjs";', head="export const TABLE = new Levels([", tail="]);", files={"types.mjs": "export const Levels = «Uint16Array¦Int32Array»;"}),
    "a fraction in an int": Trap("VALUE.5,", head="export const TABLE = new «Int32Array¦Float64Array»([", tail="]);"),
    **later(
        a_loop="for (let i = 0; i < TABLE.length; i++) TABLE[i] *= 2;",
        a_block="{\n  TABLE[AT] = OTHER;\n}",
        a_callback="TABLE.forEach((x, i, all) => { all[i] = x + 1; });",
        a_function_that_is_called_at_once="(function () { TABLE.reverse(); })();",
        an_alias="const alias = TABLE;\nalias[AT] = OTHER;",
        a_new_length="TABLE.length = 3;",
    ),
})  # fmt: skip

JAVASCRIPT_MAP = Shape("table", "TABLE", "export const TABLE = {", ["key: VALUE,", '"key": VALUE,'], "};", "s$.TABLE.key", {
    "the last of two keys wins": Trap(tail="«'seek': OTHER»};"),
    "a spread": Trap(before="const MORE = { seek: OTHER };", tail="«...MORE»};"),
    "a computed key": Trap(before="const name = 'seek';", tail="«[name]: OTHER»};"),
    **later(a_property="TABLE.seek = OTHER;", an_assign="Object.assign(TABLE, { seek: OTHER });"),
})  # fmt: skip

GO_LIST = Shape("table", "Table", "var Table = []int{", ENTRIES, "}", "s$.Table", {
    **later(
        init="func init() { Table[AT] = OTHER }",
        a_loop_in_init="func init() {\nfor i := range Table {\nTable[i] *= 2\n}\n}",
        an_alias="var alias = Table\nfunc init() { alias[AT] = OTHER }",
        a_copy="var _ = copy(Table, []int{OTHER})",
    ),
    "init in another file": Trap(files={"setup.go": "package s$\n«func init() { Table[AT] = OTHER }»\n"}),
    "a key among the entries": Trap("«9: »VALUE,"),
})  # fmt: skip

JAVA_LIST = Shape("table", "TABLE", "public static final int[] TABLE = {", ENTRIES, "};", "s$.Item.TABLE", {
    "a cast": Trap("«(short)» WIDE,"),
    **later(
        a_static_block="static { TABLE[AT] = OTHER; }",
        a_loop_in_a_static_block="static {\nfor (int i = 0; i < TABLE.length; i++) TABLE[i] *= 2;\n}",
        a_library_that_is_given_it="static { java.util.Arrays.fill(TABLE, 0, AT, OTHER); }",
        an_alias="static final int[] ALIAS = TABLE;\nstatic { ALIAS[AT]++; }",
        an_initialiser="static final int DONE = setup();\nstatic int setup() { return TABLE[AT] = OTHER; }",
    ),
})  # fmt: skip

TABLES = {
    "c": {"list": C_LIST},
    "c++": {"list": CPP_LIST, "map": CPP_MAP},
    "rust": {"list": RUST_LIST},
    "python": {"list": PYTHON_LIST, "map": PYTHON_MAP},
    "javascript": {"list": JAVASCRIPT_LIST, "map": JAVASCRIPT_MAP},
    "go": {"list": GO_LIST},
    "java": {"list": JAVA_LIST},
}
