"""The order of ranges, such as "Under 500 g", "500 g - 1 kg" and "1-2 kg"."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from .wording import PATTERNS, WORDS, replaced

_AMOUNT = re.compile(r"((?:(?<![\w\s%])\s*-)?\d+(?:\.\d+)?)\s?([^\W\d]*)")
_SPAN = re.compile(r"\d\s?[^\d\s]{0,7}?\s*(?:[-\u2013\u2014~]|to)\s*\D{0,3}\d")
_UNITS = [
    {word: size for words, size in kind.items() for word in words.split("|")}
    for kind in WORDS["units"]
]
_MULTIPLES = next(kind for kind in _UNITS if "k" in kind)


def is_span(label: str) -> bool:
    return bool(_SPAN.search(_reworded(label)))


def range_starts(labels: Sequence[str]) -> dict[str, float]:
    """Of the labels that are ranges. Units that cannot be compared leave none."""
    texts = {s: _reworded(s) for s in labels}
    amounts = {label: _amounts(text) for label, text in texts.items()}
    units = {unit for found in amounts.values() for _, unit in found if unit}
    sizes = next((kind for kind in _UNITS if units <= kind.keys()), {})
    if len(units) > 1 and not sizes:
        return {}
    if len(units) == 1 and not units <= _MULTIPLES.keys():
        sizes = {}  # a label that leaves the unit out still means it
    starts = {label: _start(texts[label], amounts[label], sizes) for label in labels}
    return {label: start for label, start in starts.items() if start is not None}


def have_mixed_units(labels: Sequence[str]) -> bool:
    """A word is a unit if we know it, or if it follows several numbers that are no steps."""
    amounts = {amount for label in labels for amount in _amounts(label.casefold())[:1]}
    numbers, words = sorted(n for n, _ in amounts), Counter(word for _, word in amounts if word)
    are_steps = len({b - a for a, b in pairwise(numbers)}) == 1
    known = {word for word in words if any(word in kind for kind in _UNITS)}
    return len(known) > 1 or (sum(n > 1 for n in words.values()) > 1 and not are_steps)


def _reworded(label: str) -> str:
    return replaced(label.casefold(), "amounts_reworded")


def _amounts(text: str) -> list[tuple[float, str]]:
    """Each number, and the word after it if that may be its unit."""
    text = re.sub(r"(?<=\d)to\b|(?<=[a-z])-(?=\d)", " to ", text)
    return [
        (float(number.replace(" ", "")), "" if PATTERNS["no_unit"].fullmatch(word) else _one(word))
        for number, word in _AMOUNT.findall(text)
    ]


def _one(word: str) -> str:
    return word.removesuffix("s") if len(word) > 2 else word


def _start(text: str, amounts: list[tuple[float, str]], sizes: Mapping[str, float]) -> float | None:
    if not amounts:
        return -math.inf if PATTERNS["no_amount"].fullmatch(text) else None
    (first, own), (last, unit) = amounts[0], amounts[-1]
    end = last * sizes.get(unit, 1)
    if len(amounts) == 1:
        if PATTERNS["below_amount"].search(text):
            return math.nextafter(end, -math.inf)
        return math.inf if PATTERNS["above_amount"].search(text) else end
    # "10-20k" starts at 10k, but "500-1k" at 500.
    start = first * sizes.get(own or (unit if first < last else ""), 1)
    return start if len(amounts) == 2 and is_span(text) and start < end else None
