"""The recipe's own reading of a text: the reference for the TypeScript runtime, and what settings are chosen with."""

from dataclasses import dataclass

import torch
from torch import Tensor

from corpus import Example, Span
from hierarchy import Hierarchy
from network import HIDDEN, MAX_WIDTH, Network, Packed, logits_of
from text import CLS, MARKER_CASING, SEP, STRIDE, WINDOW, casing, pieces


@dataclass
class Scored:
    """The spans of one text that any type might take."""

    ranges: list[tuple[int, int]]
    logits: Tensor  # [spans, types]
    names: list[str]
    is_kind: list[list[bool]]  # [finer type][broader type]

    def select(self, floor: float = 0) -> list[tuple[Span, float]]:
        taken: set[int] = set()
        found = []
        best = self.logits.amax(1)
        for at in best.argsort(descending=True, stable=True)[: int((best >= floor).sum())].tolist():
            if taken.isdisjoint(words := range(*self.ranges[at])):
                taken.update(words)
                row = self.logits[at]
                choice, *others = row.argsort(descending=True, stable=True)[: int((row >= floor).sum())].tolist()
                for other in others:
                    choice = other if self.is_kind[other][choice] else choice
                found.append(((*self.ranges[at], self.names[choice]), row[choice].sigmoid().item()))
        return sorted(found)


@torch.no_grad()
def word_vectors(network: Network, texts: list[list[str]], dtype: torch.dtype) -> list[Tensor]:
    ids, casings, starts = [], [], []
    for words in texts:
        own, kinds = (
            [piece for word in words for piece in pieces(word)],
            [casing(word) for word in words for _ in pieces(word)],
        )
        starts.append(range(0, max(1, len(own) - WINDOW + STRIDE), STRIDE))
        ids += [[CLS, *own[at : at + WINDOW], SEP] for at in starts[-1]]
        casings += [[MARKER_CASING, *kinds[at : at + WINDOW], MARKER_CASING] for at in starts[-1]]
    lengths = list(map(len, ids))
    windows = iter(network.encoder(Packed.of(ids, casings), dtype)[: sum(lengths)].split(lengths))
    vectors = []
    for words, own in zip(texts, starts):
        counts = torch.tensor([len(pieces(word)) for word in words])
        sums, seen = torch.zeros(int(counts.sum()), HIDDEN), torch.zeros(int(counts.sum()), 1)
        for at in own:
            sums[at : at + WINDOW] += next(windows)[1:-1]
            seen[at : at + WINDOW] += 1
        vectors.append(
            torch.zeros(len(words), HIDDEN).index_add(0, torch.repeat_interleave(counts), sums / seen)
            / counts.clamp(min=1)[:, None]
        )
    return vectors


@torch.no_grad()
def score(network: Network, hierarchy: Hierarchy, examples: list[Example], dtype: torch.dtype) -> list[Scored]:
    head = network.span_head
    names = sorted({name for example in examples for name in example.types})
    embedded = network.encoder.embed_names(names, dtype)
    types, (finer, broader) = head.types(embedded), hierarchy(embedded)
    scored = []
    for at in range(0, len(examples), 32):
        batch = examples[at : at + 32]
        for example, vectors in zip(batch, word_vectors(network, [example.words for example in batch], dtype)):
            solid = [index for index, word in enumerate(example.words) if pieces(word) and not word.isspace()]
            ends = [
                (first, last)
                for first in range(len(solid))
                for last in range(first, min(first + MAX_WIDTH, len(solid)))
            ]
            first, last = torch.tensor(ends, dtype=torch.long).view(-1, 2).T
            asked = [names.index(name) for name in example.types]
            logits = logits_of(head.spans(head.word_parts(vectors[solid], dtype), first, last), types[asked])
            kept = (logits.amax(1) > -5).nonzero()[:, 0].tolist()
            scored.append(
                Scored(
                    [(solid[ends[i][0]], solid[ends[i][1]] + 1) for i in kept],
                    logits[kept],
                    example.types,
                    (finer[asked] @ broader[asked].T > 0).tolist(),
                )
            )
    return scored


def f1(examples: list[Example], scored: list[Scored], floor: float) -> float:
    hits = total = 0
    for example, spans in zip(examples, scored):
        found, gold = {span for span, _ in spans.select(floor)}, set(example.spans)
        hits, total = hits + 2 * len(found & gold), total + len(found) + len(gold)
    return 100 * hits / total
