"""The words of vocabulary.toml, and other ways to write them: translated or misspelled."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import lru_cache
from importlib.resources import files

WORDS = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
PATTERNS = {name: re.compile("|".join(parts)) for name, parts in WORDS["patterns"].items()}

MIN_LETTERS = 4
MIN_LIKENESS = 0.8

# Chinese has no spaces between its words.
_ENGLISH = {
    phrase: english
    for english, phrases in WORDS["english"].items()
    for phrase in phrases.split("|")
}
_FOREIGN = re.compile(
    "|".join(
        rf"(?<![a-z]){phrase}(?![a-z])" if phrase.isascii() else phrase
        for phrase in sorted(_ENGLISH, key=len, reverse=True)
    )
)


def replaced(text: str, table: str) -> str:
    for pattern, replacement in WORDS[table].items():
        text = re.sub(pattern, replacement, text)
    return text


def ranks(steps: list[str]) -> dict[str, int]:
    """The place of each wording, from 1. The wordings of one step are joined by "|"."""
    return {words: place for place, step in enumerate(steps, start=1) for words in step.split("|")}


@lru_cache(maxsize=4096)
def plain_words(label: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _plain(label)))


@lru_cache(maxsize=4096)
def in_english(label: str) -> str:
    """Word for word, and only the words that make a scale."""
    text = replaced(_plain(label), "foreign_grammar")
    return " ".join(_FOREIGN.sub(lambda match: f" {_ENGLISH[match[0]]} ", text).split())


def respelled(label: str, known: Collection[str]) -> str:
    """A word keeps its first letter, or "atypical" would become "typical"."""

    def nearest(match: re.Match[str]) -> str:
        alike = [word for word in known if word[0] == match[0][0]]
        return [*get_close_matches(match[0], alike, 1, MIN_LIKENESS), match[0]][0]

    return re.sub(rf"[^\W\d_]{{{MIN_LETTERS},}}", nearest, _plain(label))


def words_of(labels: Collection[str]) -> set[str]:
    return {word for label in labels for word in plain_words(label).split()}


def naturally_sorted(labels: Iterable[str]) -> list[str]:
    # Orange's own natural_sorted fails on a label such as "²".
    return sorted(labels, key=lambda label: re.sub(r"\d+", lambda m: m[0].zfill(20), label))


def is_non_answer(label: str) -> bool:
    """Such as "Don't know" or Stata's ".a", with or without a code beside it."""
    words = plain_words(label).strip("0123456789 ")
    return bool(PATTERNS["non_answer"].fullmatch(words) or PATTERNS["dot_code"].fullmatch(label))


def is_off_scale(label: str) -> bool:
    return is_non_answer(label) or plain_words(label) in WORDS["off_scale"]


def is_yes(label: str) -> bool:
    return not {plain_words(label), in_english(label)}.isdisjoint(WORDS["affirmative"])


def is_no(label: str) -> bool:
    return not {plain_words(label), in_english(label)}.isdisjoint(WORDS["denying"])


def _plain(label: str) -> str:
    """In lower case, without accents and apostrophes."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", re.sub("['\u2019`]", "", label))
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced)).casefold()
