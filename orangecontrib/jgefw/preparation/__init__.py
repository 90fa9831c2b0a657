"""The one way from a raw array to the columns that are scored."""
