"""Centred matrices, the simplex, neighbours and principal components."""
