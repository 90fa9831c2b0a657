"""The sizes up to which a table is prepared in bounded memory."""

MAX_CELLS = 200_000_000
MAX_STORED = 50_000_000


class TooLarge(ValueError):
    """The table is past a selector's stated size limit."""


def check_stored(n_stored: int) -> None:
    if n_stored > MAX_STORED:
        raise TooLarge(
            f"The rows to fit have {n_stored:,} cells that are categorical or not zero, and the "
            f"limit is {MAX_STORED:,}. Remove columns or take a sample of the rows first."
        )
