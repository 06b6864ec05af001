"""A rule never agrees where the compiler differs.

Random structs, tables and groups are compiled twice: as written, and as a careless reader would take them. Each is then
pinned to an original that holds the truth, and to one that holds the misreading.

SOUNDNESS_ROUNDS=20 generates more of them, and SOUNDNESS_SEED=100 starts from another seed.
"""

import os
import random

import pytest
import random_groups
import random_structs
from building import LANGUAGES
from items import lines
from pinning import AGREES, REFUSED, Pin, check_in, verdicts
from traps_in_facts import FACTS
from traps_in_structs import STRUCTS
from traps_in_tables import TABLES

FIRST_SEED = int(os.environ.get("SOUNDNESS_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("SOUNDNESS_ROUNDS", "1")))

UNDERSTOOD_SHARE = 1 / 3  # so many samples are ordinary, so a reader that refuses every trap just reaches it
MISLEADING_SHARE = 0.9  # of the traps; the misreading of the others happens to give the truth


def samples_in(language, rng):
    yield from random_groups.samples(rng, language, TABLES[language])
    yield from random_groups.samples(rng, language, FACTS[language])
    if language in STRUCTS:
        yield from random_structs.samples(rng, language, STRUCTS[language])


def faults_of(sample, against_truth, against_misreading):
    if against_truth.outcome not in ((AGREES,) if sample.is_ordinary else (AGREES, REFUSED)):
        yield f"against the truth, it {against_truth}"
    if against_misreading and against_misreading.outcome == AGREES:
        yield "against the misreading, it agrees"


def report(failures, total):
    """Only the smallest failure of each label is shown."""
    smallest = {}
    for label, text in sorted(failures, key=lambda failure: len(failure[1])):
        smallest.setdefault(label, text)
    return lines(f"{len(failures)} of {total} samples are misjudged.", *(f"=== {label}\n{text}" for label, text in smallest.items()))  # fmt: skip


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("language", TABLES)
def test_a_rule_never_agrees_where_the_compiler_differs(project, tmp_path, language, seed):
    samples = list(samples_in(language, random.Random(seed)))
    items = [sample.item.as_written(at) for at, sample in enumerate(samples)]
    traps = [at for at, sample in enumerate(samples) if not sample.is_ordinary]
    twins = [samples[at].item.as_misread(len(samples) + at) for at in traps]
    values = LANGUAGES[language].values(tmp_path / "build", items + twins)
    truths = dict(enumerate(values[: len(items)]))
    misreadings = {
        at: misread
        for at, misread in zip(traps, values[len(items) :], strict=True)
        if samples[at].meaning(misread) != samples[at].meaning(truths[at])
    }
    assert len(misreadings) >= MISLEADING_SHARE * len(traps)

    def judged(originals):
        pins = [Pin(samples[at].kind, items[at], samples[at].symbol, samples[at].original(each)) for at, each in originals.items()]  # fmt: skip
        return dict(zip(originals, verdicts(project, pins), strict=True))

    check_in(project, LANGUAGES[language], items)
    against_truth, against_misreading = judged(truths), judged(misreadings)

    failures = []
    for at, (sample, item) in enumerate(zip(samples, items, strict=True)):
        if faults := list(faults_of(sample, against_truth[at], against_misreading.get(at))):
            originals = [f"--- the {name}\n{sample.original(each[at])}".rstrip() for name, each in (("truth", truths), ("misreading", misreadings)) if at in each]  # fmt: skip
            failures.append((f"[[{sample.kind}]] {item.label}", lines(*faults) + item.listing() + lines(*originals)))
    if failures:
        pytest.fail(report(failures, len(samples)), pytrace=False)
    assert sum(verdict.outcome == AGREES for verdict in against_truth.values()) >= UNDERSTOOD_SHARE * len(samples)
