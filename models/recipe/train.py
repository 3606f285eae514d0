"""The long run. It saves after every round, and continues from its last save."""

import random
import time
from pathlib import Path

import torch

from batches import Curriculum
from corpus import Example
from losses import NameVectors, batch_losses
from network import LAYERS, Encoder, Network
from text import name_pieces

ROUND, WARM_UP, ANCHORS = 100, 120, 14
ENCODER_RATE, HEAD_RATE, LAYER_DECAY = 2.4e-4, 1e-3, 0.88
# The share of the run after which each of the optimizer's groups is frozen: the layers, the embeddings, the heads.
# A frozen bottom needs no backward pass, which buys a sixth more steps.
LIFETIMES = (0.27, 0.4, 0.6, 0.9, 1, 1, 0.27, 0.27, 1)


def optimizer_for(network: Network) -> torch.optim.Optimizer:
    encoder = network.encoder
    groups = [
        (layer.parameters(), ENCODER_RATE * LAYER_DECAY ** (LAYERS - 1 - at)) for at, layer in enumerate(encoder.layers)
    ]
    groups += [
        ([encoder.positions, *encoder.norm.parameters()], ENCODER_RATE / 2),
        ([encoder.casing, encoder.line_break], HEAD_RATE / 2),
        ([*network.span_head.parameters(), *network.transition_head.parameters()], HEAD_RATE),
    ]
    return torch.optim.AdamW(
        [{"params": list(params), "peak": peak} for params, peak in groups], betas=(0.9, 0.98), fused=True
    )


def save(state: dict, path: Path) -> None:
    torch.save(state, partial := path.with_suffix(".partial"))
    partial.replace(path)


def train(sources: dict[str, list[Example]], work: Path, steps: int) -> None:
    checkpoint = work / "checkpoint.pt"
    state = torch.load(checkpoint) if checkpoint.exists() else {"step": 0, "cursors": {}}
    if state["step"] >= steps:
        return
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network = Network()
    optimizer = optimizer_for(network)
    curriculum = Curriculum(sources, state["cursors"])
    name_vectors = NameVectors(Encoder(), dict(zip(state["names"], state["vectors"])) if state["step"] else {})
    if state["step"]:
        network.load_state_dict(state["network"])
        optimizer.load_state_dict(state["optimizer"])
    else:
        network.span_head.start_from_similarity(name_vectors(curriculum.tutor.rare_types[::3]))
    average = state.get("average") or {key: value.clone() for key, value in network.state_dict().items()}

    for start in range(state["step"], steps, ROUND):
        began, rng = time.process_time(), random.Random(start)
        torch.manual_seed(start)
        batches = curriculum.batches(ROUND, rng)
        asked = [
            question.name
            for batch in batches
            for passage in batch
            for lesson in passage
            for question in lesson.questions
        ]
        distinct = sorted(set(asked))
        name_vectors(distinct)
        totals = torch.zeros(3)
        for step, batch in enumerate(batches, start):
            for group, lifetime in zip(optimizer.param_groups, LIFETIMES, strict=True):
                group["lr"] = group["peak"] * max(0, min((step + 1) / WARM_UP, 1, (1 - step / steps / lifetime) / 0.65))
                for parameter in group["params"]:
                    parameter.requires_grad = group["lr"] > 0
            anchors = sorted(
                rng.sample(asked, 4) + rng.sample(distinct, ANCHORS - 4), key=lambda name: len(name_pieces(name))
            )
            losses = batch_losses(network, batch, anchors, name_vectors)
            losses.sum().backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            optimizer.zero_grad()
            totals += losses.detach()
            if step % 10 == 9:
                for key, value in network.state_dict().items():
                    average[key].lerp_(value, max(0.05, 30 / (step + 30)))
        state = {
            "step": start + ROUND, "cursors": dict(curriculum.cursors), "network": network.state_dict(), "average": average,
            "optimizer": optimizer.state_dict(), "names": list(name_vectors.known), "vectors": torch.stack(list(name_vectors.known.values())),
        }  # fmt: skip
        save(state, checkpoint)
        spans, transitions, anchor = (totals / ROUND).tolist()
        print(
            f"step {start + ROUND}: spans {spans:.3f}, transitions {transitions:.3f}, anchor {anchor:.3f}, {time.process_time() - began:.0f} s",
            flush=True,
        )
