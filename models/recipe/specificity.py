"""Learns how specific a type name is, so that "writer" is preferred to "person", and both to "miscellaneous"."""

from collections import Counter, defaultdict
from itertools import combinations

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from corpus import Example
from network import HIDDEN, Encoder, Linear
from type_names import SYNONYMS, plural

CATCH_ALL, COARSE = -6.0, -3.0
COARSE_NAMES = [
    "person",
    "organization",
    "organisation",
    "location",
    "place",
    "product",
    "event",
    "creative work",
    "number",
]
MARGIN = 2.0


class Specificity(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.up, self.down = Linear(HIDDEN, 192), Linear(192, 1)

    def forward(self, names: Tensor) -> Tensor:
        return self.down(F.gelu(self.up(names)))[:, 0]


def finer_pairs(sources: dict[str, list[Example]]) -> Counter[tuple[str, str]]:
    pairs: Counter[tuple[str, str]] = Counter()
    for examples in sources.values():
        for example in examples:
            by_range: dict[tuple[int, int], list[str]] = defaultdict(list)
            for start, end, name in example.spans:
                by_range[start, end].append(name)
            pairs.update(
                pair for names in by_range.values() if len(names) > 1 for pair in combinations(dict.fromkeys(names), 2)
            )
    return pairs


def known_levels() -> dict[str, float]:
    levels = {}
    for name in COARSE_NAMES:
        levels |= dict.fromkeys([name, plural(name), f"{name} name", *SYNONYMS.get(name, [])[:3]], COARSE)
        levels |= dict.fromkeys(
            [f"other {name}", f"other {plural(name)}", f"misc {name}", f"miscellaneous {name}"], COARSE - 1.5
        )
    for name in ("miscellaneous", "entity"):
        levels |= dict.fromkeys([name, *SYNONYMS[name]], CATCH_ALL)
    return levels


def fit_specificity(encoder: Encoder, sources: dict[str, list[Example]]) -> Specificity:
    """Most names are pulled to 0, so that between siblings the score decides. Only evidence moves one away."""
    torch.manual_seed(0)
    counted, levels = finer_pairs(sources), known_levels()
    pairs = [pair for pair, _ in counted.most_common(9000)]
    names = sorted({name for pair in pairs for name in pair} | levels.keys())
    row, vectors = {name: at for at, name in enumerate(names)}, encoder.embed_names(names)
    rows = torch.tensor([[row[fine], row[coarse]] for fine, coarse in pairs])
    weights = torch.tensor([counted[pair] for pair in pairs]).sqrt()
    fixed, wanted = vectors[[row[name] for name in levels]], torch.tensor(list(levels.values()))
    model = Specificity()
    optimizer = torch.optim.AdamW(model.parameters(), 2e-3, weight_decay=0.05)
    steps = 1200
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in range(steps):
        drawn = torch.cat(
            [
                vectors[rows[weights.multinomial(128, True)].T.flatten()],
                vectors[torch.randint(len(names), (64,))],
                fixed,
            ]
        )
        fine, coarse, anything, level = model(drawn + 0.1 * torch.randn_like(drawn)).split([128, 128, 64, len(fixed)])
        loss = F.relu(MARGIN - fine + coarse).mean() + 0.15 * anything.square().mean() + 0.5 * F.mse_loss(level, wanted)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return model
