"""Model-written sentences with their labels in place, for the long tail of types. See written/README.md."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, field

from corpus import Example
from templates import WRITTEN
from text import word_rules

LABEL = re.compile(r"\{([^|}]+)\|([^}]+)\}")
COPIES, SWAPPED = 12, 0.45


@dataclass
class Topic:
    types: list[list[str]]  # Each type's names.
    sentences: list[str] = field(default_factory=list)

    def type_of(self, key: str) -> int:
        return next(at for at, names in enumerate(self.types) if names[0].startswith(key))


def read_topics() -> list[Topic]:
    topics: list[Topic] = []
    for path in sorted(WRITTEN.glob("prose-*.txt")):
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("# "):
                topics.append(Topic([names.split(" / ") for names in line[2:].split("; ")]))
            else:
                topics[-1].sentences.append(line)
    return topics


def variant(topic: Topic, sentence: str, values: dict[int, list[str]], rng: random.Random) -> Example:
    """Words each type anew, and swaps some values for others of their type."""
    names = [rng.choice(names) for names in topic.types]
    text, *parts = LABEL.split(sentence)
    ranges = []
    for key, value, after in zip(parts[::3], parts[1::3], parts[2::3]):
        kind = topic.type_of(key)
        shown = rng.choice(values[kind]) if rng.random() < SWAPPED else value
        ranges.append((len(text), len(text) + len(shown), names[kind]))
        text += shown + after
    doc = word_rules(text)
    found = ((doc.char_span(start, end, alignment_mode="expand"), name) for start, end, name in ranges)
    return Example([token.text for token in doc], [(span.start, span.end, name) for span, name in found], names)


def prose_examples() -> list[Example]:
    rng, examples = random.Random(0), []
    for topic in read_topics():
        values: dict[int, list[str]] = defaultdict(list)
        for key, value in LABEL.findall("\n".join(topic.sentences)):
            values[topic.type_of(key)].append(value)
        examples += [variant(topic, sentence, values, rng) for sentence in topic.sentences * COPIES]
    return examples
