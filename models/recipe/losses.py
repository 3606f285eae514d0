"""The three losses of a batch: spans, transitions, and the anchor that keeps the encoder's reading of type names."""

import numpy as np
import torch
import torch.nn.functional as F
from spacy.lang.en.stop_words import STOP_WORDS
from torch import Tensor

from batches import Passage
from lessons import JUNK, KINDS, LABELLED, NAME, OVERLAPPING, TERM, Lesson
from network import (
    ACTIONS,
    FAST_TYPE,
    HIDDEN,
    LABELS,
    MAX_WIDTH,
    NAME_NORM,
    Encoder,
    Network,
    Packed,
    SpanHead,
    TransitionHead,
    logits_of,
    pool_names,
)
from text import CLS, MARKER_CASING, NAME_CASING, SEP, casing, name_pieces, pieces
from type_names import COMMON

# The labels of the common types are nearly complete. All others have gaps, which would otherwise cost recall.
COMMON_WEIGHT, POSITIVE_WEIGHT = 1.1, 2.4
NAME_NOISE, NAME_BLEND = 0.12, 0.55


class NameVectors:
    """Type names as a frozen encoder embeds them, so that asking for a type costs no backward pass."""

    def __init__(self, encoder: Encoder, known: dict[str, Tensor]) -> None:
        self.encoder, self.known = encoder, known

    def __call__(self, names: list[str]) -> Tensor:
        if new := sorted({name for name in names if name not in self.known}):
            self.known.update(zip(new, self.encoder.embed_names(new)))
        return torch.stack([self.known[name] for name in names])


def encode(encoder: Encoder, batch: list[Passage], anchors: list[str]) -> tuple[Tensor, Tensor]:
    """The vectors of every word of the batch, in order, and of the anchor names."""
    ids, casings, rows, owners = [], [], [], []
    row = owner = 0
    for passage in batch:
        words = [word for lesson in passage for word in lesson.words]
        ids.append([CLS, *(piece for word in words for piece in pieces(word)), SEP])
        casings.append([MARKER_CASING, *(casing(word) for word in words for _ in pieces(word)), MARKER_CASING])
        rows += range(row + 1, row + len(ids[-1]) - 1)
        owners += [owner + at for at, word in enumerate(words) for _ in pieces(word)]
        row, owner = row + len(ids[-1]), owner + len(words)
    names = list(map(name_pieces, anchors))
    hidden = encoder(Packed.of(ids + names, casings + [[NAME_CASING] * len(name) for name in names]), FAST_TYPE)
    owned = torch.tensor(owners)
    sums = torch.zeros(owner, HIDDEN).index_add(0, owned, hidden.index_select(0, torch.tensor(rows)))
    return sums / owned.bincount(minlength=owner).clamp(min=1)[:, None], pool_names(hidden[row:], names)


class Candidates:
    """Every span of a batch, over the words that the span head reads: those with pieces, whitespace aside."""

    def __init__(self, batch: list[Passage]) -> None:
        self.lessons = [lesson for passage in batch for lesson in passage]
        self.offsets = np.cumsum([0, *(len(lesson.words) for lesson in self.lessons)])
        solid = np.array(
            [not word.isspace() and bool(pieces(word)) for lesson in self.lessons for word in lesson.words]
        )
        self.words, self.before = np.flatnonzero(solid), np.concatenate([[0], solid.cumsum()])
        owner = np.repeat(np.arange(len(self.lessons)), np.diff(self.offsets))[solid]
        passage = np.repeat(np.arange(len(batch)), list(map(len, batch)))[owner]
        ends = np.arange(len(owner))[:, None] + np.arange(MAX_WIDTH)
        valid = np.concatenate([passage, np.full(MAX_WIDTH, -1)])[ends] == passage[:, None]
        self.first, self.last = valid.nonzero()[0], ends[valid]
        self.lesson, self.index = owner[self.first], valid.cumsum().reshape(valid.shape) - 1
        self.kind = self._kinds(solid)

    def find(self, lesson: int, start: int, end: int) -> int | None:
        first, stop = self.before[self.offsets[lesson] + start], self.before[self.offsets[lesson] + end]
        return int(self.index[first, stop - first - 1]) if 0 < stop - first <= MAX_WIDTH else None

    def _kinds(self, solid: np.ndarray) -> np.ndarray:
        words = [word for lesson in self.lessons for word in lesson.original]
        content = np.array([word[0].isalnum() and word.lower() not in STOP_WORDS for word in words])[solid]
        capital = np.array([word[0].isupper() for word in words])[solid] & content
        inside = np.zeros(len(words), bool)
        for offset, lesson in zip(self.offsets, self.lessons):
            for start, end in lesson.labelled:
                inside[offset + start : offset + end] = True

        def count(flags: np.ndarray) -> np.ndarray:
            sums = np.concatenate([[0], flags.cumsum()])
            return sums[self.last + 1] - sums[self.first]

        edged = np.concatenate([[False], capital, [False]])
        whole_name = capital[self.first] & capital[self.last] & ~edged[self.first] & ~edged[self.last + 2]
        kind = np.full(len(self.first), JUNK)
        kind[(count(~content) == 0) & (self.last - self.first < 4) & ~capital[self.last]] = TERM
        kind[whole_name & (count(~content) <= 1)] = NAME
        kind[count(inside[solid]) > 0] = OVERLAPPING
        found = (self.find(at, *span) for at, lesson in enumerate(self.lessons) for span in lesson.labelled)
        kind[[span for span in found if span is not None]] = LABELLED
        return kind


