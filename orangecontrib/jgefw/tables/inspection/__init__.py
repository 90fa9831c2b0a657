"""What looks at a table's columns for IDs, scales and signs of a misread file."""
