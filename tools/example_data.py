"""Write the data of the example workflows: the UCI wine data, and tables that we make up."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine

FOLDER = Path(__file__).parents[1] / "orangecontrib" / "jgefw" / "tutorials"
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
# Those that the widget keeps.
SHORT_FORM = (
    "My manager listens",
    "I like my team",
    "I have too much work",
    "My pay is fair",
    "My manager helps me",
    "Deadlines are tight",
    "My manager is fair",
    "We help each other",
    "I often work late",
    "My pay covers my needs",
    "We share what we know",
    "I am underpaid",
)
N_RESPONDENTS = 400
N_SEEDS = 90
N_TESTED = 24
# The first that the widget asks for.
BOTTLES_LOOKED_UP = "W123", "W157", "W16", "W13", "W168", "W67", "W80", "W98", "W60"
N_CUSTOMERS, N_NEW_CUSTOMERS = 600, 40
# A field's median in each of four kinds of customer.
CUSTOMER_FIELDS = {
    "orders a year": (4, 30, 12, 3),
    "site visits": (15, 90, 70, 10),
    "emails opened": (6, 30, 40, 4),
    "basket value": (35, 60, 25, 220),
    "items per basket": (2, 4, 2, 9),
    "delivery cost": (4, 5, 4, 14),
    "coupons used": (2, 3, 20, 1.5),
    "discount %": (5, 6, 28, 4),
    "days since order": (150, 10, 30, 90),
    "distance km": (20, 20, 20, 20),
    "months known": (30, 30, 30, 30),
}
KEPT_OF_CUSTOMERS = "emails opened", "items per basket", "orders a year", "coupons used"
N_SAMPLES, N_MARKERS, N_BACKGROUND = 180, 6, 30


def tables() -> dict[str, str]:
    """The text of each file, by its name."""
    # Unlike a Generator, RandomState gives the same numbers in every release of NumPy.
    return _wines(np.random.RandomState(0)) | {
        "generated-staff-survey.tab": _survey(np.random.RandomState(0)),
        "generated-staff-survey-next-year.tab": _survey(np.random.RandomState(1), is_short=True),
        "generated-two-labs.tab": _two_labs(np.random.RandomState(0)),
        "generated-few-tested.tab": _few_tested(np.random.RandomState(0)),
        **_customers(np.random.RandomState(0)),
        # Of the draws that were tried, this one shows the graph's progress best.
        "generated-seeds.tab": _seeds(np.random.RandomState(7)),
        "generated-crescents.tab": _crescents(np.random.RandomState(2)),
    }


def _survey(random: np.random.RandomState, is_short: bool = False) -> str:
    mood = random.standard_normal(N_RESPONDENTS)
    answers = {}
    for statements in TOPICS:
        opinion = 0.4 * mood + np.sqrt(1 - 0.4**2) * random.standard_normal(N_RESPONDENTS)
        for statement, loading in statements.items():
            own = np.sqrt(1 - loading**2) * random.standard_normal(N_RESPONDENTS)
            answers[statement] = 1 + np.digitize(loading * opinion + own, [-1.3, -0.5, 0.3, 1.2])
    table = pd.DataFrame(answers).iloc[:, random.permutation(len(answers))]
    table = table[list(SHORT_FORM)][:N_NEXT_MONTH] if is_short else table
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


def _few_tested(random: np.random.RandomState) -> str:
    """Most columns follow the soil or the season. Six follow an infection, rarely known.

    The tested plants are two of each kind, so that neither soil nor season goes with the result.
    """
    soil, season, infected = np.unravel_index(np.arange(N_SAMPLES) % 12, (3, 2, 2))
    causes = {
        "soil": (soil, 14, 2.5),
        "season": (season, 10, 3.5),
        "leaf": (infected, 6, 2.5),
    }
    measured = {
        f"{name} {i + 1}": 20
        + effect * (cause == i % (cause.max() + 1))
        + random.standard_normal(N_SAMPLES)
        for name, (cause, count, effect) in causes.items()
        for i in range(count)
    }
    truth = pd.Series(np.take(["healthy", "infected"], infected), name="truth")
    tested = truth.where(truth.index < N_TESTED, "").rename("lab test")
    return _as_tab(pd.DataFrame(measured).round(1), truth, tested)


def _customers(random: np.random.RandomState) -> dict[str, str]:
    """Next month's have only the fields that the widget keeps."""
    n = N_CUSTOMERS + N_NEW_CUSTOMERS
    kind = random.choice(4, n, p=[0.4, 0.25, 0.2, 0.15])
    medians = np.array(list(CUSTOMER_FIELDS.values())).T[kind]
    values = np.ceil(medians * np.exp(0.22 * random.standard_normal(medians.shape)))
    table = pd.DataFrame(values.astype(int), columns=list(CUSTOMER_FIELDS)).add_prefix("C#")
    table["mS#customer"] = [f"K{1001 + i}" for i in range(n)]
    kept = [*(f"C#{name}" for name in KEPT_OF_CUSTOMERS), "mS#customer"]
    months = {"this": table[:N_CUSTOMERS], "next": table[kept][N_CUSTOMERS:]}
    return {
        f"generated-customers-{month}-month.tab": own.to_csv(
            sep="\t", index=False, lineterminator="\n"
        )
        for month, own in months.items()
    }


