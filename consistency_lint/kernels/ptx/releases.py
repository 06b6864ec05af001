"""The versions and targets that PTX has had, to tell one that never existed from one that a ptxas is too old for."""

# The last version of each finished series, and then the newest known. ptxas itself counts 7.8 as 78.
_LAST_VERSIONS = (15, 23, 32, 43, 51, 65, 78, 88)
NEWEST_VERSION = 95

_PLAIN = (10, 11, 12, 13, 20, 21, 30, 32, 35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 82, 86, 87, 88, 89, 90)
_WITH_VARIANTS = (100, 101, 103, 107, 110, 120, 121)
NEWEST_TARGET = _WITH_VARIANTS[-1]
TARGETS = frozenset(
    (
        *(f"sm_{number}" for number in _PLAIN),
        "sm_90a",
        *(f"sm_{number}{variant}" for number in _WITH_VARIANTS for variant in ("", "a", "f")),
    )
)


def number_of(target: str) -> int:
    return int(target.removeprefix("sm_").rstrip("af")[:9])


def runs_on(target: str, card: int) -> bool:
    """Code for sm_90a runs on that card alone, and code for sm_100f on the later cards of its family."""
    number = number_of(target)
    if target.endswith("a"):
        return number == card
    return number <= card and not (target.endswith("f") and number // 10 != card // 10)


def spelled(version: int) -> str:
    return f"{version // 10}.{version % 10}"


def unreleased_version(version: int) -> str | None:
    """Why there is no such version, if that is sure."""
    if version < 10:
        return f"there is no PTX {spelled(version)}: the first was 1.0"
    for last in _LAST_VERSIONS:
        if last // 10 == version // 10 and version > last:
            return f"there is no PTX {spelled(version)}: {spelled(last)} was followed by {last // 10 + 1}.0"
    return None


def unreleased_target(target: str, version: int) -> str | None:
    """Why there is no such target, if that is sure. A later version may fill a gap, as sm_88 and sm_107 did."""
    number = number_of(target)
    if target in TARGETS or number > NEWEST_TARGET or version > NEWEST_VERSION:
        return None
    nearest = min(sorted(TARGETS), key=lambda known: abs(number_of(known) - number))
    return f"there is no target {target}; the nearest is {nearest}"
