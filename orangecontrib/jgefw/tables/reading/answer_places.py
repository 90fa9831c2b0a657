"""What the wording of an answer says about its place on a scale.

Only numbers say how far apart their places are; the places of words give just their order.
"""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from .amounts import have_mixed_units, is_span, range_starts
from .wording import PATTERNS, WORDS, in_english, plain_words, ranks, replaced, respelled, words_of

NUMBERS, RANGES = "numbers", "ranges"
MAX_LEVELS = 11
MAX_STRAYS = 2
RATE_SHADE = 0.1  # by which "less than once a week" lies below "once a week"

_DEGREE = ranks(WORDS["degrees"])
_ABOVE_A_LITTLE = _DEGREE["a little"] + 0.5
_DENIALS = WORDS["denials"]
_DEGREE_WORD = re.compile(
    rf"\b({'|'.join(sorted(filter(None, _DEGREE | _DENIALS), key=len, reverse=True))})\b"
)
_LADDERS = {name: ranks(steps) for name, steps in WORDS["ladders"].items()}
_PERIOD = re.compile(rf"\b({'|'.join(WORDS['periods_per_year'])})(ly)?$")

_SCALE_WORDS = words_of(
    [*_DEGREE, *_DENIALS, *WORDS["english"], *WORDS["english"].values(), "neutral neither"]
    + [step for steps in WORDS["ladders"].values() for step in steps]
)

_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_NUMBER_FIRST = re.compile(
    rf"[(\[]?({_NUMBER})(?:(?:[\s.:=)\]\u2013-]+\(?|\(|(?=[\u4e00-\u9fff]))([^\W\d]\D*))?", re.S
)
_ENUMERATED = re.compile(r"[(\[]?(\d\d?)(?:[:.)\]](?: |$)| ?= ?| ?-$| - (?=[^\W\d]))")
_NUMBER_LAST = re.compile(rf"(\D+?)\s*[(\[=:\n\u2013-]\s*({_NUMBER})[)\]]?", re.S)
_SIGNS = re.compile(r"\+\d|\A(?=.*^-\d)(?=.*\b0\b)", re.M | re.S)
_SIGNED_LAST = re.compile(r"(\D+?)\s*[(\[=:]?\s*([-+]\d+)[)\]]?", re.S)
_AFTER_WORDS = re.compile(r"([^\W\d]\D{2,}) (\d\d?)")


@dataclass(frozen=True)
class Placing:
    """`places` has the labels that could be read. Placings of one `family` share their places."""

    family: str
    places: dict[str, float]
    mirrored: bool = False


def best_placing(labels: Sequence[str]) -> Placing:
    """The placing that places the most of these labels, translated or respelled if need be."""
    best = _placing_as({label: label for label in labels})
    if len(best.places) == len(labels) or len(labels) > MAX_LEVELS + MAX_STRAYS:
        return best
    translated = {label: in_english(label) for label in labels}
    if any(text != label.casefold() for label, text in translated.items()):
        best = max(best, _placing_as(translated), key=_n_placed)
    strays = [label for label in labels if label not in best.places]
    if best.family == NUMBERS or not 0 < len(strays) <= min(MAX_STRAYS, len(best.places)):
        return best
    own = words_of(best.places)
    known = _SCALE_WORDS | own | {prefix + word for word in own for prefix in ("un", "dis")}
    known |= {word.removeprefix(prefix) for word in own for prefix in ("un", "dis")} - {""}
    texts = {label: respelled(label, known) if label in strays else label for label in labels}
    translated = {label: in_english(text) for label, text in texts.items()}
    return max(best, _placing_as(texts), _placing_as(translated), key=_n_placed)


def _free_places(numbers: Sequence[float]) -> list[float]:
    """Where words may stand in a run of whole numbers: at its ends, and in its holes."""
    low, high = min(numbers), max(numbers)
    if high - low >= MAX_LEVELS or any(number % 1 for number in numbers):
        return []
    return [float(n) for n in range(int(low) - 1, int(high) + 2) if n not in numbers]


def _n_placed(placing: Placing) -> int:
    return len(placing.places)


def _placing_as(texts: Mapping[str, str]) -> Placing:
    best = max(_placings(list(dict.fromkeys(texts.values()))), key=_n_placed)
    return replace(best, places={s: best.places[t] for s, t in texts.items() if t in best.places})


def _placings(labels: Sequence[str]) -> Iterator[Placing]:
    def placed(read: Callable[[str], float | None]) -> dict[str, float]:
        return {label: place for label in labels if (place := read(label)) is not None}

    if re.search(r"\d", "".join(labels)):
        ranges = range_starts(labels)
        if sum(map(is_span, ranges)) > 1:
            yield Placing(RANGES, ranges)
        yield Placing(NUMBERS, _numbered(labels))
        if math.inf in ranges.values():
            yield Placing(RANGES, ranges)
    for name, rungs in _LADDERS.items():
        yield Placing(name, placed(partial(_rung, rungs)))
    yield Placing("rate", placed(_rate))
    yield _graded(labels)


def _rung(rungs: dict[str, int], label: str) -> float | None:
    """Also "Often true", "Rarely (once a month)" and "Occasionally/Sometimes"."""
    first = plain_words(re.split("[(/]", label)[0])
    return rungs.get(PATTERNS["ladder_suffix"].sub("", first))


