"""Messages and lists that lost their line breaks, as scraped text does, so that one name runs into the next."""

import random

from corpus import Example

SIGN_OFFS = [
    "", "", "", "Thanks ,", "Thanks .", "Thank you ,", "Regards ,", "Best regards ,", "Best wishes", "Cheers",
    "Sincerely ,", "Yours truly ,", "Love ,", "See you soon", "Sent by", "-", "--",
]  # fmt: skip
GREETING_ENDS = [",", ",", ",", ",", "-", ":", ""]
LIST_HEADS = ["", "Present :", "Attendees", "Cc :", "To :", "Team :", "Speakers", "Signed"]


def run_on_examples(sentences: list[Example], pools: dict[str, list[str]], count: int) -> list[Example]:
    """`sentences` lend those of their own that name nothing, as the bodies of the messages."""
    rng = random.Random(0)
    bodies = [
        " ".join(example.words)
        for example in sentences
        if not example.spans and 4 < len(example.words) < 16 and example.words[0].istitle()
    ]

    def name(full_share: float) -> tuple[str, bool]:
        return rng.choice(pools["person" if rng.random() < full_share else "first"]), True

    def plain(choices: list[str]) -> tuple[str, bool]:
        return rng.choice(choices), False

    def parts() -> list[tuple[str, bool]]:
        draw = rng.random()
        if draw < 0.2:
            return [plain(LIST_HEADS), *(name(1) for _ in range(rng.randint(2, 5))), plain(bodies)]
        if draw < 0.3:  # A full name in a greeting stays whole.
            return [plain(bodies), name(1), plain(GREETING_ENDS), plain(bodies)]
        greeting = [name(0.2), plain(GREETING_ENDS)] if draw < 0.7 else []
        return [plain(bodies), plain(SIGN_OFFS), name(0.5), *greeting, plain(bodies)]

    def example() -> Example:
        words: list[str] = []
        spans = []
        for text, is_name in parts():
            start = len(words)
            words += text.split()
            spans += [(start, len(words), "person")] * is_name
        return Example(words, spans, ["person", "organization", "location"])

    return [example() for _ in range(count)]
