"""Shifts the logits so that a threshold of 0.5 is the best one, on development sets only."""

from pathlib import Path
from statistics import mean

import torch
import torch.nn.functional as F
from torch import Tensor

from corpus import Example, read_labelled
from hierarchy import Hierarchy
from inference import f1, score
from network import FAST_TYPE, TYPE_SIZE, Network
from sources import HELD_OUT
from type_names import COMMON, SYNONYMS, plural

FLOORS = [quarter / 4 for quarter in range(-8, 4)]
CROSSNER = ("ai", "literature", "music", "politics", "science")


def development_sets(data: Path) -> dict[str, dict[str, list[Example]]]:
    """By group. A held-out source lends every fourth example; the model card reports on the others."""
    return {
        "CrossNER": {name: read_labelled(data / f"eval/crossner-{name}-dev.jsonl.gz")[::2] for name in CROSSNER},
        "UNER": {"uner-ewt": read_labelled(data / "eval/uner-ewt-dev.jsonl.gz")},
        "unseen": {name: read_labelled(data / f"train/{name}.jsonl.gz")[::4][:400] for name in HELD_OUT},
    }


def best_floor(groups: list[list[float]]) -> float:
    return max(zip(map(mean, zip(*groups)), FLOORS))[1]


@torch.no_grad()
def commonness(network: Network, sources: dict[str, list[Example]]) -> Tensor:
    """Weights on the names' hidden layer that give 1 for a name of the three common types, and 0 for any other."""
    common = sorted(COMMON | set(map(plural, COMMON)))
    others = {name for examples in sources.values() for example in examples for *_, name in example.spans}
    others = sorted(others.union(*SYNONYMS.values()).difference(common))
    hidden = F.gelu(network.span_head.name_up(network.encoder.embed_names(common * 10 + others, FAST_TYPE)))
    target = (torch.arange(len(hidden)) < 10 * len(common)).float()
    return torch.linalg.solve(hidden.T @ hidden + torch.eye(hidden.shape[1]), hidden.T @ target)


def calibrate(network: Network, hierarchy: Hierarchy, sources: dict[str, list[Example]], data: Path) -> None:
    """The model is surer of people, organizations and places than of other types, so they get a shift of their own."""
    print(f"{'logit floor':12}", *(f"{floor:5.2f}" for floor in FLOORS))
    groups = {}
    for group, sets in development_sets(data).items():
        rows = []
        for name, examples in sets.items():
            scored = score(network, hierarchy, examples, FAST_TYPE)
            rows.append([f1(examples, scored, floor) for floor in FLOORS])
            print(f"{name:12}", *(f"{value:5.1f}" for value in rows[-1]), flush=True)
        groups[group] = list(map(mean, zip(*rows)))
    common, other = best_floor([groups["UNER"]]), best_floor([groups["CrossNER"], groups["unseen"]])
    print(f"The best floor is {common} for the common types, and {other} for the others.")
    with torch.no_grad():
        network.span_head.out.bias[TYPE_SIZE] -= other
        network.span_head.name_down.weight[TYPE_SIZE] -= (common - other) * commonness(network, sources)
