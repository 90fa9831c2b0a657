"""JGEFW on Orange tables, without Qt."""

from .sockets import JGEFWScorer, SelectJGEFW

__all__ = ["JGEFWScorer", "SelectJGEFW"]