def _numbered(labels: Sequence[str]) -> dict[str, float]:
    """ "3", "1 - Never" or "Always (5)", and words among a run of bare numbers."""
    places = {}
    texts = {s: unicodedata.normalize("NFKC", s).strip().replace("\u2212", "-") for s in labels}
    has_bare = any(text.lstrip("+-").isdigit() for text in texts.values())
    # A hyphen before a number is a minus, if other answers show that the scale has signs.
    has_signs = bool(_SIGNS.search("\n".join(texts.values())))
    forms = [_SIGNED_LAST] * has_signs + [_NUMBER_LAST] + [_AFTER_WORDS] * has_bare
    for label, text in texts.items():
        if first := _NUMBER_FIRST.fullmatch(text) or _ENUMERATED.match(text):
            if not re.match(r"0\d\d", text):  # a postcode or the like
                places[label] = float(first[1])
        elif last := next(filter(None, (form.fullmatch(text) for form in forms)), None):
            places[label] = float(last[2])
    wordings = {re.sub(r"[\W\d]", "", label) for label in places if not label.strip()[0].isdigit()}
    if not has_bare and len(wordings) == 1 and wordings != {""} and len(places) > 1:
        return {}  # "Site-1" and "Site-2" are names
    is_crowded = len(set(places.values())) < len({plain_words(label) for label in places}) / 2
    if is_crowded or have_mixed_units([s for s in places if s.strip()[0].isdigit()]):
        return {}
    words = [label for label in labels if label not in places]
    if words and len(places) > 1 and not re.search(r"\d", "".join(words)):
        places |= _among_numbers(words, _free_places(list(places.values())))
    return places


def _among_numbers(words: list[str], free: list[float]) -> dict[str, float]:
    if not free or len(words) > len(free):
        return {}
    order: Mapping[str, float] = best_placing(words).places
    if len(words) == 1 or len(set(order.values())) < len(words):
        order = {label: _lean(label) for label in words}
    if len(words) == 1:
        word, lean = plain_words(in_english(words[0])), order[words[0]]
        if len(free) == 3 and PATTERNS["middle"].fullmatch(word):
            return {words[0]: free[1]}
        is_end = PATTERNS["utter"].search(word) if lean == -2 else lean
        return {words[0]: free[0 if lean < 0 else -1]} if is_end else {}
    free = [free[0], free[-1]] if len(words) == 2 else free
    if len(set(order.values())) != len(free):
        return {}
    return dict(zip(sorted(words, key=order.__getitem__), free, strict=True))


def _lean(label: str) -> int:
    """Toward which end of a scale the words point."""
    words = plain_words(in_english(label))
    if PATTERNS["lowest"].search(words):
        return -2
    if any(word in WORDS["opposites"] or word.startswith(("un", "dis")) for word in words.split()):
        return -1
    is_positive = set(words.split()) & set(WORDS["opposites"].values())
    return int(bool(is_positive or PATTERNS["highest"].search(words)))


def _rate(label: str) -> float | None:
    """Times a year, from "Weekly" or "2-3 times a month"."""
    words = plain_words(label)
    period = _PERIOD.search(words)
    if not period or not PATTERNS["rate"].fullmatch(words):
        return WORDS["rates_without_period"].get(words)
    times = max(
        float(s) if s.isdecimal() else WORDS["times_per_period"].get(s, 1) for s in words.split()
    )
    side = (
        -1 if PATTERNS["below_rate"].search(words) else bool(PATTERNS["above_rate"].search(words))
    )
    return WORDS["periods_per_year"][period[1]] * times * (1 + side * RATE_SHADE)


def _graded(labels: Sequence[str]) -> Placing:
    """Degrees of any one word and of its opposite: "Very unsafe", "Not at all useful"."""
    places: dict[str, float] = {}
    parts = {}
    for label in labels:
        words = replaced(plain_words(label), "reworded")
        if PATTERNS["middle"].fullmatch(words):
            places[label] = 0
        else:
            stem = " ".join(_DEGREE_WORD.sub("", words).split())
            parts[label] = (_DEGREE_WORD.findall(words), stem)

    stems = {stem for _, stem in parts.values()}
    positive = {stem: _positive(stem, stems) for stem in stems}
    votes = Counter(positive[stem] for _, stem in parts.values() if stem)
    word = max(votes, key=votes.__getitem__, default="")
    mirrored = False
    for label, (degrees, stem) in parts.items():
        if not degrees and not stem or stem and positive[stem] != word:
            continue
        if degrees[1:] == ["not"]:  # "Probably not"
            places[label] = -_DEGREE.get(degrees[0], 0)
        elif degrees and degrees[0] in _DENIALS:
            places[label] = _DENIALS[degrees[0]]
        else:
            degree = _DEGREE[degrees[0] if degrees else ""]
            opposite = stem not in (word, "")
            places[label] = -degree if opposite else degree
            mirrored |= opposite
    above, below = (sum(side * place > 0 for place in places.values()) for side in (1, -1))
    if not mirrored and above > below + 1:  # "Not at all", "A little", "Medium", "Quite", "Very"
        places = {label: place or _ABOVE_A_LITTLE for label, place in places.items()}
    return Placing(f"degrees of {word}", places, mirrored)


def _positive(stem: str, stems: set[str]) -> str:
    """The word of which `stem` is the opposite, or else `stem` itself."""
    for prefix in WORDS["sure_negations"] + WORDS["possible_negations"]:
        rest = stem.removeprefix(prefix)
        if rest != stem and (rest in stems or prefix in WORDS["sure_negations"]):
            return rest
    return WORDS["opposites"].get(stem, stem)
