"""Microsoft's ADPCM, and G.711."""

from collections.abc import Iterator

from packs.entries import Entry, table

_PREDICTORS = ((256, 0), (512, -256), (0, 0), (192, 64), (240, 0), (460, -208), (392, -232))


def mu_law(byte: int) -> int:
    segment, step = divmod(~byte & 0x7F, 16)
    magnitude = ((2 * step + 33) << segment) - 33
    return 4 * (magnitude if byte & 0x80 else -magnitude)


def a_law(byte: int) -> int:
    segment, step = divmod((byte ^ 0x55) & 0x7F, 16)
    magnitude = (2 * step + 33) << segment - 1 if segment else 2 * step + 1
    return 8 * (magnitude if byte & 0x80 else -magnitude)


def tables() -> Iterator[Entry]:
    source = "Microsoft, New Multimedia Data Types and Data Techniques, 1994"
    rising = [230, 230, 230, 230, 307, 409, 512, 614]
    words = {"claims": ["msadpcm|ms adapt"], "hints": ["adapt|adaptation|adaption"]}
    yield table("msadpcm.adaptation", "u16", [*rising, 768, *rising[:0:-1]], source, **words)
    words = {"claims": ["msadpcm|ms coef"], "hints": ["coef|coeff|coeffs|coefs|coefficients", "adapt coef"]}
    yield table("msadpcm.coefficients", "i16", [each for pair in _PREDICTORS for each in pair], source, **words)
    for number in (1, 2):
        words = {"claims": [f"msadpcm|ms|adapt coef{number}|coeff{number}"], "discover": "name"}
        yield table(f"msadpcm.coefficient{number}", "i16", [pair[number - 1] for pair in _PREDICTORS], source, **words)
    # It starts as Microsoft's does, and is no faulty copy of it.
    yield table("yamaha.adaptation", "u16", rising * 2, "Yamaha's YMZ280B and AICA")

    source = "ITU-T G.711, tables 1 and 2, scaled to 16 bits"
    # Some copies keep the two zeros apart, by a small number for the negative one.
    yield table("g711.ulaw", "i16", [*map(mu_law, range(256))], source, dialect=[127, 255], loose=[127, 255])
    yield table("g711.alaw", "i16", [*map(a_law, range(256))], source)
