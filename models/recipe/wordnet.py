"""Labels from WordNet 3.0's noun hierarchy: common nouns in raw text, and broader names for Wikipedia's subjects."""

import random
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from spacy.lang.en.stop_words import STOP_WORDS

from corpus import Example, Span, read_lines
from text import pieces, split
from type_names import plural

# Kinds of thing that people ask for by common noun, each as a word and its sense number. People, places and
# organizations are left out: there an entity is a name, and "teacher" is no person.
ROOTS = [
    "animal.1", "plant.2", "fungus.1", "microorganism.1", "food.1", "food.2", "body_part.1", "body_substance.1",
    "drug.1", "chemical.1", "compound.2", "chemical_element.1", "material.1", "mineral.1", "fuel.1", "alloy.1",
    "fabric.1", "clothing.1", "footwear.2", "jewelry.1", "furniture.1", "vehicle.1", "tool.1", "utensil.1",
    "device.1", "equipment.1", "container.1", "home_appliance.1", "weapon.1", "toiletry.1", "plaything.1", "room.1",
    "building_material.1", "illness.1", "disorder.1", "symptom.1", "injury.1", "pathology.2", "mental_illness.1",
    "medical_procedure.1", "therapy.1", "sport.1", "game.1", "dancing.1", "crime.1", "discipline.1", "emotion.1",
    "color.1", "unit_of_measurement.1", "atmospheric_phenomenon.1", "physical_phenomenon.1",
    "geological_formation.1", "natural_process.1", "organic_process.1", "music_genre.1", "literary_composition.1",
    "legal_document.1", "tax.1", "political_orientation.1", "doctrine.1", "elementary_particle.1", "software.1",
    "plane_figure.1", "trait.1", "physical_property.1", "ceremony.1", "cell.2", "hairdo.1",
]  # fmt: skip
OCCUPATIONS = [
    "professional.1", "skilled_worker.1", "employee.1", "scientist.1", "entertainer.1", "artist.1",
    "businessperson.1", "engineer.1",
]  # fmt: skip
VAGUE = {
    "entity",
    "object",
    "physical entity",
    "abstraction",
    "whole",
    "artifact",
    "organism",
    "living thing",
    "causal agent",
    "unit",
    "group",
    "adult",
}
USES_PER_TERM = 5


class WordNet:
    def __init__(self, folder: Path) -> None:
        def rows(name: str) -> list[list[str]]:
            return [
                line.split(" | ")[0].split()
                for line in (folder / name).read_text("latin-1").splitlines()
                if line[0] != " "
            ]

        self.lemmas: dict[str, list[str]] = {}
        self.parents: dict[str, list[str]] = {}
        self.children: dict[str, list[str]] = defaultdict(list)
        for synset, _, _, count, *rest in rows("data.noun"):
            self.lemmas[synset] = [lemma.replace("_", " ") for lemma in rest[: 2 * int(count, 16) : 2]]
            self.parents[synset] = [rest[at + 1] for at, pointer in enumerate(rest) if pointer == "@"]
            for parent in self.parents[synset]:
                self.children[parent].append(synset)
        self.senses = {row[0].replace("_", " "): row[-int(row[2]) :] for row in rows("index.noun")}
        self.not_only_nouns = {row[0] for name in ("index.verb", "index.adj", "index.adv") for row in rows(name)}
        self.uses: dict[str, Counter[str]] = defaultdict(Counter)
        for key, sense, count in rows("cntlist.rev"):
            lemma, kind = key.split("%")
            self.uses[lemma.replace("_", " ")][kind[0] + sense] += int(count)
        self.above = cache(self._above)

    def synset(self, key: str) -> str:
        lemma, sense = key.split(".")
        return self.senses[lemma.replace("_", " ")][int(sense) - 1]

    def _above(self, synset: str) -> tuple[str, ...]:
        """Its ancestors, nearest first."""
        parents = self.parents[synset]
        return tuple(dict.fromkeys([*parents, *(above for parent in parents for above in self.above(parent))]))

    def usual_sense(self, lemma: str) -> str | None:
        """The first sense, where it is the only one or takes three uses in four."""
        if lemma not in self.senses:
            return None
        uses = self.uses[lemma]
        alone = len(self.senses[lemma]) == 1 and lemma not in self.not_only_nouns
        return self.senses[lemma][0] if alone or uses["11"] >= max(2, 0.75 * uses.total()) else None

    def names(self, synset: str) -> list[str]:
        """The lemmas that a reader would take in this sense."""
        lemmas = [lemma for lemma in self.lemmas[synset] if lemma.islower() and lemma not in VAGUE and len(lemma) > 2]
        return [lemma for lemma in lemmas if self.senses[lemma][0] == synset]

    def cousins(self, synset: str, rng: random.Random) -> list[str]:
        """Categories beside its ancestors: near to it, but not above it."""
        above = self.above(synset)
        beside = [child for parent in above[:4] for child in self.children[parent] if len(self.children[child]) > 2]
        beside = [child for child in beside if child != synset and child not in above and self.names(child)]
        return rng.sample(beside, min(4, len(beside)))


def broaden_subjects(wordnet: WordNet, examples: list[Example]) -> None:
    """Gives a subject the synonyms and parents of its type, and lists that type's cousins as negatives."""
    rng = random.Random(0)
    for example in examples:
        *_, name = example.spans[-1]
        if synset := wordnet.usual_sense(name):
            wider = [rng.choice(names) for at in (synset, *wordnet.above(synset)[:2]) if (names := wordnet.names(at))]
            places = [span[:2] for span in example.spans if span[2] == name]
            example.spans += [(*place, other) for place in places for other in dict.fromkeys(wider) if other != name]
            example.types = example.types + [wordnet.names(cousin)[0] for cousin in wordnet.cousins(synset, rng)]


