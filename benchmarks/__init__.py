"""Commands that produce the figures in doc/."""
