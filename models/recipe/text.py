"""Words, pieces and casing, as the TypeScript runtime makes them."""

import unicodedata
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download
from spacy.lang.en import EnglishDefaults
from spacy.tokenizer import Tokenizer as WordTokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex
from spacy.vocab import Vocab
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PAD, LINE_BREAK, UNK, CLS, SEP = 0, 1, 100, 101, 102
WINDOW, STRIDE = 126, 104
MARKER_CASING, NAME_CASING = 0, 6

word_rules = WordTokenizer(
    Vocab(),
    EnglishDefaults.tokenizer_exceptions,
    compile_prefix_regex(EnglishDefaults.prefixes).search,
    compile_suffix_regex(EnglishDefaults.suffixes).search,
    compile_infix_regex(EnglishDefaults.infixes).finditer,
    url_match=EnglishDefaults.url_match,
)


def base_file(name: str) -> Path:
    return Path(hf_hub_download(BASE_MODEL, name))


VOCABULARY = base_file("vocab.txt").read_text("utf-8").split("\n")[:-1]
_word_piece = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(VOCABULARY)}, unk_token="[UNK]"))
_word_piece.normalizer = normalizers.BertNormalizer(lowercase=True)
_word_piece.pre_tokenizer = pre_tokenizers.BertPreTokenizer()


@cache
def split(word: str) -> tuple[str, ...]:
    return tuple(token.text for token in word_rules(word))


@cache
def pieces(word: str) -> tuple[int, ...]:
    if word.isspace():
        return (LINE_BREAK,) if "\n" in word or "\r" in word else ()
    return tuple(_word_piece.encode(word).ids)


@cache
def casing(word: str) -> int:
    if word.isspace():
        return MARKER_CASING
    cased = [kind for kind in map(unicodedata.category, word) if kind in ("Lu", "Ll")]
    capitals = cased.count("Lu")
    if not cased:
        return 5
    if capitals == 0:
        return 1
    if capitals == 1 and cased[0] == "Lu":
        return 2
    return 3 if capitals == len(cased) else 4


def name_pieces(name: str) -> list[int]:
    return [CLS, *(piece for word in name.lower().replace("_", " ").split() for piece in pieces(word)), SEP]
