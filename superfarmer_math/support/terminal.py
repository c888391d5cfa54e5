"""Users' text on its way to a terminal, where it must stay text."""

import re

_ACTING = re.compile(
    "[\x00-\x1f\x7f-\x9f"  # Control characters, which begin every escape code.
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # These reorder what follows them.
    "\u2028\u2029\ud800-\udfff]"  # Other ends of a line, and what no encoding can write.
)


def printable(text: str, *, lines: bool = False) -> str:
    r"""`text` with all that a terminal would act on spelt out, as `\x1b`. `lines` keeps `\n`."""
    if lines:
        return "\n".join(map(printable, text.split("\n")))
    return _ACTING.sub(lambda found: ascii(found[0])[1:-1], text)
