"""annotate.py PIPELINE...: reads a JSON list of texts, and writes spaCy's answers with each pipeline."""

import json
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "shared/spacy"))

from make_reference import entity_offsets, import_spacy, token_offsets


def annotate(folder: str, texts: list[str]) -> list[dict[str, Any]]:
    nlp = import_spacy().load(folder)
    nlp.select_pipes(
        enable=[
            name
            for name, pipe in nlp.pipeline
            if nlp.get_pipe_meta(name).factory in ("ner", "entity_ruler")
            or "ner" in getattr(pipe, "listening_components", [])
        ]
    )
    return [{"tokens": token_offsets(doc), "entities": entity_offsets(doc)} for doc in map(nlp, texts)]


texts = json.load(sys.stdin.buffer)
json.dump([annotate(folder, texts) for folder in sys.argv[1:]], sys.stdout)
