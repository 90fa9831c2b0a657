"""scikit-learn selectors: JGEFW, the methods that it is compared with, and two controls."""

from ..solver.progress import Progress, Stopped
from .base import TooLarge
from .dsrmr import DSRMR
from .jelsr import JELSR
from .jgefw import JGEFW
from .kmeans_anova import KMeansANOVA
from .laplacian_score import LaplacianScore
from .mcfs import MCFS
from .ndfs import NDFS
from .random_features import RandomFeatures
from .rufs import RUFS
from .udfs import UDFS

__all__ = [
    "DSRMR",
    "JELSR",
    "JGEFW",
    "MCFS",
    "NDFS",
    "RUFS",
    "UDFS",
    "KMeansANOVA",
    "LaplacianScore",
    "Progress",
    "RandomFeatures",
    "Stopped",
    "TooLarge",
]
