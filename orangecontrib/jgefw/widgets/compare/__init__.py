"""The parts of the Compare Selectors widget."""