def _seeds(random: np.random.RandomState) -> str:
    """Three varieties that touch. Four measurements tell them apart, and three are noise."""
    variety = np.arange(N_SEEDS) % 3
    means = 3.5 * np.array(
        [[0, 0, 1, 1, 0, 0, 0], [1, 1, 1, 0.8, 0, 0, 0], [0.5, 0.7, 0, 0, 0, 0, 0]]
    )
    values = 2 + 0.2 * (means[variety] + random.standard_normal((N_SEEDS, 7)))
    names = ["length", "width", "thickness", "hardness", "noise 1", "noise 2", "noise 3"]
    measured = pd.DataFrame(values, columns=names).round(2)
    return _as_tab(measured, pd.Series(np.take(list("ABC"), variety), name="variety"))


def _crescents(random: np.random.RandomState) -> str:
    """They nearly touch, so that the first graph is in one piece."""
    upper, angle = np.arange(240) % 2 == 0, random.uniform(0, np.pi, 240)
    arcs = np.c_[np.cos(angle), np.sin(angle)]
    points = np.where(upper[:, None], arcs, [1, 0.5] - arcs) + random.normal(0, 0.08, (240, 2))
    crescent = pd.Series(np.where(upper, "upper", "lower"), name="crescent")
    return _as_tab(pd.DataFrame(points, columns=["x", "y"]), crescent)


def _wines(random: np.random.RandomState) -> dict[str, str]:
    wine = load_wine(as_frame=True)
    real = wine.data.rename(columns={"od280/od315_of_diluted_wines": "OD280/OD315"})
    real.columns = real.columns.str.replace("_", " ")
    cultivar = wine.target.map(dict(enumerate("ABC"))).rename("cultivar")
    hidden = _among_decoys(real, 200, random)
    later = np.isin(real.index, random.choice(real.index, N_NEXT_MONTH, replace=False))
    mixed = np.random.RandomState(0).permutation(len(real))
    bottles = pd.Series([f"W{i + 1}" for i in mixed.argsort()], name="mS#bottle")
    lab = pd.concat([bottles, cultivar.rename("D#grape")], axis=1)

    def looked_up(names: tuple[str, ...]) -> str:
        known = cultivar.where(bottles.isin(names), "").rename("mD#cultivar")
        table = pd.concat([bottles, known, real.add_prefix("C#")], axis=1).iloc[mixed]
        return table.to_csv(sep="\t", index=False, float_format="%.4g", lineterminator="\n")

    return {
        "wine-none-known.tab": looked_up(()),
        "wine-bottles.tab": pd.concat([real, lab.iloc[:, 0]], axis=1)
        .iloc[mixed]
        .to_csv(sep="\t", index=False, lineterminator="\n"),
        "wine-lab-results.tab": lab.iloc[mixed].to_csv(sep="\t", index=False, lineterminator="\n"),
        "wine-few-known.tab": looked_up(BOTTLES_LOOKED_UP),
        "wine-among-decoys.tab": _as_tab(hidden, cultivar),
        "wine-in-3000-columns.tab.gz": _as_tab(_among_decoys(real, 3000, random), cultivar),
        "wine-this-month.tab": _as_tab(real[~later], cultivar[~later]),
        "wine-next-month.tab": _as_tab(real[later].iloc[:, ::-1], cultivar[later]),
    }


def _among_decoys(real: pd.DataFrame, width: int, random: np.random.RandomState) -> pd.DataFrame:
    """A decoy has the values of a real column, so no histogram can give it away."""
    n_real, n_decoys = real.shape[1], width - real.shape[1]
    decoys = {
        f"decoy {i + 1}": random.permutation(real.iloc[:, i % n_real]) for i in range(n_decoys)
    }
    hidden = pd.concat([pd.DataFrame(decoys), real], axis=1)
    # The real columns are never first, so that keeping the first few finds nothing.
    places = random.choice(np.arange(20, n_decoys), n_real, replace=False) + 0.5
    return hidden.iloc[:, np.argsort(np.r_[np.arange(n_decoys), places])]


def _as_tab(features: pd.DataFrame, target: pd.Series, *metas: pd.Series) -> str:
    others = [target.rename(f"cD#{target.name}"), *(m.rename(f"mD#{m.name}") for m in metas)]
    table = pd.concat([features.add_prefix("C#"), *others], axis=1)
    return table.to_csv(sep="\t", index=False, float_format="%.4g", lineterminator="\n")


if __name__ == "__main__":
    for name, text in tables().items():
        content = gzip.compress(text.encode(), mtime=0) if name.endswith(".gz") else text.encode()
        (FOLDER / name).write_bytes(content)
