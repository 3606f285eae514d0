"""Shifts every logit so that a threshold of 0.5 is the best one, on development sets only."""

from pathlib import Path
from statistics import mean

import torch

from corpus import Example, read_labelled
from hierarchy import Hierarchy
from inference import f1, score
from network import FAST_TYPE, TYPE_SIZE, Network
from sources import HELD_OUT

FLOORS = [quarter / 4 for quarter in range(-8, 3)]
CROSSNER = ("ai", "literature", "music", "politics", "science")


def development_sets(data: Path) -> dict[str, dict[str, list[Example]]]:
    """By group. A held-out source lends every fourth example; the model card reports on the others."""
    return {
        "CrossNER": {name: read_labelled(data / f"eval/crossner-{name}-dev.jsonl.gz")[::2] for name in CROSSNER},
        "UNER": {"uner-ewt": read_labelled(data / "eval/uner-ewt-dev.jsonl.gz")},
        "unseen": {name: read_labelled(data / f"train/{name}.jsonl.gz")[::4][:400] for name in HELD_OUT},
    }


def calibrate(network: Network, hierarchy: Hierarchy, data: Path) -> None:
    print(f"{'logit floor':12}", *(f"{floor:5.2f}" for floor in FLOORS))
    groups = []
    for sets in development_sets(data).values():
        rows = []
        for name, examples in sets.items():
            scored = score(network, hierarchy, examples, FAST_TYPE)
            rows.append([f1(examples, scored, floor) for floor in FLOORS])
            print(f"{name:12}", *(f"{value:5.1f}" for value in rows[-1]), flush=True)
        groups.append(list(map(mean, zip(*rows))))
    _, best = max(zip(map(mean, zip(*groups)), FLOORS))
    print(f"The best floor is {best}.")
    with torch.no_grad():
        network.span_head.out.bias[TYPE_SIZE] -= best
