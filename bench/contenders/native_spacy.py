"""Native spaCy on one thread, with only the tokenizer, the encoder and ner. It speaks harness/protocol.ts."""

import json
import resource
import sys
import time
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "shared/spacy"))

import make_reference

# A transformer pads each batch to its longest window, so it is quickest one document at a time.
BATCH_SIZES = {"transformer": 1, "cnn": 256}


def serve(harness: str) -> None:
    opener = build_opener(ProxyHandler({}))
    answer: dict[str, Any] = {}
    while True:
        body = opener.open(harness, json.dumps(answer).encode()).read()
        answer = {}
        if not body:
            continue
        request, began = json.loads(body), time.perf_counter()
        if request["kind"] == "load":
            nlp = make_reference.load(request["spec"]["model"])
            batch_size = BATCH_SIZES["transformer" if "transformer" in nlp.pipe_names else "cnn"]
            nlp("Maria Okafor joined Siemens in Munich last April.")
        elif request["kind"] == "tag":
            docs = nlp.pipe(request["texts"], batch_size=batch_size)
            answer["entities"] = [make_reference.entity_offsets(doc) for doc in docs]
        else:
            unit = 1 if sys.platform == "darwin" else 1024
            answer["peakBytes"] = unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        answer["milliseconds"] = 1000 * (time.perf_counter() - began)


serve(sys.argv[1])
