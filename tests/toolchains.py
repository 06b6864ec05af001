"""Real compilers, each made to print what it stores for some tables."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

from consistency_lint.kernels.ptx.assemblers import Assembler
from consistency_lint.kernels.ptx.ptxas import assemble_with_any, find_tool
from consistency_lint.system.cache import Cache
from consistency_lint.system.inputs import Inputs
from consistency_lint.system.store import Store


class Declared(NamedTuple):
    name: str
    dtype: str  # numpy's name for the type of an entry
    source: str


class Toolchain(NamedTuple):
    file: str
    commands: str  # split at `&&`; the first word is the tool that must be installed
    program: Callable[[str, list[Declared]], str]  # from the declarations to a whole source
    output: str = ""  # an object file to read the tables from, where nothing is run

    def source(self, tables):
        return self.program("\n".join(table.source for table in tables), tables)

    def stored(self, folder, tables):
        """Each table's entries, from the source that is in `folder`."""
        for command in self.commands.split("&&"):
            tool, *arguments = command.split()
            result = subprocess.run([locate(tool), *arguments], cwd=folder, capture_output=True, text=True)
            if "cannot execute" in result.stderr:
                pytest.skip(f"{tool} has no front end for {self.file}")
            assert result.returncode == 0, result.stdout + result.stderr
        if self.output:
            return [in_object(folder / self.output, table) for table in tables]
        lines = result.stdout.splitlines()
        return [in_line(line, table.dtype) for line, table in zip(lines, tables, strict=True)]


def locate(tool):
    if tool.startswith("./"):
        return tool
    if tool == "python":
        return sys.executable
    path = find_tool(tool, Inputs()) if tool in ("nvcc", "ptxas") else shutil.which(tool)
    return path or pytest.skip(f"{tool} is not installed")


def in_line(line, dtype):
    numbers = re.findall(r"(?<!\w)-?\d[\d.]*(?:[eE][-+]?\d+)?", line)
    return as_stored(map(float if dtype.startswith("float") else int, numbers), dtype)


def as_stored(values, dtype):
    """Only floats are converted, so that an integer of the wrong sign or width stays wrong."""
    return np.array([*values], dtype).tolist() if dtype.startswith("float") else [*values]


def in_object(path, table):
    with open(path, "rb") as file:
        elf = ELFFile(file)
        symbols = elf.get_section_by_name(".symtab")
        (symbol,) = symbols.get_symbol_by_name(table.name)
        (end,) = symbols.get_symbol_by_name(f"{table.name}_end") or [None]
        stop = end["st_value"] if end else symbol["st_value"] + symbol["st_size"]
        data = elf.get_section(symbol["st_shndx"]).data()[symbol["st_value"] : stop]
    return np.frombuffer(data, table.dtype).tolist()


def calls(template, tables):
    return "\n".join(template.replace("NAME", table.name) for table in tables)


def c_program(declarations, tables):
    def show(table):
        kind = {"float32": "float", "float64": "double"}.get(table.dtype, table.dtype + "_t")
        wide, spec = {"f": ("double", "%.17g"), "i": ("long long", "%lld"), "u": ("unsigned long long", "%llu")}[
            table.dtype[0]
        ]
        return f'SHOW({table.name}, {kind}, {wide}, "{spec} ")'

    return f"""#include <stdint.h>
#include <stdio.h>
#ifdef __cplusplus
#include <array>
#endif
{declarations}
#define SHOW(t, T, W, f) for (size_t i = 0; i < sizeof t / sizeof(T); i++) printf(f, (W)((const T *)&t)[i]); puts("");
int main(void) {{ {" ".join(map(show, tables))} }}
"""


def rust_program(declarations, tables):
    return f"{declarations}\nfn main() {{\n" + calls('println!("{:?}", NAME);', tables) + "\n}\n"


def go_program(declarations, tables):
    return (
        f'package main\n\nimport "fmt"\n\n{declarations}\n\nfunc main() {{\n{calls("fmt.Println(NAME)", tables)}\n}}\n'
    )


def java_program(declarations, tables):
    shown = calls("System.out.println(java.util.Arrays.deepToString(new Object[] {NAME}));", tables)
    return f"class A {{\n{declarations}\npublic static void main(String[] arguments) {{\n{shown}\n}}\n}}\n"


def node_program(declarations, tables):
    exact = "x => Number.isInteger(x) ? BigInt(x) : x"
    return f"{declarations}\n" + calls(f"console.log(Array.from(NAME).flat().map({exact}).join(' '));", tables)


def python_program(declarations, tables):
    shown = "print(NAME.tolist() if hasattr(NAME, 'tolist') else [*NAME])"
    return f"from array import array\nimport numpy as np\n{declarations}\n{calls(shown, tables)}\n"


