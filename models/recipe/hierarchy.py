"""Learns which type is a kind of which, so that "writer" is preferred to "person", and both to "miscellaneous"."""

import random
from collections import Counter, defaultdict
from itertools import combinations

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from corpus import Example
from network import HIDDEN, Encoder, Linear
from type_names import SYNONYMS, plural, related_name, reword

RANK, STEPS = 48, 2000
# Whatever else passes on the same span is finer than these, so they need no evidence for each pair.
COARSE = ["person", "organization", "organisation", "location", "place", "product", "event", "creative work", "number"]

Pair = tuple[str, str]


class Hierarchy(nn.Module):
    """One type is a kind of another if its `finer` vector has a positive dot product with the other's `broader`."""

    def __init__(self) -> None:
        super().__init__()
        self.up, self.finer, self.broader = Linear(HIDDEN, 384), Linear(384, RANK), Linear(384, RANK)

    def forward(self, names: Tensor) -> tuple[Tensor, Tensor]:
        hidden = F.gelu(self.up(names))
        return self.finer(hidden), self.broader(hidden)


def finer_pairs(sources: dict[str, list[Example]]) -> Counter[Pair]:
    pairs: Counter[Pair] = Counter()
    for examples in sources.values():
        for example in examples:
            by_range: dict[tuple[int, int], list[str]] = defaultdict(list)
            for start, end, name in example.spans:
                by_range[start, end].append(name)
            pairs.update(pair for names in by_range.values() for pair in combinations(dict.fromkeys(names), 2))
    return pairs


def breadths() -> dict[str, int]:
    """Every other name has breadth 0."""
    known = {}
    for name in COARSE:
        known |= dict.fromkeys([name, plural(name), f"{name} name", *SYNONYMS.get(name, [])[:4]], 1)
        known |= {f"{word} {noun}": 2 for word in ("other", "misc", "miscellaneous") for noun in (name, plural(name))}
    return known | {other: 3 for name in ("miscellaneous", "entity") for other in (name, *SYNONYMS[name])}


def fit_hierarchy(encoder: Encoder, sources: dict[str, list[Example]]) -> Hierarchy:
    torch.manual_seed(0)
    rng, counted, breadth = random.Random(0), finer_pairs(sources), breadths()
    kinds = [pair for pair, count in counted.most_common(9000) if count > 2 * counted[pair[::-1]]]
    kinds = [pair for pair in kinds if breadth.keys().isdisjoint(pair)]
    weights = [counted[pair] ** 0.5 for pair in kinds]
    nouns = sorted({name for pair in kinds[:2000] for name in pair if " " not in name})
    kinds += [(reword(fine, rng), reword(broad, rng)) for fine, broad in kinds[:2000]]
    weights += [weight / 2 for weight in weights[:2000]]
    kinds += (others := [(noun, f"other {noun}") for noun in nouns])
    weights += [1] * len(others)
    attributes = [(related_name(noun, rng), noun) for noun in nouns * 2]

    names = sorted({name for pair in kinds + attributes for name in pair} | breadth.keys())
    row, vectors = {name: at for at, name in enumerate(names)}, encoder.embed_names(names)
    levels = torch.tensor([breadth.get(name, 0) for name in names])
    kind_rows, attribute_rows = (torch.tensor([[row[a], row[b]] for a, b in pairs]) for pairs in (kinds, attributes))
    is_kind = torch.zeros(len(names), len(names), dtype=torch.bool)
    is_kind[kind_rows[:, 0], kind_rows[:, 1]] = True
    broad_rows, chances = levels.nonzero()[:, 0], torch.tensor(weights)

    model = Hierarchy()
    optimizer = torch.optim.AdamW(model.parameters(), 2e-3, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, STEPS)
    for _ in range(STEPS):
        pairs = torch.cat(
            [kind_rows[chances.multinomial(96, True)], attribute_rows[torch.randint(len(attributes), (24,))]]
        )
        rows = torch.cat([pairs.flatten(), broad_rows[torch.randint(len(broad_rows), (24,))]])
        drawn = vectors[rows]
        finer, broader = model(drawn + 0.12 * torch.randn_like(drawn))
        target = is_kind[rows[:, None], rows] | (levels[rows, None] < levels[rows])
        # Only names that could pass on one span are ever compared, so the drawn pairs and near names count most.
        weight = 0.03 + 0.15 * (F.normalize(drawn) @ F.normalize(drawn).T > 0.5) + 0.1 * (levels[rows, None] > 0)
        at = torch.arange(0, 2 * len(pairs), 2)
        weight[at, at + 1] = weight[at + 1, at] = 3
        loss = F.binary_cross_entropy_with_logits(finer @ broader.T, target.float(), weight)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return model
