"""Builds a batch of items as one program in their language, which prints a line for each probe."""

import re
import subprocess
from collections.abc import Callable
from typing import NamedTuple

from items import Item, lines
from toolchains import locate

NUMBER = re.compile(r"(?<!\w)-?(?:\d[\d.]*(?:e[-+]?\d+)?|inf)", re.IGNORECASE)


class Language(NamedTuple):
    file: str  # the name of an item's first file
    run: Callable[..., str]  # from a folder and the items in it to what their probes print
    frame: Callable[[str], str] = str  # from declarations to a whole file
    manifest: Callable[[list[Item]], dict[str, str]] = lambda _: {}  # what makes the items one project

    def item(self, label, declarations, files, probes):
        return Item(label, {self.file: self.frame(declarations), **files}, probes)

    def values(self, folder, items):
        """For each item, the numbers that each of its probes gives."""
        write(folder, self.manifest(items))
        for item in items:
            write(folder / "src" / item.folder, item.files)
        printed = self.run(folder / "src", items).splitlines()
        assert len(printed) == len(probes_of(items))
        numbers = ([number(text) for text in NUMBER.findall(line)] for line in printed)
        return [{name: next(numbers) for name in item.probes} for item in items]


def number(text):
    return int(text) if text.lstrip("-").isdigit() else float(text)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def probes_of(items):
    return [probe for item in items for probe in item.probes.values()]


def execute(folder, tool, *arguments):
    result = subprocess.run([locate(tool), *arguments], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, (result.stdout + result.stderr)[:3000]
    return result.stdout


C_DRIVER = """#include <fcntl.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#ifdef __cplusplus
#include <array>
#include <map>
#include <string>
#endif
static void show(long double x) { printf("%.21Lg ", x); }
#define ONE(x) show(x); puts("");
#define ALL(t) for (size_t i = 0; i < sizeof t / sizeof t[0]; i++) show(t[i]); puts("");
"""


def c_family(compiler, standard, file, own_types):
    """A probe that ends in `[]` is a whole array. Each item may define `own_types` in its own way."""

    def included(item):
        renamed = [f"#define {name} {name}_{item.number}" for name in own_types]
        restored = [f"#undef {name}" for name in own_types]
        return lines(*renamed, f'#include "{item.folder}/{file}"', "#pragma pack()", *restored)

    def run(folder, items):
        shown = [f"ALL({each[:-2]})" if each.endswith("[]") else f"ONE(({each}))" for each in probes_of(items)]
        write(folder, {file: lines(C_DRIVER, *map(included, items), "int main(void) {", *shown, "}")})
        search = [f"-I{path}" for path in folder.glob("*/include")]
        execute(folder, compiler, "-w", f"-std={standard}", *search, file, "-o", "main")
        return execute(folder, "./main")

    return Language(file, run)


RUST_DRIVER = """#![allow(warnings, overflowing_literals)]
macro_rules! field {
    ($record:ty, $($path:tt)+) => { unsafe { &raw const (*std::mem::MaybeUninit::<$record>::uninit().as_ptr()).$($path)+ } };
}
fn size<T>(_: *const T) -> usize { size_of::<T>() }
fn name<T>(_: *const T) -> &'static str { std::any::type_name::<T>() }
fn show(value: &dyn std::fmt::Debug) { println!("{value:?}"); }
"""


def rust_modules(items):
    return lines(*(f"pub mod {item.folder};" for item in items))


def rust_manifest(items):
    package = '[package]\nname = "items"\nversion = "0.1.0"\nedition = "2021"\n'
    return {"Cargo.toml": package, "src/lib.rs": rust_modules(items)}


def run_rust(folder, items):
    # One long function would take rustc far longer than many short ones.
    shown = [f"fn show_{each.folder}() {{ {' '.join(f'show(&({probe}));' for probe in each.probes.values())} }}" for each in items]  # fmt: skip
    calls = [f"show_{item.folder}();" for item in items]
    write(folder, {"main.rs": lines(RUST_DRIVER, rust_modules(items), *shown, "fn main() {", *calls, "}")})
    execute(folder, "rustc", "--edition=2021", "main.rs")
    return execute(folder, "./main")


def run_python(folder, items):
    beside = f"import sys\nsys.path += {[item.folder for item in items]}"
    imports = [f"import {item.folder}.item" for item in items]
    write(folder, {"main.py": lines(beside, *imports, *(f"print({probe})" for probe in probes_of(items)))})
    return execute(folder, "python", "-B", "main.py")


def run_node(folder, items):
    imports = [f'import * as {item.folder} from "./{item.folder}/item.mjs";' for item in items]
    write(folder, {"main.mjs": lines(*imports, *(f"console.log(String({probe}));" for probe in probes_of(items)))})
    return execute(folder, "node", "main.mjs")


def run_go(folder, items):
    imports = [f'import "items/{item.folder}"' for item in items]
    shown = [f"fmt.Println({probe})" for probe in probes_of(items)]
    write(folder, {"main.go": lines('package main\nimport "fmt"', *imports, "func main() {", *shown, "}")})
    return execute(folder, "go", "run", "main.go")


def run_java(folder, items):
    show = "static void show(Object x) { System.out.println(java.util.Arrays.deepToString(new Object[] {x})); }"
    shown = [f"show({probe});" for probe in probes_of(items)]
    write(folder, {"Main.java": lines("class Main {", show, "public static void main(String[] all) {", *shown, "}}")})
    execute(folder, "javac", "-J-XX:TieredStopAtLevel=1", "Main.java")
    return execute(folder, "java", "Main")


def run_zig(folder, items):
    """Linking takes seconds, so the compiler itself prints the numbers. It then fails, by design."""
    logged = [f"@compileLog(@as(comptime_int, {probe}));" for probe in probes_of(items)]
    write(folder, {"main.zig": lines("comptime {", *logged, "}")})
    command = [locate("zig"), "build-obj", "-fno-emit-bin", "--cache-dir", ".", "--global-cache-dir", ".", "main.zig"]
    errors, _, log = subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr.partition("Log Output:\n")  # fmt: skip
    assert re.findall("error: (.*)", errors) == ["found compile log statement"], errors[:3000]
    return log


def imports_first(opening, closing=""):
    def frame(declarations):
        imports = [line for line in declarations.splitlines() if line.startswith("import ")]
        rest = [line for line in declarations.splitlines() if line not in imports]
        return lines(opening.replace("IMPORTS\n", lines(*imports)).rstrip(), *rest, closing)

    return frame


OWN_TYPES = ["byte", "half", "uint", "ulong", "ushort"]

LANGUAGES = {
    "c": c_family("gcc", "gnu11", "item.c", [*OWN_TYPES, "bool"]),
    "c++": c_family("g++", "gnu++20", "item.cpp", OWN_TYPES),
    "rust": Language("mod.rs", run_rust, manifest=rust_manifest),
    "python": Language("item.py", run_python),
    "javascript": Language("item.mjs", run_node),
    "go": Language("item.go", run_go, imports_first("package s$\nIMPORTS\n"), lambda _: {"src/go.mod": "module items\n\ngo 1.19\n"}),
    "java": Language("Item.java", run_java, imports_first("package s$;\nIMPORTS\npublic class Item {", "}")),
    "zig": Language("item.zig", run_zig),
}  # fmt: skip
