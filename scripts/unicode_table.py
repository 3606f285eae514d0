"""Writes src/text/unicode-table.ts. Run it with Python 3.11, whose Unicode version the parity tests assume."""

import itertools
import pathlib
import string
import textwrap
import unicodedata
from collections.abc import Callable


def category(*names: str) -> Callable[[str], bool]:
    return lambda char: unicodedata.category(char).startswith(names)


PROPERTIES: dict[str, Callable[[str], bool]] = {
    "Space": str.isspace,
    "Letter": str.isalpha,
    "Upper": str.isupper,
    "Lower": str.islower,
    "Decimal": str.isdecimal,
    "Digit": str.isdigit,
    "Word": lambda char: char.isalnum() or char == "_",
    "Lu": category("Lu"),
    "Ll": category("Ll"),
    "Lt": category("Lt"),
    "Number": category("N"),
    "Punctuation": category("P"),
    "Currency": category("Sc"),
    "Accent": category("Mn"),
    "Control": category("Cc", "Cf", "Co", "Cs"),
    "Unassigned": category("Cn"),
}


def properties_of(code: int) -> int:
    return sum(test(chr(code)) << bit for bit, test in enumerate(PROPERTIES.values()))


def main() -> None:
    assert unicodedata.unidata_version == "14.0.0", "use Python 3.11"
    runs = [(bits, len(list(run))) for bits, run in itertools.groupby(map(properties_of, range(0x110000)))]
    kinds = sorted({bits for bits, _ in runs})
    letters = string.ascii_lowercase + string.ascii_uppercase
    text = "".join(letters[kinds.index(bits)] + (str(length) if length > 1 else "") for bits, length in runs)
    names = "".join(f"  {name}: 1 << {bit},\n" for bit, name in enumerate(PROPERTIES))
    lines = " +\n".join(f'  "{line}"' for line in textwrap.wrap(text, 112))
    (pathlib.Path(__file__).parent.parent / "src/text/unicode-table.ts").write_text(
        "// Written by scripts/unicode_table.py, which defines each property, from Unicode 14. See NOTICE.\n\n"
        f"export const Is = {{\n{names}}} as const;\n\n"
        "/** The sets of properties that occur. */\n// prettier-ignore\n"
        f"export const KINDS: Record<string, number> = {{\n"
        + textwrap.fill(
            " ".join(f"{letter}:{bits}," for letter, bits in zip(letters, kinds)),
            118,
            initial_indent="  ",
            subsequent_indent="  ",
        )
        + "\n};\n\n"
        "/** All code points in order, as runs: a key of KINDS, then the run's length unless that is 1. */\n"
        f"export const RUNS =\n{lines};\n"
    )


if __name__ == "__main__":
    main()
