"""The launches of a kernel's call sites, with the meanings of one that a trial has found."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from consistency_lint.config.ops import format_sizes
from consistency_lint.confirm.launches import words
from consistency_lint.confirm.launches.binding import Launch, launches_at
from consistency_lint.confirm.launches.guesses import Table, Target
from consistency_lint.confirm.launches.tensors.readouts import Readouts, Shape
from consistency_lint.confirm.launches.tensors.search import Tried
from consistency_lint.confirm.launches.trials import MOST_SITES, Unfit
from consistency_lint.formula import Formula
from consistency_lint.kernels.call_sites.search import Site

_MOST_READINGS = 6
_SHAPE = Shape(k=1024, n=320)


def at_sites(target: Target, sites: Sequence[Site], tried: Tried, readouts: Readouts) -> list[Launch]:
    launches: list[Launch] = []
    for site in sites:
        readings = [*islice(_readings(target, site, tried), _MOST_READINGS)]
        right = next((each for each in readings if _covers(readouts, each.confirm)), None)
        # No run shows what a number means that the kernel never uses, so a grid that rests on one may be misread.
        is_sure = len({str(each.confirm["grid"]) for each in readings}) == 1
        launch = right or (readings[0] if is_sure else None)
        if launch and all(launch.confirm != each.confirm for each in launches) and len(launches) < MOST_SITES:
            launches.append(launch)
    return launches


def _covers(readouts: Readouts, confirm: Table) -> bool:
    with suppress(Unfit):
        return bool(readouts.of(confirm, _SHAPE).is_written.all())
    return False


def _readings(target: Target, site: Site, tried: Tried) -> Iterator[Launch]:
    settings = {name: str(value) for name, value in format_sizes(target.format).items()}
    unused, own_sizes = tried.guess.unused, tried.confirm.get("sizes", {})
    for values in product(*unused.values()):
        args = [dict(zip(unused, values, strict=True)).get(at, each) for at, each in enumerate(tried.confirm["args"])]
        plain = [_plain(each, settings) for each in args]
        for launch in launches_at(site, target, tried.confirm | {"args": plain}):
            if "grid" not in launch.seen and launch.confirm["block"] != tried.confirm["block"]:
                continue  # the trial's grid is for its own block
            passed = [
                own if theirs == given else theirs
                for own, given, theirs in zip(args, plain, launch.confirm["args"], strict=True)
            ]
            sizes = launch.confirm.get("sizes", {})
            # A kernel that checks no bounds is given whole tiles, as the layers of a model are.
            for size in (each for each in "kn" if isinstance(own_sizes.get(each), str)):
                theirs = sizes.get(size, size)
                is_same = theirs in (size, own_sizes[size])
                if isinstance(theirs, str):
                    sizes = sizes | {size: words.replaced(own_sizes[size], {} if is_same else {size: f"({theirs})"})}
            yield launch._replace(confirm=launch.confirm | {"args": passed} | ({"sizes": sizes} if sizes else {}))


def _plain(argument: object, settings: dict[str, str]) -> object:
    """In the op's sizes alone."""
    if not isinstance(argument, str) or (text := words.replaced(argument, settings)) == argument:
        return argument
    return text if words.sizes_in(text) else int(Formula(text, ())({}))
