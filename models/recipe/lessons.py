"""Turns an example into a lesson: the words as the network sees them, and the types that it is asked for."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from spacy.lang.en.stop_words import STOP_WORDS

from corpus import Example, Span
from text import split
from type_names import qualified, related_name, reword

Range = tuple[int, int]

# What a span is to its example. A question trusts its negatives to a different degree for each kind.
KINDS = JUNK, LABELLED, OVERLAPPING, TERM, NAME = range(5)
Trust = tuple[float, float, float, float, float]
SURE: Trust = (1, 1, 1, 1, 1)
SURE_BUT_TERMS: Trust = (1, 1, 1, 0.15, 1)
PARTIAL: Trust = (1, 0.5, 1, 0.15, 0.15)
UNKNOWN: Trust = (0.3, 0, 0.3, 0, 0)
DRAWN: Trust = (1, 0.15, 0.4, 0.08, 0.15)

PARTIAL_SOURCES = ("wikipedia-subjects", "tekgen-roles", "fewrel-roles", "cuad", "wordnet")
# In these every name has a label, so they also show what "entity" and "miscellaneous" mean.
NAME_SOURCES = ("wikipedia-typed", "wikigold")
CLASSES = ({"person"}, {"location", "place"}, {"organization", "organisation"})
MOST_ABSENT = 16


@dataclass
class Question:
    name: str
    answers: list[Range]
    trust: Trust
    wrong: Sequence[Range] = ()  # Negatives that are sure, whatever the trust.


@dataclass
class Lesson:
    words: list[str]
    original: list[str]  # Before any change of case.
    labelled: list[Range]
    questions: list[Question]
    entities: list[Span] | None


def resplit(example: Example) -> Example:
    words: list[str] = []
    starts = []
    for word in example.words:
        starts.append(len(words))
        words += split(word)
    starts.append(len(words))
    return Example(words, [(starts[start], starts[end], name) for start, end, name in example.spans], example.types)


def wrapped(example: Example, rng: random.Random) -> Example:
    """Breaks lines as e-mail and PDF text do: also in the middle of a name."""
    inside = {at for start, end, _ in example.spans for at in range(start + 1, end)}
    words: list[str] = []
    places = []
    for at, word in enumerate(example.words):
        if words and word[0].isalnum() and words[-1][-1].isalnum() and rng.random() < (0.2 if at in inside else 0.08):
            words.append("\n")
        places.append(len(words))
        words.append(word)

    def moved(spans: list[Span]) -> list[Span]:
        return [(places[start], places[end - 1] + 1, name) for start, end, name in spans]

    return Example(words, moved(example.spans), example.types, example.entities and moved(example.entities))


def with_catch_alls(example: Example, rng: random.Random) -> Example:
    names = sorted({span[:2] for span in example.spans if not example.words[span[0]].islower()})
    extra = {"entity": names} if rng.random() < 0.08 else {}
    if (
        "miscellaneous" not in example.types
        and all(kind.intersection(example.types) for kind in CLASSES)
        and rng.random() < 0.4
    ):
        classed = {span[:2] for span in example.spans if any(span[2] in kind for kind in CLASSES)}
        extra["miscellaneous"] = [name for name in names if name not in classed]
    spans = [(*place, name) for name, places in extra.items() for place in places]
    return Example(example.words, example.spans + spans, example.types + list(extra))


def either(first: Question, second: Question) -> Question:
    return Question(
        f"{first.name} or {second.name}", first.answers + second.answers, tuple(map(min, first.trust, second.trust))
    )


def recase(example: Example, rng: random.Random) -> list[str]:
    draw = rng.random() * (1 if example.entities is None else 3)
    if draw < 0.07:
        return [word.lower() for word in example.words]
    if draw < 0.08:
        return [word.upper() for word in example.words]
    if draw < 0.09:
        return [word[0].upper() + word[1:] for word in example.words]
    return example.words


class Tutor:
    def __init__(self, sources: dict[str, list[Example]]) -> None:
        counts: Counter[str] = Counter()
        lower: Counter[str] = Counter()
        for source, examples in sources.items():
            for example in examples if source.startswith("wikipedia") else ():
                for start, end, name in example.spans:
                    counts[name] += 1
                    lower[name] += example.words[end - 1].islower()
        self.term_types = {name for name, count in counts.items() if lower[name] > 0.15 * count}
        self.rare_types = sorted(name for name, count in counts.items() if count < 300)
        written = Counter(
            name
            for source in ("written", "forms", "wordnet")
            for example in sources[source]
            for *_, name in example.spans
        )
        self.written_types = sorted(name for name, count in written.items() if count >= 10 and counts[name] < 300)
        self.counts = counts + written

    def trust(self, source: str, name: str, present: bool) -> Trust:
        if source in PARTIAL_SOURCES and present:
            return PARTIAL
        unsure = name in self.term_types or name in ("entity", "miscellaneous")
        return SURE_BUT_TERMS if source.startswith("wikipedia") and unsure else SURE

    def lesson(self, source: str, example: Example, rng: random.Random) -> Lesson:
        if example.entities is None and rng.random() < 0.65:
            example = resplit(example)
        if rng.random() < (0.02 if example.entities is None else 0.12):
            example = wrapped(example, rng)
        if source in NAME_SOURCES:
            example = with_catch_alls(example, rng)
        answers: dict[str, list[Range]] = defaultdict(list)
        for start, end, name in example.spans:
            answers[name].append((start, end))
        absent = [name for name in example.types if name not in answers]
        asked = [*answers, *rng.sample(absent, min(len(absent), MOST_ABSENT))]
        questions = [
            Question(reword(name, rng), answers.get(name, []), self.trust(source, name, name in answers))
            for name in asked
        ]
        named = {at for start, end, _ in example.spans for at in range(start, end)}
        plain = (word for at, word in enumerate(example.words) if at not in named and word.isalpha() and word.islower())
        topics = [
            word for word in plain if len(word) > 3 and word not in STOP_WORDS and not word.endswith(("ed", "ly"))
        ]
        for question in questions:
            if " " not in question.name and rng.random() < (0.12 if question.answers else 0.015):
                question.name = qualified(question.name, topics, rng)
        if len(questions) > 1 and rng.random() < 0.1:
            questions.append(either(*rng.sample(questions[: len(answers) + 3], 2)))
        short = [name for name in answers if " " not in name and self.counts[name] >= 50]
        if short and rng.random() < 0.35:
            name = rng.choice(short)
            questions.append(Question(related_name(name, rng), [], UNKNOWN, answers[name]))
        drawn = [rng.choice(self.rare_types), rng.choice(self.rare_types), *rng.sample(self.written_types, 2)]
        if source != "forms":
            questions += [Question(name, [], DRAWN) for name in drawn if name not in answers]
        labelled = sorted({span[:2] for span in example.spans})
        return Lesson(recase(example, rng), example.words, labelled, questions, example.entities)
