"""Sentences in which only a noun beside each name tells its type, so that a role is not given to every name in sight."""

import random
import re

from corpus import Example
from text import word_rules
from wordnet import WordNet

CUES = [
    "the {role} {name}", "the {role} {name}", "{role} {name}", "our {role} {name}", "his {role} {name}",
    "their {role}, {name},", "{name}, the {role},", "{name}, a local {role},", "{name} ({role})",
    "{name}, who is the {role},", "{name} as {role}",
]  # fmt: skip
FRAMES = [
    "@ wrote to @.", "@ was introduced to @ last spring.", "Yesterday @ thanked @.", "@ and @ signed the letter.",
    "@ disagreed with @ about the plan.", "According to @ nobody had told @.", "We spoke with @ and later with @.",
    "@ arrived first, followed by @ and @.", "Please copy @ when you reply to @.", "@ said that @ had left early.",
    "The photo shows @ beside @.", "@ sued @ over the delay.", "Guests included @ and @ as well as @.",
    "@ has known @ for years.", "Did @ ever call @?", "A report by @ quotes @ at length.",
]  # fmt: skip
PRIVATE_ROLES = ["friend", "cousin", "client", "guest", "partner", "boss", "colleague", "roommate", "assistant"]


def role_names(wordnet: WordNet) -> dict[str, list[str]]:
    """Each common noun for a kind of person, with the names of its nearest broader kinds."""
    person = wordnet.synset("person.1")
    roles = {}
    for lemma in wordnet.senses:
        synset = wordnet.usual_sense(lemma)
        if synset and wordnet.uses[lemma] and lemma in wordnet.names(synset) and person in wordnet.above(synset):
            kinds = [above for above in wordnet.above(synset)[:2] if person in wordnet.above(above)]
            roles[lemma] = [names[0] for above in kinds if (names := wordnet.names(above))]
    return roles


def role_examples(wordnet: WordNet, people: list[str], count: int) -> list[Example]:
    rng, roles = random.Random(0), role_names(wordnet)
    nouns = sorted(roles)

    def example() -> Example:
        text, *links = rng.choice(FRAMES).split("@")
        labelled = []
        for link in links:
            name, draw = rng.choice(people), rng.random()
            role = rng.choice(PRIVATE_ROLES if draw < 0.15 else nouns)
            phrase = name if draw > 0.85 else rng.choice(CUES).format(role=role, name=name)
            kinds = [] if phrase == name else [kind for kind in (role, *roles.get(role, [])) if rng.random() < 0.7]
            labelled.append((len(text) + phrase.index(name), name, [*kinds, "person"]))
            text += re.sub(r",(?=[.,?])", "", phrase + link)
        doc = word_rules(text[0].upper() + text[1:])
        spans = []
        for start, name, kinds in labelled:
            span = doc.char_span(start, start + len(name), alignment_mode="expand")
            spans += [(span.start, span.end, kind) for kind in kinds]
        return Example([token.text for token in doc], spans, [])

    return [example() for _ in range(count)]
