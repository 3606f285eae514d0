"""Model-written examples for fields that the public data lacks. written/README.md describes the files."""

import random
import re
import string
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from corpus import Example
from text import word_rules

WRITTEN = Path(__file__).parent / "written"
ALWAYS_ASKED = ["person", "organization", "date", "money"]
ALPHABETS = {"#": string.digits, "^": string.ascii_uppercase, "~": string.ascii_lowercase, "*": "0123456789abcdef"}
POOLS = "person|first|last|company|city|country|book|handle|domain|word"
PLACEHOLDER = re.compile(rf"\\#|[#^~*]|\[(\d+)-(\d+)\]|@({POOLS})|\{{([^}}]+)\}}")
FIELD_PHRASES = [
    "The {} is {}.",
    "the {} was {}",
    "Your {}, {}, is on file.",
    "Please note the {} {}.",
    "We changed the {} to {}.",
    "my {} is {}",
]

Filled = tuple[str, list[str]]  # A text, and its type names from the most specific on.


@dataclass
class Slot:
    names: list[str]
    broader: list[str]
    values: list[str]


@dataclass
class Domain:
    slots: list[Slot]
    templates: list[str]


def read_domains() -> dict[str, Domain]:
    domains: dict[str, Domain] = {}
    for file in ("common.txt", "life.txt", "work.txt"):
        for line in filter(None, (WRITTEN / file).read_text("utf-8").splitlines()):
            if line.startswith("# "):
                domains[line[2:]] = domain = Domain([], [])
            elif line.startswith("> "):
                domain.templates.append(line[2:].replace("\\n", "\n"))
            else:
                head, values = line.split(" = ", 1)
                names, _, broader = head.partition(" < ")
                domain.slots.append(
                    Slot(names.split(" / "), broader.split(", ") if broader else [], values.split(" | "))
                )
    return domains


def name_pools(examples: list[Example]) -> dict[str, list[str]]:
    """`examples` lend their names of people, companies, places and books."""
    found: dict[str, list[str]] = defaultdict(list)
    for example in examples:
        for start, end, name in example.spans:
            if (
                end - start <= 4
                and example.words[start][0].isupper()
                and all(map(str.isalpha, example.words[start:end]))
            ):
                found[name].append(" ".join(example.words[start:end]))
    people = sorted({name for name in found["person"] if name.count(" ") == 1})
    first, last = zip(*(name.split() for name in people))
    words = sorted(
        {
            word
            for example in examples[:3000]
            for word in example.words
            if word.isascii() and word.isalpha() and word.islower() and len(word) > 3
        }
    )
    plain = [name.lower() for name in people if name.isascii()]
    return {
        "person": people, "first": list(first), "last": list(last), "word": words,
        "company": sorted(set(found["company"])), "book": sorted(set(found["book"])), "city": found["city"], "country": found["country"],
        "handle": [handle for name in plain for handle in (name.replace(" ", "."), name.replace(" ", "_"), name[0] + name.split()[1], name.split()[0])],
        "domain": [f"{word}.{end}" for word in words for end in ("com", "org", "io", "co.uk")] + ["gmail.com", "yahoo.com", "outlook.com"] * 1000,
    }  # fmt: skip


class Writer:
    def __init__(self, pools: dict[str, list[str]], rng: random.Random) -> None:
        self.domains, self.pools, self.rng = read_domains(), pools, rng
        self.common = self.domains["common"]
        lines = (re.split(r" \| |: ", line) for line in (WRITTEN / "fields.txt").read_text("utf-8").splitlines())
        self.fields = [(slot, heads.split(", "), kinds.split(", ")) for slot, heads, kinds in lines]

    def slot(self, key: str, domain: Domain) -> Slot:
        slots = domain.slots + self.common.slots
        return next(slot for matches in (str.__eq__, str.startswith) for slot in slots if matches(slot.names[0], key))

    def fill(self, slot: Slot, domain: Domain) -> Filled:
        def expand(match: re.Match[str]) -> str:
            low, high, pool, key = match.groups()
            if key:
                return self.fill(self.slot(key, self.common), domain)[0]
            if low:
                return str(self.rng.randint(int(low), int(high)))
            return self.rng.choice(self.pools[pool] if pool else ALPHABETS.get(match[0], "#"))

        value = self.rng.choice(slot.values)
        if whole := re.fullmatch(r"\{([^}]+)\}", value):
            text, inherited = self.fill(self.slot(whole[1], self.common), domain)
        else:
            text, inherited = PLACEHOLDER.sub(expand, value), []
        return text, list(dict.fromkeys([slot.names[0], *slot.broader, *inherited]))

    def example(self, parts: list[Filled], asked: list[str], slots: list[Slot]) -> Example:
        doc, at, spans = word_rules("".join(text for text, _ in parts)), 0, []
        wording = {slot.names[0]: self.rng.choice(slot.names) for slot in slots}
        for text, names in parts:
            if names:
                article = 4 * (text.startswith("the ") and text[4].isupper())
                span = doc.char_span(at + article, at + len(text), alignment_mode="expand")
                spans += [(span.start, span.end, wording.get(name, name)) for name in names if name != "code"]
            at += len(text)
        return Example([token.text for token in doc], spans, [wording.get(name, name) for name in asked])

    def sentence(self) -> Example:
        [domain] = self.rng.choices(
            list(self.domains.values()), [len(domain.templates) for domain in self.domains.values()]
        )
        pieces = re.split(r"\{([^}]+)\}", self.rng.choice(domain.templates))
        parts = [
            self.fill(self.slot(piece, domain), domain) if at % 2 else (piece, []) for at, piece in enumerate(pieces)
        ]
        # A first name or a month may stand inside a longer span, so their absence teaches nothing.
        asked = [
            slot.names[0]
            for slot in domain.slots
            if slot.names[0] not in ("first name", "surname", "month", "year", "weekday", "code")
        ]
        return self.example(parts, asked + ALWAYS_ASKED, self.common.slots + domain.slots)

    def form(self) -> Example:
        """Fields whose type only their caption tells, such as a due date beside a delivery date."""
        rng, parts, asked = self.rng, [], []
        separator, field = rng.choice(["\n", "\n", ", ", "; ", " | ", None, None]), rng.choice(self.fields)
        for _ in range(rng.randint(1, 4)):
            key, heads, kinds = field = field if rng.random() < 0.4 else rng.choice(self.fields)
            head = rng.choice(heads)
            name, *others = (f"{kind} {head}".strip() for kind in rng.sample(kinds, 4))
            text, broader = self.fill(self.slot(key, self.common), self.common)
            if separator:
                before, after = (
                    rng.choice([str.title, str.capitalize, str.lower])(name)
                    + rng.choice([": ", ": ", ": ", " ", " - "]),
                    separator,
                )
            else:
                before, after = (rng.choice(FIELD_PHRASES).replace("{}", name, 1) + " ").split("{}")
            parts += [(before, []), (text, [name, *broader]), (after, [])]
            asked += others
        present = {names[0].rsplit(" ", 1)[0] for _, names in parts if names}
        return self.example(
            parts, [name for name in asked if name.rsplit(" ", 1)[0] not in present] + ALWAYS_ASKED, self.common.slots
        )


def written_sources(pools: dict[str, list[str]]) -> dict[str, list[Example]]:
    writer = Writer(pools, random.Random(0))
    return {"written": [writer.sentence() for _ in range(24000)], "forms": [writer.form() for _ in range(7000)]}
