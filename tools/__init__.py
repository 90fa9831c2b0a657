"""Commands that make the files which are committed but not written by hand."""
