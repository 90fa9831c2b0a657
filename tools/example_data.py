"""Write the data of the example workflows: the UCI wine data, and two tables that we make up."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine

FOLDER = Path(__file__).parents[1] / "orangecontrib" / "jgefw" / "tutorials"
N_DECOYS = 187
N_NEXT_MONTH = 24

# How closely each statement follows its topic. One with a minus is worded the other way round.
TOPICS = (
    {
        "My manager listens": 0.9,
        "My manager is fair": 0.8,
        "My manager helps me": 0.75,
        "My manager ignores me": -0.7,
        "I trust my manager": 0.7,
        "I get useful feedback": 0.6,
    },
    {
        "I have too much work": 0.9,
        "I often work late": 0.8,
        "Deadlines are tight": 0.75,
        "I have time for breaks": -0.7,
        "I am tired after work": 0.6,
    },
    {
        "My pay is fair": 0.9,
        "My pay covers my needs": 0.8,
        "I am underpaid": -0.7,
        "Raises come often": 0.65,
    },
    {
        "I like my team": 0.9,
        "We help each other": 0.8,
        "We share what we know": 0.7,
        "We often quarrel": -0.7,
        "We have lunch together": 0.6,
    },
    {"I like the logo": 0.0, "I prefer tea to coffee": 0.0},
)
N_RESPONDENTS = 400
N_SAMPLES, N_MARKERS, N_BACKGROUND = 180, 6, 30


def tables() -> dict[str, str]:
    """The text of each file, by its name."""
    # Unlike a Generator, RandomState gives the same numbers in every release of NumPy.
    return _wines(np.random.RandomState(0)) | {
        "generated-staff-survey.tab": _survey(np.random.RandomState(0)),
        "generated-two-labs.tab": _two_labs(np.random.RandomState(0)),
    }


def _survey(random: np.random.RandomState) -> str:
    mood = random.standard_normal(N_RESPONDENTS)
    answers = {}
    for statements in TOPICS:
        opinion = 0.4 * mood + np.sqrt(1 - 0.4**2) * random.standard_normal(N_RESPONDENTS)
        for statement, loading in statements.items():
            own = np.sqrt(1 - loading**2) * random.standard_normal(N_RESPONDENTS)
            answers[statement] = 1 + np.digitize(loading * opinion + own, [-1.3, -0.5, 0.3, 1.2])
    table = pd.DataFrame(answers).iloc[:, random.permutation(len(answers))]
    return table.add_prefix("C#").to_csv(sep="\t", index=False, lineterminator="\n")


def _two_labs(random: np.random.RandomState) -> str:
    """Only the markers differ by variety, while one lab reads all the background high or low."""
    variety, lab = np.arange(N_SAMPLES) % 3, np.arange(N_SAMPLES) // (N_SAMPLES // 2)
    markers = 3.5 * (variety[:, None] == np.arange(N_MARKERS) % 3)
    offsets = random.uniform(3, 5, N_BACKGROUND) * random.choice([-1, 1], N_BACKGROUND)
    levels = np.c_[np.outer(lab, offsets), markers]
    names = [f"background {i + 1}" for i in range(N_BACKGROUND)]
    names += [f"marker {i + 1}" for i in range(N_MARKERS)]
    measured = pd.DataFrame(20 + levels + random.standard_normal(levels.shape), columns=names)
    return _as_tab(
        measured.round(1),
        pd.Series(np.take(list("ABC"), variety), name="variety"),
        pd.Series(np.take(["North", "South"], lab), name="lab"),
    )


def _wines(random: np.random.RandomState) -> dict[str, str]:
    wine = load_wine(as_frame=True)
    real = wine.data.rename(columns={"od280/od315_of_diluted_wines": "OD280/OD315"})
    real.columns = real.columns.str.replace("_", " ")
    cultivar = wine.target.map(dict(enumerate("ABC"))).rename("cultivar")

    # A decoy has the values of a real column, so no histogram can give it away.
    decoys = pd.DataFrame(
        {
            f"decoy {i + 1}": random.permutation(real.iloc[:, i % real.shape[1]])
            for i in range(N_DECOYS)
        }
    )
    hidden = pd.concat([decoys, real], axis=1)
    hidden = hidden.iloc[:, np.argsort(np.r_[np.arange(N_DECOYS), _places(real, random)])]

    later = np.isin(real.index, random.choice(real.index, N_NEXT_MONTH, replace=False))
    return {
        "wine-among-decoys.tab": _as_tab(hidden, cultivar),
        "wine-this-month.tab": _as_tab(real[~later], cultivar[~later]),
        "wine-next-month.tab": _as_tab(real[later].iloc[:, ::-1], cultivar[later]),
    }


def _places(real: pd.DataFrame, random: np.random.RandomState) -> np.ndarray:
    """Among the decoys, but never first, so that keeping the first few columns finds nothing."""
    return random.choice(np.arange(20, N_DECOYS), real.shape[1], replace=False) + 0.5


def _as_tab(features: pd.DataFrame, target: pd.Series, *metas: pd.Series) -> str:
    others = [target.rename(f"cD#{target.name}"), *(m.rename(f"mD#{m.name}") for m in metas)]
    table = pd.concat([features.add_prefix("C#"), *others], axis=1)
    return table.to_csv(sep="\t", index=False, float_format="%.4g", lineterminator="\n")


if __name__ == "__main__":
    for name, text in tables().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
