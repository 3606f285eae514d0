"""Answers one JSON question on standard input with what Python or spaCy does. Offsets are code points."""

import json
import re
import sys

import srsly

# srsly 2.5.3's registries cannot be used as decorators, which spaCy's dependencies do as they are imported.
for registry_name in ("msgpack_encoders", "msgpack_decoders"):
    registry = getattr(srsly, registry_name)
    if not callable(registry):

        def decorator(key, registry=registry):
            return lambda func: registry.register(key, func=func) or func

        decorator.register = registry.register
        setattr(srsly, registry_name, decorator)

PATTERNS = {
    "prefix": ("prefix_search", "search"),
    "suffix": ("suffix_search", "search"),
    "infix": ("infix_finditer", "finditer"),
    "tokenMatch": ("token_match", "match"),
    "urlMatch": ("url_match", "match"),
}
ORTH, NORM = 65, 67


def matches(patterns, texts):
    compiled = map(re.compile, patterns)
    return [[[found.span() for found in pattern.finditer(text)] for text in texts] for pattern in compiled]


def word_rules(languages):
    import spacy

    def rules_of(tokenizer):
        methods = {key: getattr(tokenizer, name) for key, (name, _) in PATTERNS.items()}
        exceptions = {
            key: [{"text": word[ORTH], **({"norm": word[NORM]} if NORM in word else {})} for word in words]
            for key, words in tokenizer.rules.items()
        }
        patterns = {key: method and method.__self__.pattern for key, method in methods.items()}
        return {**patterns, "fasterHeuristics": tokenizer.faster_heuristics, "exceptions": exceptions}

    return [rules_of(spacy.blank(language).tokenizer) for language in languages]


def tokenizer_of(vocab, rules):
    from spacy.tokenizer import Tokenizer

    methods = {name: rules[key] and getattr(re.compile(rules[key]), how) for key, (name, how) in PATTERNS.items()}
    exceptions = {
        key: [{ORTH: word["text"], **({NORM: word["norm"]} if "norm" in word else {})} for word in words]
        for key, words in rules["exceptions"].items()
    }
    return Tokenizer(vocab, exceptions, faster_heuristics=rules["fasterHeuristics"], **methods)


def words(cases):
    from spacy.vocab import Vocab

    def answer(rules, texts):
        tokenizer = tokenizer_of(Vocab(), rules)
        return [[[word.text, word.idx, bool(word.whitespace_), word.norm_] for word in tokenizer(text)] for text in texts]

    return [answer(**case) for case in cases]


def tag(nlp, text):
    """None if two labels tie for one of the entities, which spaCy settles by the order of a hash set."""
    doc = nlp.make_doc(text)
    for name, component in nlp.pipeline:
        found = component.match(doc) if name != "ner" else []
        component(doc)
        if any(len({key for key, *span in found if span == [entity.start, entity.end]}) > 1 for entity in doc.ents):
            return None
    return [[entity.start_char, entity.end_char, entity.label_] for entity in doc.ents]


def add_rulers(nlp, rulers):
    for index, ruler in enumerate(rulers):
        config = {"overwrite_ents": ruler.get("overwrite", False), "phrase_matcher_attr": ruler.get("attribute")}
        place = {"before": "ner"} if nlp.has_pipe("ner") and not ruler.get("after") else {}
        nlp.add_pipe("entity_ruler", f"ruler{index}", config=config, **place).add_patterns(ruler["patterns"])


def ruled_entities(cases, rules):
    """From rulers alone."""
    import spacy

    nlp = spacy.blank("en")
    nlp.tokenizer = tokenizer_of(nlp.vocab, rules)

    def answer(rulers, texts):
        for name in nlp.pipe_names:
            nlp.remove_pipe(name)
        add_rulers(nlp, rulers)
        return [tag(nlp, text) for text in texts]

    return [answer(**case) for case in cases]


def pipeline_entities(cases, model):
    """From rulers around a model's `ner`. Each case's pipeline is saved in its folder."""
    import spacy

    def answer(rulers, texts, folder):
        nlp = spacy.load(model, exclude=["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"])
        add_rulers(nlp, rulers)
        nlp.to_disk(folder)
        return [tag(nlp, text) for text in texts]

    return [answer(**case) for case in cases]


TASKS = {task.__name__: task for task in (matches, word_rules, words, ruled_entities, pipeline_entities)}
json.dump(TASKS[sys.argv[1]](**json.load(sys.stdin)), sys.stdout)
