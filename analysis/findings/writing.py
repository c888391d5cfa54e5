"""Markdown for the page, and the check that its words agree with its numbers."""

import textwrap
from collections.abc import Iterable, Sequence


class FalseClaim(Exception):
    """The numbers do not bear out something that the page would say."""


def claim(is_true: object, words: str) -> None:
    if not is_true:
        raise FalseClaim(f"The page would say that {words}, but the numbers do not show it.")


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, words: int = 1) -> str:
    """The first so many columns hold words, and the rest numbers."""
    rule = ["---" if column < words else "---:" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, rule, *rows])


def markdown(blocks: Iterable[str]) -> str:
    """Tables and pictures stay as they are, and paragraphs are filled."""
    return "\n\n".join(
        block if block.startswith(("|", "!")) else _filled(block) for block in blocks
    )


def _filled(paragraph: str) -> str:
    words = " ".join(paragraph.split())
    return textwrap.fill(words, 100, break_long_words=False, break_on_hyphens=False)