def blurred(names: Tensor) -> Tensor:
    """Moves a third of the names towards another one, as unseen wording would, and all of them a little at random."""
    blend = NAME_BLEND * torch.rand(len(names), 1).sqrt() * (torch.rand(len(names), 1) < 1 / 3)
    blended = F.normalize(names + blend * (names[torch.randperm(len(names))] - names.mean(0))) * NAME_NORM
    return blended + NAME_NOISE * torch.randn_like(names)


def span_loss(head: SpanHead, words: Tensor, batch: list[Passage], name_vectors: NameVectors) -> Tensor:
    candidates = Candidates(batch)
    columns: dict[str, int] = {}
    asked = [
        [columns.setdefault(question.name, len(columns)) for question in lesson.questions]
        for lesson in candidates.lessons
    ]
    trust = np.zeros((len(asked), len(KINDS), len(columns)), np.float32)
    sure: dict[tuple[int, int], tuple[float, float]] = {}  # (span, type) to (target, weight)
    for at, lesson in enumerate(candidates.lessons):
        # Where two questions came out with one name, the first one's trust holds.
        trust[at][:, asked[at][::-1]] = np.array([question.trust for question in lesson.questions[::-1]]).T
        for column, question in zip(asked[at], lesson.questions):
            for ranges, cell in (
                (question.wrong, (0.0, 1.0)),
                (question.answers, (1.0, COMMON_WEIGHT if question.name in COMMON else POSITIVE_WEIGHT)),
            ):
                sure |= {(span, column): cell for ends in ranges if (span := candidates.find(at, *ends)) is not None}
    rows, cells = torch.tensor(list(sure), dtype=torch.long).view(-1, 2).T

    names = name_vectors(list(columns))
    types = head.types(blurred(names))
    parts = head.word_parts(words[candidates.words], FAST_TYPE)
    first, last = torch.from_numpy(candidates.first), torch.from_numpy(candidates.last)

    # Most spans are plainly no entity. They are sampled by how likely they look, and weighed back up.
    with torch.no_grad():
        everything = torch.cat([head.spans(parts, *ends) for ends in zip(first.split(512), last.split(512))])
        by_lesson = everything.split(np.bincount(candidates.lesson, minlength=len(asked)).tolist())
        mass = torch.cat([logits_of(spans, types[own]).sigmoid().sum(1) for spans, own in zip(by_lesson, asked)])
        chance = (mass * min(50, 1200 / mass.clamp(max=1).sum().item())).clamp(0.01, 1)
        chance[rows] = 1
        keep = torch.rand_like(chance) < chance
    logits = logits_of(head.spans(parts, first[keep], last[keep]), types)
    weight = (
        torch.from_numpy(trust[candidates.lesson[keep.numpy()], candidates.kind[keep.numpy()]]) / chance[keep, None]
    )
    target = torch.zeros_like(weight)
    rows = keep.cumsum(0)[rows] - 1
    target[rows, cells], weight[rows, cells] = torch.tensor(list(sure.values())).view(-1, 2).T
    used = weight.view(-1).nonzero()[:, 0]
    return F.binary_cross_entropy_with_logits(
        logits.view(-1)[used], target.view(-1)[used], weight.view(-1)[used], reduction="sum"
    )


def valid_actions() -> Tensor:
    """Row 0: what may follow when no entity is open. Row 1 + k: when one of label k is."""
    closed = [action[0] in "BUO" for action in ACTIONS]
    return torch.tensor([closed, *([action in (f"I-{label}", f"L-{label}") for action in ACTIONS] for label in LABELS)])


VALID = valid_actions()


def transition_loss(head: TransitionHead, words: Tensor, lessons: list[Lesson]) -> Tensor:
    rows: list[int] = []
    steps: list[tuple[int, ...]] = []  # The context's three words, the row of VALID, and the teacher's action.
    offset = 0
    for lesson in lessons:
        if lesson.entities is not None:
            base = len(rows)
            rows += range(offset, offset + len(lesson.words))
            steps += [(at, -1, -1, 0, len(ACTIONS) - 1) for at in range(base, len(rows))]
            for start, end, label in lesson.entities:
                start, end = base + start, base + end
                steps[start] = (start, -1, -1, 0, ACTIONS.index(f"{'U' if end == start + 1 else 'B'}-{label}"))
                for at in range(start + 1, end):
                    steps[at] = (
                        at,
                        start,
                        at - 1,
                        1 + LABELS.index(label),
                        ACTIONS.index(f"{'L' if at == end - 1 else 'I'}-{label}"),
                    )
        offset += len(lesson.words)
    if not rows:
        return torch.zeros(())
    table = torch.tensor(steps)
    scores = head.scores(head.precompute(words[rows]), table[:, :3])
    return F.cross_entropy(scores.masked_fill(~VALID[table[:, 3]], -1e4), table[:, 4], reduction="sum")


def batch_losses(network: Network, batch: list[Passage], anchors: list[str], name_vectors: NameVectors) -> Tensor:
    words, anchored = encode(network.encoder, batch, anchors)
    return torch.stack([
        span_loss(network.span_head, words, batch, name_vectors) / 180,
        transition_loss(network.transition_head, words, [lesson for passage in batch for lesson in passage]) / 55,
        3 * F.mse_loss(anchored, name_vectors(anchors)),
    ])  # fmt: skip
