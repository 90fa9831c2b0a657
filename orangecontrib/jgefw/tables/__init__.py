"""JGEFW on Orange tables, without Qt."""

import sys

from . import refitting
from .refitting import JGEFWScorer, SelectJGEFW

# Pickles of the first release name the module as it was then.
sys.modules[f"{__name__}.sockets"] = refitting

__all__ = ["JGEFWScorer", "SelectJGEFW"]