def d_program(declarations, tables):
    show = """void show(T)(T x) {
    static if (isArray!T) foreach (each; x) show(each);
    else static if (isFloatingPoint!T) writef("%.17g ", cast(double) x);
    else static if (is(T == struct)) foreach (each; x.tupleof) show(each);
    else writef("%d ", x + 0);
}"""
    main = calls("show(NAME); writeln();", tables)
    return f"import std.stdio, std.traits, std.conv;\n{declarations}\n{show}\nvoid main() {{\n{main}\n}}\n"


def dart_program(declarations, tables):
    show = "String show(x) => x is Iterable ? x.map(show).join(' ') : x is Map ? show(x.values) : '$x';"
    main = calls("print(show(NAME));", tables)
    return f"import 'dart:typed_data';\n{declarations}\n{show}\nvoid main() {{\n{main}\n}}\n"


def php_program(declarations, tables):
    show = """function show($x) {
    if (is_string($x)) return show(unpack('C*', $x));
    if (is_float($x)) return sprintf($x == floor($x) ? '%.0f' : '%.17g', $x);
    if (is_array($x)) ksort($x);
    return is_array($x) ? implode(' ', array_map('show', $x)) : "$x";
}"""
    main = calls("echo show(defined('NAME') ? constant('NAME') : $NAME), PHP_EOL;", tables)
    return f"<?php\n{declarations}\n{show}\n{main}\n"


def lua_program(declarations, tables):
    show = """function show(x)
  if type(x) == 'number' then return (math.type(x) == 'integer' and '%d' or x % 1 == 0 and '%.0f' or '%.17g'):format(x) end
  if type(x) == 'string' then return show({x:byte(1, -1)}) end
  local shown = {}
  for at = x[0] and 0 or 1, #x do shown[#shown + 1] = show(x[at]) end
  return table.concat(shown, ' ')
end"""
    return f"{declarations}\n{show}\n{calls('print(show(NAME))', tables)}\n"


def ruby_program(declarations, tables):
    show = "def show(x) = x.is_a?(String) ? x.bytes : x.is_a?(Hash) ? x.sort.map(&:last) : x.flatten"
    return f"{declarations}\n{show}\n" + calls("puts show(NAME).join(' ')", tables) + "\n"


def fortran_program(declarations, tables):
    """In a form that is both fixed and free."""
    formats = {"f": "'(*(es26.17e3))') dble(NAME)", "i": "'(*(i0,1x))') NAME"}
    shown = [f"      write (*, {formats[each.dtype[0]]}".replace("NAME", each.name) for each in tables]
    return "\n".join(["      program a", "      use iso_fortran_env", declarations, *shown, "      end", ""])


def assembly(section):
    return lambda _, tables: "\n".join([section, *(f"{each.source}\n{each.name}_end:" for each in tables), ""])


TOOLCHAINS = {
    "gcc": Toolchain("a.c", "gcc -w a.c -o a && ./a", c_program),
    "g++": Toolchain("a.cpp", "g++ -std=c++17 a.cpp -o a && ./a", c_program),
    "rustc": Toolchain("a.rs", "rustc a.rs -o a && ./a", rust_program),
    "python": Toolchain("a.py", "python a.py", python_program),
    "go": Toolchain("a.go", "go run a.go", go_program),
    "java": Toolchain("A.java", "javac A.java && java A", java_program),
    "node": Toolchain("a.js", "node a.js", node_program),
    "gobjc": Toolchain("a.m", "gcc -w -std=gnu11 a.m -o a && ./a", c_program),
    "gdc": Toolchain("a.d", "gdc a.d -o a && ./a", d_program),
    "dart": Toolchain("a.dart", "dart a.dart", dart_program),
    "php": Toolchain("a.php", "php -d display_errors=stderr a.php", php_program),
    "lua": Toolchain("a.lua", "lua a.lua", lua_program),
    "ruby": Toolchain("a.rb", "ruby a.rb", ruby_program),
    "gfortran": Toolchain("a.f90", "gfortran -w -ffree-line-length-none a.f90 -o a && ./a", fortran_program),
    "gfortran-fixed": Toolchain("a.f", "gfortran -w a.f -o a && ./a", fortran_program),
    "ptxas": Toolchain(
        "a.ptx",
        "ptxas -arch sm_75 a.ptx -o a.o",
        lambda declarations, _: f".version 7.5\n.target sm_75\n.address_size 64\n{declarations}\n",
        "a.o",
    ),
    "as": Toolchain("a.s", "as a.s -o a.o", assembly(".data"), "a.o"),
    "nasm": Toolchain("a.asm", "nasm -f elf64 a.asm -o a.o", assembly("section .data"), "a.o"),
}


def assemble(ptxas, module):
    """With this ptxas alone, remembering nothing."""
    return assemble_with_any([Assembler(ptxas, Cache(Store(), "ptxas", Inputs()))], module)
