"""A model's rule, as a table that can be used by hand."""

import math

import numpy as np

from ...explanation.predictor import Linear
from ..notices import named, quoted
from ..result.model import ExampleClassifier, RuleModel

_ADDING = (
    "Begin with the start. For an answer, add its points. For a number, take away what its line "
    "says, multiply the rest by the points, and add that. A blank adds nothing."
)


def rule_cells(model: RuleModel) -> tuple[list[str], list[list[str]], str]:
    """The headers, the rows, and how to use them."""
    rule, target = model.rule.linear, model.target
    classes = [] if rule.classes is None else [target.values[int(code)] for code in rule.classes]
    lines = [("Start", rule.intercepts)]
    for term in model.terms:
        name = term.variable.name
        if term.variable.is_discrete:
            answers = zip(term.variable.values, term.points, strict=True)
            lines += [(f"{name} = {answer}", points) for answer, points in answers]
        else:
            # To a thousandth of its range, however far from zero that lies.
            decimals = max(3 - math.floor(math.log10(np.ptp(term.span))), 0)
            sign = "+" if term.usual < 0 else "\N{MINUS SIGN}"
            lines.append((f"{name} {sign} {abs(term.usual):.{decimals}f}", term.points[0]))
    if len(classes) == 2:
        headers, lines = ["Points"], [(text, np.diff(points)) for text, points in lines]
        first, second = map(quoted, classes)
        answer = f"A total above 0 means {second}, and any other {first}."
    elif classes:
        headers, answer = classes, "Do that in each column; the highest total wins."
    else:
        headers, answer = ["Points"], _amount(rule, quoted(target.name))
    rows = [[text, *(f"{own:z.4g}" for own in points)] for text, points in lines]
    rows[0][1:] = (f"{own:z.4g}" if classes else f"{own:z.8g}" for own in lines[0][1])
    return ["", *headers], rows, f"{_ADDING} {answer}"


def no_rule(model: ExampleClassifier) -> str:
    names = named([column.name for column in model.rule.schema])
    return (
        "There is no rule to use by hand, since no straight borders part these groups. A row gets "
        f"the group of the nearest of {len(model.rule.neighbors.labels):,} examples, by {names}."
    )


def _amount(rule: Linear, name: str) -> str:
    low, high = rule.values(np.c_[[*rule.limits]])
    power = (
        "Raise e (2.71828) to the power of the total. That" if rule.is_logarithm else "The total"
    )
    held = f", but never under {low:z.4g} or over {high:z.4g}" if np.isfinite(low) else ""
    return f"{power} is the probable {name}{held}."
