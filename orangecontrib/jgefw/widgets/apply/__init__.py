"""The parts of the Apply JGEFW widget."""
