"""Bounds and errors as text. Rounded to nearest, they could claim more than was proved."""

import decimal
import re


def bound_text(bound: float, style: str, *, lower: bool = False) -> str:
    """As `format`, but rounded up, or down for a `lower` bound. Up to 15 digits can be shown."""
    if digits := re.search(r"(\.\d+)?[eEfFgG%]$", style):
        shown = digits[0] if digits[1] else f".6{digits[0]}"
        way = decimal.ROUND_FLOOR if lower else decimal.ROUND_CEILING
        with decimal.localcontext(rounding=way):
            text = format(decimal.Decimal.from_float(bound), shown)
        bound = float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
    return format(float(bound), style)


class ErrorBound(float):
    """A limit on an error: a float that is rounded up when formatted, also in a table."""

    def __format__(self, style: str) -> str:
        return bound_text(self, style)
