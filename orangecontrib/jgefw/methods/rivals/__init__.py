"""The selectors that JGEFW is compared with."""
