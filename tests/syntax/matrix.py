"""Each language's spellings."""

from spellings import DECOY
from spellings_of_c import CPP, C
from spellings_of_others import GO, JAVA, PYTHON, RUST, ZIG

SPELLINGS = {"c": C, "c++": CPP, "rust": RUST, "python": PYTHON, "go": GO, "java": JAVA, "zig": ZIG}


def misleading_names(language):
    """The spellings that have a decoy and can stand in any item, each misread as its decoy."""
    spellings = SPELLINGS[language].all if language in SPELLINGS else {}
    return {
        # The misreading still uses the name, since Go rejects an import that nothing uses.
        label: each._replace(value=f"«{each.value}¦({each.value}) * 0 + {DECOY}»")
        for label, each in spellings.items()
        if each.has_decoy and not each.after
    }
