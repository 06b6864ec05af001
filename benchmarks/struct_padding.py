"""Plants a padding field in the kernels' structs of some projects, one at a time, and counts those that are named.

    python benchmarks/struct_padding.py FOLDER...

A struct takes part if a host struct of the same name has at least two of its fields, or if `check` compares it
with one of another name. The padding goes before a field, chosen at random, and is wide enough to move it.
"""

import random
import sys
from collections import Counter
from contextlib import chdir

from consistency_lint.checks.ledger import Ledger
from consistency_lint.checks.structs import check_structs
from consistency_lint.checks.survey import Survey
from consistency_lint.project import open_project
from consistency_lint.structs.blocks import format_named
from consistency_lint.structs.buffers import Buffers
from consistency_lint.structs.find import placed_structs
from consistency_lint.structs.mirrors import Layouts, mirrors
from consistency_lint.structs.model import HOSTS, Dialect
from consistency_lint.structs.names import key_of
from consistency_lint.structs.read import structs_in
from consistency_lint.structs.scope import Scopes
from consistency_lint.system.inputs import Inputs
from consistency_lint.workspace import Workspace

MOST_PLANTS = 12  # in one project
PADDING = {Dialect.WGSL: "_pad99: vec4<f32>, ", Dialect.GLSL: "vec4 _pad99; "}


def subjects(structs, layouts, buffers):
    """Each kernel struct that has a host, with that host's fields and whether `check` compares the two."""
    compared = {each.kernel.struct.identity: each for each in mirrors(structs, layouts, buffers, set())}
    for struct in structs:
        if struct.dialect in HOSTS or format_named(struct.name):
            continue
        if pair := compared.get(struct.identity):
            if not pair.difference:
                yield struct, pair.host.struct.keys, "compared"
        elif buffers.holding(struct).uses:
            hosts = (each for each in layouts.scopes.by_name[struct.name] if each.dialect in HOSTS)
            if host := next((each for each in hosts if len({*each.keys} & {*struct.keys}) > 1), None):
                yield struct, host.keys, "only same-named"


def planted(project, struct, field):
    document = project.files.open(struct.identity.path)
    placed = next(each for each in placed_structs(document) if each.struct.identity == struct.identity)
    marks = "{,;" if struct.dialect is Dialect.WGSL else "{;"
    before = placed.start + max(struct.text.rfind(mark, 0, field.at) for mark in marks)
    at, text = placed.text.in_file(before, before + 1)[1], document.text.value
    return text[:at] + PADDING.get(struct.dialect, "int _pad99[4]; ") + text[at:]


def structs_of(project):
    return Survey(Workspace(project)).structs


def run(rng):
    project = open_project(["."], Inputs())
    structs = structs_of(project)
    scopes = Scopes(project.files, structs)
    layouts, tally = Layouts(scopes), Counter()
    found = list(subjects(structs, layouts, Buffers(scopes, structs)))
    for struct, keys, kind in rng.sample(found, min(len(found), MOST_PLANTS)):
        fields = layouts.of(struct, "std430" if struct.dialect is Dialect.GLSL else "").shape.fields[1:]
        # The field must start its declaration, as `b` in `int a, b;` does not.
        fields = [each for each in fields if key_of(each.name) in keys and each.owner is struct]
        fields = [
            each
            for each in fields
            if struct.dialect is Dialect.WGSL or "," not in struct.text[: each.at].rpartition(";")[2]
        ]
        tally[kind, "planted"] += 1
        if not fields:
            print(f"  missed ({kind}, not laid out): {struct.identity.path} {struct.name}")
            continue
        field, path = rng.choice(fields), struct.identity.path
        edited = project.edited({project.files.path(path): planted(project, struct, field)})
        others = [each for each in structs if each.identity.path != path]
        findings = check_structs(edited, [*others, *structs_in(edited.files.open(path))], Ledger())
        if any(each.location.path == path and f"{field.name}`" in each.message for each in findings):
            tally[kind, "named"] += 1
        else:
            print(f"  missed ({kind}): {path} {struct.name}.{field.name}")
    return tally


def main():
    total = Counter()
    for folder in sys.argv[1:]:
        print(folder)
        with chdir(folder):
            total += run(random.Random(1))
    for kind in ("compared", "only same-named"):
        print(f"{kind}: named {total[kind, 'named']} of {total[kind, 'planted']}")


if __name__ == "__main__":
    main()
