"""Reads the data files."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from text import word_rules
from type_names import ONTONOTES

Span = tuple[int, int, str]


@dataclass
class Example:
    words: list[str]
    spans: list[Span]
    types: list[str]
    entities: list[Span] | None = None  # The teacher's own, for the transition head.


def read_lines(path: Path) -> list[dict]:
    with gzip.open(path, "rt") as lines:
        return [json.loads(line) for line in lines]


def read_labelled(path: Path) -> list[Example]:
    rows = (row for row in read_lines(path) if row["tokens"] and row["types"])
    return [Example(row["tokens"], list(map(tuple, row["spans"])), row["types"]) for row in rows]


def bare(words: list[str], span: Span) -> Span:
    """OntoNotes takes "the" and "'s" into a name. The other sources leave them out, and so does the span head."""
    start, end, name = span
    if name not in ("date", "time"):
        start += end - start > 1 and words[start] == "the"
        end -= end - start > 1 and words[end - 1] in ("'s", "’s", "'")
    return start, end - (end - start > 1 and words[end - 1].isspace()), name


def read_teacher(row: dict) -> Example:
    doc = word_rules(row["text"])
    words = [token.text for token in doc]
    found = ((doc.char_span(start, end, alignment_mode="expand"), label) for start, end, label in row["entities"])
    entities = [(span.start, span.end, label) for span, label in found]
    spans = [bare(words, (start, end, ONTONOTES[label])) for start, end, label in entities]
    return Example(words, spans, list(ONTONOTES.values()), entities)
