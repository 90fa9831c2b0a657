"""The parts of the JGEFW widget."""
