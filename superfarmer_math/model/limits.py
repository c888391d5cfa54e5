"""How large a game the solver takes. Each limit is checked before its memory is taken."""

from superfarmer_math.support.errors import check_limit

MAX_OF_A_KIND = 2_000
MAX_HERDS = 2_000_000_000
MAX_ROWS = 30_000_000
MAX_ROW_EXCHANGES = 30_000_000_000
MAX_COUNT_EXCHANGES = 30_000_000
MAX_CORE = 40_000_000  # A solve takes up to about 200 bytes for each.
MAX_ROLLED_FROM = 300_000_000


def refuse_past(limit: int, size: int, what: str, remedy: str = "Use a smaller stock.") -> None:
    """Raise `TooLarge` if `size`, a count of `what`, is past its limit."""
    check_limit(size, limit, f"These rules are too large to solve: they have {{}} {what}", remedy)


def refuse_exchanges(exchanges: int, rows: int, counts: int) -> None:
    """Refuse to try so many exchanges on so many rows, or to table them for so many counts."""
    remedy = "Use a smaller stock, fewer exchanges, or worths that lie closer together."
    what = "pairs of an exchange and"
    refuse_past(MAX_ROW_EXCHANGES, exchanges * rows, f"{what} a herd without rabbits", remedy)
    refuse_past(MAX_COUNT_EXCHANGES, exchanges * counts, f"{what} an animal's count", remedy)
