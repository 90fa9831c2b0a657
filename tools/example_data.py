"""Write the data of the example workflows, from scikit-learn's copy of the UCI wine data."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine

FOLDER = Path(__file__).parents[1] / "orangecontrib" / "jgefw" / "tutorials"
N_DECOYS = 187
N_NEXT_MONTH = 24


def tables() -> dict[str, str]:
    """The text of each file, by its name."""
    # Unlike a Generator, RandomState gives the same numbers in every release of NumPy.
    random = np.random.RandomState(0)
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


def _as_tab(features: pd.DataFrame, target: pd.Series) -> str:
    table = pd.concat([features.add_prefix("C#"), target.rename(f"cD#{target.name}")], axis=1)
    return table.to_csv(sep="\t", index=False, float_format="%.4g", lineterminator="\n")


if __name__ == "__main__":
    for name, text in tables().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