class TermLabeller:
    def __init__(self, wordnet: WordNet) -> None:
        self.wordnet, self.rng = wordnet, random.Random(0)
        self.roots = {wordnet.synset(key): key.split(".")[0].replace("_", " ") for key in ROOTS}
        self.occupations = set(map(wordnet.synset, OCCUPATIONS))
        self.terms: dict[str, str] = {}
        self.by_root: dict[str, list[str]] = defaultdict(list)
        for lemma in wordnet.senses:
            synset = wordnet.usual_sense(lemma)
            if (
                synset
                and lemma in wordnet.lemmas[synset]
                and len(lemma) > 2
                and lemma not in STOP_WORDS
                and (root := self.root(synset))
            ):
                self.terms[lemma] = self.terms[plural(lemma)] = synset
                if all(len(pieces(word)) <= (3 if " " not in lemma else 1) for word in lemma.split()):
                    self.by_root[root].append(lemma)
        kinds = [synset for synset in wordnet.lemmas if len(wordnet.children[synset]) > 3 and self.categories(synset)]
        self.all_categories = [synset for synset in kinds if wordnet.names(synset)]

    def root(self, synset: str) -> str | None:
        return next(
            (above for above in self.wordnet.above(synset) if above in self.roots or above in self.occupations), None
        )

    def categories(self, synset: str) -> list[str]:
        return [
            above
            for above in self.wordnet.above(synset)
            if not self.roots.keys().isdisjoint((above, *self.wordnet.above(above)))
        ]

    def name(self, synset: str) -> str | None:
        names = (
            self.wordnet.names(synset) + [self.roots[synset]] * 2
            if synset in self.roots
            else self.wordnet.names(synset)
        )
        return self.rng.choice(names[:1] + names) if names else None

    def find(self, words: list[str]) -> list[Span]:
        """The longest terms, left to right. One that runs on into another noun only describes it, and is left out."""
        found, at = [], 0
        while at < len(words):
            phrases = (" ".join(words[at:end]) for end in range(min(at + 3, len(words)), at, -1))
            phrases = (phrase[0].lower() + phrase[1:] if at == 0 else phrase for phrase in phrases)
            phrase = next((phrase for phrase in phrases if phrase in self.terms or phrase in self.wordnet.senses), "")
            end = at + len(phrase.split() or [0])
            following = words[end] if end < len(words) else "."
            if (
                phrase in self.terms
                and following != "-"
                and (following in STOP_WORDS or not self.wordnet.usual_sense(following.removesuffix("s")))
            ):
                found.append((at, end, phrase))
            at = end
        return found

    def label(self, words: list[str], found: list[Span], swap: bool) -> Example:
        wordnet, rng = self.wordnet, self.rng
        out: list[str] = []
        located, at = [], 0
        for start, end, term in found:
            out += words[at:start]
            shown, at = words[start:end], end
            if swap and (others := self.by_root[self.root(self.terms[term])]):
                other = rng.choice(others)
                term = other if term in wordnet.senses else plural(other)
                shown = list(split(term.capitalize() if start == 0 else term))
            located.append((len(out), len(out) + len(shown), self.terms[term]))
            out += shown
        out += words[at:]
        own = list(dict.fromkeys(category for *_, synset in located for category in self.categories(synset)))
        asked = {synset: self.name(synset) for synset in own if rng.random() < (0.9 if synset in self.roots else 0.6)}
        job = rng.choice(["occupation", "profession", "job title", "job", "role"])
        spans = [
            (start, end, asked[above])
            for start, end, synset in located
            for above in self.categories(synset)
            if asked.get(above)
        ]
        spans += [(start, end, job) for start, end, synset in located if self.root(synset) in self.occupations]
        senses = [
            sense
            for word in out
            for sense in wordnet.senses.get(word.lower().removesuffix("s"), wordnet.senses.get(word.lower(), []))
        ]
        possible = {above for sense in senses for above in (sense, *wordnet.above(sense))}.union(own)
        others = [
            cousin for *_, synset in located for cousin in wordnet.cousins(synset, rng) if self.categories(cousin)
        ]
        others += rng.sample(list(self.roots), 5) + rng.sample(self.all_categories, 4)
        return Example(
            out, spans, [name for synset in others if synset not in possible and (name := self.name(synset))]
        )


def term_examples(wordnet: WordNet, data: Path) -> list[Example]:
    labeller = TermLabeller(wordnet)
    documents = (row["text"] for path in sorted(data.glob("text/*.jsonl.gz")) for row in read_lines(path))
    sentences = [
        sentence
        for text in documents
        for sentence in re.split(r"(?<=[a-z][.?!]) +(?=[A-Z])|\n", text)
        if 25 < len(sentence) < 150
    ]
    labeller.rng.shuffle(sentences)
    used: Counter[str] = Counter()
    examples = []
    for sentence in sentences:
        words = [word for chunk in sentence.split() for word in split(chunk)]
        found = labeller.find(words)
        if any(used[term] < USES_PER_TERM for *_, term in found):
            used.update(term for *_, term in found)
            examples += [labeller.label(words, found, swap) for swap in (False, True)]
    return [example for example in examples if example.spans]
