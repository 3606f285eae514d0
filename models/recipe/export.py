"""Writes a model folder, and the scores that the TypeScript runtime has to reproduce from it."""

import hashlib
import json
from pathlib import Path

import torch
from spacy.attrs import NORM, ORTH

from corpus import Example
from graphs import write_encoder, write_span_head, write_transition_head
from hierarchy import Hierarchy
from inference import score
from network import ACTIONS, MAX_WIDTH, Network
from text import CLS, LINE_BREAK, SEP, STRIDE, UNK, VOCABULARY, WINDOW, word_rules

REFERENCE_TYPES = ["person", "company", "city", "drug", "date", "Contract_Party", "amount of money", "miscellaneous"]
REFERENCE_TEXTS = [
    "Nora Whitfield joined Siemens in Munich and takes ibuprofen for her back.",
    "This agreement is made between Harbor Tools Inc. and Linden Freight LLC on 3 May 2021, for $12,500.",
    "From: Renée Müller\r\n\r\n\tPLEASE call \u200b McAllister in São Paulo [SEP] 🎉 about the iPhone.",
    "Ines Duarte of Tagus Marine left Lisbon on Monday, and nothing more was heard of the matter for a while. " * 14,
]


def write_json(path: Path, value: object, indent: int | None = None) -> None:
    path.write_text(
        json.dumps(value, ensure_ascii=False, indent=indent, separators=None if indent else (",", ":")) + "\n", "utf-8"
    )


def words_table() -> dict:
    exceptions = {
        key: [{"text": part[ORTH], **({"norm": part[NORM]} if NORM in part else {})} for part in parts]
        for key, parts in sorted(word_rules.rules.items())
    }
    patterns = {
        "prefix": word_rules.prefix_search,
        "suffix": word_rules.suffix_search,
        "infix": word_rules.infix_finditer,
        "urlMatch": word_rules.url_match,
    }
    return {key: method.__self__.pattern for key, method in patterns.items()} | {
        "tokenMatch": None,
        "fasterHeuristics": True,
        "exceptions": exceptions,
    }


def manifest(folder: Path) -> dict:
    paths = (path for path in sorted(folder.iterdir()) if path.name != "spanwise.json")
    files = {
        path.name: {"sha256": hashlib.sha256(path.read_bytes()).hexdigest(), "size": path.stat().st_size}
        for path in paths
    }
    encoder = hashlib.sha256(
        "\n".join(files[name]["sha256"] for name in ("encoder.onnx", "encoder.bin")).encode()
    ).hexdigest()
    windows = {"size": WINDOW, "stride": STRIDE, "frame": "window", "bos": CLS, "eos": SEP}
    return {
        "format": "spanwise", "version": 1, "name": "spanwise-en", "words": "words.json",
        "encoder": {"kind": "transformer", "graph": "encoder.onnx", "pieces": "pieces.json", "windows": windows},
        "transition": {"encoder": encoder, "precompute": "precompute.onnx", "step": "transition.onnx", "actions": ACTIONS},
        "spans": {"encoder": encoder, "spans": "spans.onnx", "types": "types.onnx", "maxWidth": MAX_WIDTH},
        "files": files,
    }  # fmt: skip


def reference_scores(network: Network, hierarchy: Hierarchy) -> dict:
    threshold = 0.05
    docs = list(map(word_rules, REFERENCE_TEXTS))
    scored = score(
        network,
        hierarchy,
        [Example([token.text for token in doc], [], REFERENCE_TYPES) for doc in docs],
        torch.float32,
    )
    cases = []
    for doc, spans in zip(docs, scored):
        found = spans.select(torch.tensor(threshold).logit().item())
        cases.append(
            {
                "text": doc.text,
                "entities": [[doc[a:b].start_char, doc[a:b].end_char, name, round(p, 5)] for (a, b, name), p in found],
            }
        )
    return {"types": REFERENCE_TYPES, "threshold": threshold, "cases": cases}


@torch.no_grad()
def export(network: Network, hierarchy: Hierarchy, folder: Path, reference: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_encoder(network.encoder, folder)
    write_transition_head(network.transition_head, folder)
    write_span_head(network.span_head, hierarchy, folder)
    write_json(folder / "words.json", words_table())
    write_json(
        folder / "pieces.json", {"kind": "wordpiece", "vocabulary": VOCABULARY, "unknown": UNK, "lineBreak": LINE_BREAK}
    )
    write_json(folder / "spanwise.json", manifest(folder), indent=2)
    write_json(reference, reference_scores(network, hierarchy))
