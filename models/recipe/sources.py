"""Every source that training draws from, and how much of each it sees."""

import pickle
from pathlib import Path

from corpus import Example, bare, read_labelled, read_lines, read_teacher
from prose import prose_examples
from roles import role_examples
from run_ons import run_on_examples
from templates import name_pools, written_sources
from wordnet import WordNet, broaden_subjects, term_examples

# Never trained on: settings are chosen on these, and they give the figure for unseen types.
HELD_OUT = ("wet-lab", "tasteset", "somesci")

# Each source's share of the pieces that training sees.
SHARES = {
    "teacher": 18, "teacher-web": 7.5, "wikipedia-typed": 20, "wikipedia-subjects": 8, "wikipedia-terms": 2.5,
    "fewnerd": 3.5, "redocred": 1.6, "wikigold": 0.5, "multiconer2": 1, "multiconer1": 1.6, "tekgen-roles": 1.3,
    "fewrel-roles": 0.8, "uner-ewt-early": 5, "slue-voxpopuli": 0.4, "broad-twitter": 1.1, "litbank": 0.4,
    "multileg": 0.6, "cuad": 0.5, "presidio-pii": 0.6, "biomedical": 3.4, "tdmsci": 1.1, "stackoverflow": 1.4,
    "music-queries": 0.4, "e2e-restaurants": 0.3, "snips": 2, "home-assistant": 1, "schema-guided": 2,
    "wordnet": 5.5, "written": 3.2, "forms": 1.1, "prose": 2, "roles": 2.6, "run-ons": 2,
}  # fmt: skip


def build_sources(data: Path, wordnet: WordNet) -> dict[str, list[Example]]:
    sources = {
        name: [example for path in sorted(data.glob(f"train/{name}*.jsonl.gz")) for example in read_labelled(path)]
        for name in SHARES
    }
    for example in sources["slue-voxpopuli"] + sources["litbank"]:
        example.spans = [bare(example.words, span) for span in example.spans]
    for row in read_lines(data / "teacher/trf-labels.jsonl.gz"):
        sources["teacher-web" if row["source"].startswith(("web", "email")) else "teacher"].append(read_teacher(row))
    broaden_subjects(wordnet, [example for example in sources["wikipedia-subjects"] if example.spans])
    pools = name_pools(sources["wikipedia-typed"])
    return sources | written_sources(pools) | {
        "wordnet": term_examples(wordnet, data),
        "prose": prose_examples(),
        "roles": role_examples(wordnet, pools["person"], 8000),
        "run-ons": run_on_examples(sources["uner-ewt-early"], pools, 4000),
    }  # fmt: skip


def read_sources(data: Path, wordnet: Path, work: Path) -> dict[str, list[Example]]:
    if not (saved := work / "sources.pickle").exists():
        saved.write_bytes(pickle.dumps(build_sources(data, WordNet(wordnet))))
    return pickle.loads(saved.read_bytes())
