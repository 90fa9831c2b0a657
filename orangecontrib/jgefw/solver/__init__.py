"""JGEFW's objective and updates, on arrays."""
