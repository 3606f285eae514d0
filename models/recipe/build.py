"""Builds the built-in model, from data to graphs. Run it again to continue after a stop."""

import argparse
import gc
from pathlib import Path

import torch

from calibration import calibrate
from export import export
from hierarchy import fit_hierarchy
from network import Network
from sources import read_sources
from train import train

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with train/, eval/, text/ and teacher/")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"), help="WordNet 3.0's database files")
    parser.add_argument("--work", type=Path, default=ROOT / "checkpoints/recipe", help="where the run is saved")
    parser.add_argument("--steps", type=int, default=8200)
    parser.add_argument("--output", type=Path, default=ROOT / "models/builtin")
    parser.add_argument(
        "--scores",
        type=Path,
        default=ROOT / "test/models/recipe-scores.json",
        help="where to write the reference scores",
    )
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)

    gc.disable()  # The corpus is millions of small objects, which every collection would visit.
    sources = read_sources(args.data, args.wordnet, args.work)
    gc.freeze()
    gc.enable()
    train(sources, args.work, args.steps)

    network = Network()
    network.load_state_dict(torch.load(args.work / "checkpoint.pt")["average"])
    hierarchy = fit_hierarchy(network.encoder, sources)
    calibrate(network, hierarchy, sources, args.data)
    export(network, hierarchy, args.output, args.scores)


if __name__ == "__main__":
    main()
