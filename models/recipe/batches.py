"""Draws lessons from the sources, joins some into passages, and packs them into batches without padding."""

import random
from collections import defaultdict
from functools import cache

from corpus import Example, Span
from lessons import Lesson, Tutor
from sources import SHARES
from text import WINDOW, pieces

Passage = list[Lesson]

BATCH_PIECES, RUN_PIECES = 1500, 170
JOINED = 0.28  # The share of a sentence source's pieces that is seen in passages.


def size(words: list[str]) -> int:
    return sum(len(pieces(word)) for word in words)


def passage_size(passage: Passage) -> int:
    return 2 + sum(size(lesson.words) for lesson in passage)


def crop(example: Example, start: int, room: int) -> Example:
    """The words from `start` that fit `room` pieces. Both cuts move inwards until they miss every label."""
    inside = {at for first, end, _ in example.spans + (example.entities or []) for at in range(first + 1, end)}
    while start in inside:
        start += 1
    end = start
    while end < len(example.words) and (room := room - len(pieces(example.words[end]))) >= 0:
        end += 1
    while end in inside:
        end -= 1

    def kept(spans: list[Span]) -> list[Span]:
        return [(first - start, last - start, name) for first, last, name in spans if start <= first and last <= end]

    return Example(
        example.words[start:end], kept(example.spans), example.types, example.entities and kept(example.entities)
    )


class Curriculum:
    """Goes through each source in shuffled epochs. Its whole state is `cursors`."""

    def __init__(self, sources: dict[str, list[Example]], cursors: dict[str, int]) -> None:
        self.sources, self.cursors, self.tutor = sources, defaultdict(int, cursors), Tutor(sources)
        self.order = cache(self._order)

    def _order(self, source: str, epoch: int) -> list[Example]:
        return random.Random(f"{source} {epoch}").sample(self.sources[source], len(self.sources[source]))

    def next_example(self, source: str) -> Example:
        epoch, at = divmod(self.cursors[source], len(self.sources[source]))
        self.cursors[source] += 1
        return self.order(source, epoch)[at]

    def passage(self, source: str, joined: bool, rng: random.Random) -> Passage:
        """One example, or several cut like a window of a long text: mid-sentence at both ends."""
        passage: Passage = []
        room = rng.choice([WINDOW, WINDOW, rng.randrange(40, WINDOW)]) if joined else WINDOW
        line_breaks = joined and rng.random() < 0.3
        while room > 4 and (joined or not passage):
            example = self.next_example(source)
            start = rng.randrange(len(example.words)) if joined and not passage and rng.random() < 0.4 else 0
            if start or size(example.words) > room:
                if not joined and rng.random() < 0.5:
                    start = max(0, len(example.words) - 90)
                example = crop(example, start, room)
                joined = joined and start > 0
            if line_breaks and example.words and rng.random() < 0.6 and size(example.words) < room:
                words = example.words[:-1] if example.words[-1] == "." and rng.random() < 0.4 else example.words
                example = crop(Example([*words, "\n"], example.spans, example.types, example.entities), 0, room)
            lesson = self.tutor.lesson(source, example, rng)
            if not 0 < size(lesson.words) <= room:
                break
            passage.append(lesson)
            room -= size(lesson.words)
        return passage

    def batches(self, count: int, rng: random.Random) -> list[list[Passage]]:
        by_length: dict[int, list[Passage]] = defaultdict(list)
        for source, share in SHARES.items():
            quota = count * BATCH_PIECES * share / sum(SHARES.values())
            for joined, left in ((True, quota * JOINED), (False, quota * (1 - JOINED))):
                while left > 0:
                    if passage := self.passage(source, joined, rng):
                        by_length[length := passage_size(passage)].append(passage)
                        left -= length
        runs = []
        for length, passages in by_length.items():
            rng.shuffle(passages)
            step = max(1, round(RUN_PIECES / length))
            runs += [(length, passages[at : at + step]) for at in range(0, len(passages), step)]
        rng.shuffle(runs)
        batches: list[list[Passage]] = [[] for _ in range(count)]
        filled = [0] * count
        for length, passages in runs:
            emptiest = filled.index(min(filled))
            batches[emptiest] += passages
            filled[emptiest] += length * len(passages)
        return batches
