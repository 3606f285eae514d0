"""Train small pipelines with spaCy, one for each way of building NER that spanwise reads: checkpoints_train.py FOLDER

They learn from a few hundred sentences of Few-NERD (Ding et al. 2021, CC BY-SA 4.0) for a few seconds each. That
makes them poor taggers, and enough for the parity tests, which only ask that spanwise errs as spaCy does.
"""

import gzip
import itertools
import json
import sys
from pathlib import Path
from typing import Any

SHARED = Path(__file__).resolve().parents[2] / "shared"
sys.path.insert(0, str(SHARED / "spacy"))

from make_reference import import_spacy

spacy = import_spacy()

import numpy
from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vectors import Vectors

SENTENCES = 400
EPOCHS = 3
Config = dict[str, Any]

with gzip.open(SHARED / "data/train/fewnerd.jsonl.gz", "rt", encoding="utf-8") as lines:
    ROWS = [json.loads(line) for line in itertools.islice(lines, SENTENCES)]


def examples(nlp: Language, without: str | None = None) -> list[Example]:
    made = []
    for row in ROWS:
        gold = Doc(nlp.vocab, words=row["tokens"])
        coarsest = {(start, end): label for start, end, label in row["spans"]}
        spans = [Span(gold, *where, label) for where, label in coarsest.items() if label != without]
        gold.ents = spacy.util.filter_spans(spans)
        made.append(Example(Doc(nlp.vocab, words=row["tokens"]), gold))
    return made


def fit(nlp: Language, data: list[Example], resume: bool = False) -> Language:
    spacy.util.fix_random_seed(0)
    optimizer = nlp.resume_training() if resume else nlp.initialize(lambda: data)
    optimizer.learn_rate = 0.005
    for _ in range(EPOCHS):
        for batch in spacy.util.minibatch(data, 16):
            nlp.update(batch, sgd=optimizer)
    return nlp


def with_ner(tok2vec: Config, language: str = "en", vectors: bool = False, **head: Any) -> Language:
    nlp = spacy.blank(language)
    if vectors:
        words = sorted({word for row in ROWS for word in row["tokens"]})[::2]
        table = numpy.random.default_rng(0).normal(size=(300, 21)).astype("float32")
        nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=table)
        for index, word in enumerate(words):
            nlp.vocab.vectors.add(nlp.vocab.strings.add(word), row=index % len(table))
    model = {
        "@architectures": "spacy.TransitionBasedParser.v2",
        "state_type": "ner",
        "extra_state_tokens": False,
        "hidden_width": 32,
        "maxout_pieces": 2,
        "use_upper": True,
        "tok2vec": tok2vec,
    }
    nlp.add_pipe("ner", config={"model": model | head})
    return nlp


def hash_embed_cnn(version: str = "v2", **settings: Any) -> Config:
    sizes = {"width": 32, "depth": 2, "embed_size": 1000, "window_size": 1, "maxout_pieces": 3}
    features = {"subword_features": True, "pretrained_vectors": None}
    return {"@architectures": f"spacy.HashEmbedCNN.{version}"} | sizes | features | settings


def listener() -> Language:
    """What `spacy init config` writes: a tok2vec component that ner listens to."""
    nlp = spacy.util.load_model_from_config(init_config(lang="en", pipeline=["ner"]), auto_fill=True)
    return fit(nlp, examples(nlp))


def own_tok2vec() -> Language:
    """Odd sizes, a wider window, and another language's tokenizer."""
    nlp = with_ner(hash_embed_cnn(width=30, depth=3, window_size=2, maxout_pieces=2), "de", hidden_width=21)
    return fit(nlp, examples(nlp))


def static_vectors() -> Language:
    attributes = ["ORTH", "LOWER", "NORM", "SHAPE", "LENGTH", "SPACY"]
    flags = "SPACE ALPHA ASCII DIGIT LOWER UPPER TITLE PUNCT BRACKET QUOTE LEFT_PUNCT RIGHT_PUNCT"
    attributes += [f"IS_{flag}" for flag in flags.split()]
    embed = {"attrs": attributes, "rows": [499] * len(attributes), "include_static_vectors": True}
    encode = {"depth": 2, "window_size": 1, "maxout_pieces": 3}
    tok2vec = {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {"@architectures": "spacy.MultiHashEmbed.v2", "width": 32} | embed,
        "encode": {"@architectures": "spacy.MaxoutWindowEncoder.v2", "width": 32} | encode,
    }
    nlp = with_ner(tok2vec, vectors=True)
    return fit(nlp, examples(nlp))


def legacy_vectors() -> Language:
    """spaCy 3.0's architectures, which treat a word without a vector differently."""
    head = {"@architectures": "spacy.TransitionBasedParser.v1"}
    nlp = with_ner(hash_embed_cnn("v1", pretrained_vectors=True), vectors=True, **head)
    return fit(nlp, examples(nlp))


def six_slots() -> Language:
    nlp = with_ner(hash_embed_cnn(), extra_state_tokens=True, use_upper=False, maxout_pieces=3)
    return fit(nlp, examples(nlp))


def added_labels() -> Language:
    nlp = with_ner(hash_embed_cnn(), maxout_pieces=1)
    fit(nlp, examples(nlp, without="person"))
    for label in ("person", "never-seen"):
        nlp.get_pipe("ner").add_label(label)
    return fit(nlp, examples(nlp), resume=True)


def rulers() -> Language:
    nlp = with_ner(hash_embed_cnn())
    fit(nlp, examples(nlp))
    before = nlp.add_pipe("entity_ruler", "before", before="ner")
    before.add_patterns(
        [
            {"label": "COUNTRY", "pattern": "United States"},
            {"label": "person", "pattern": [{"LOWER": {"IN": ["mr.", "president"]}}, {"IS_TITLE": True, "OP": "+"}]},
        ]
    )
    after = nlp.add_pipe("entity_ruler", "after", config={"overwrite_ents": True})
    after.add_patterns([{"label": "YEAR", "pattern": [{"NORM": "in", "OP": "?"}, {"SHAPE": "dddd"}]}])
    return nlp


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True)
    for build in (listener, own_tok2vec, static_vectors, legacy_vectors, six_slots, added_labels, rulers):
        build().to_disk(folder / build.__name__)
        print(f"Trained {build.__name__}", flush=True)
