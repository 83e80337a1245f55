"""Tidying text, and quoting it in messages."""

import re
import unicodedata
from collections.abc import Sequence

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_WHOLE = re.compile(r"(?:(-)|\+)?0*([0-9]+)(?:\.0*|,00?)?")

#: What statistics programs and spreadsheets write for a missing value, in lower case.
MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "?"})
#: What people type for one, though each could also be a category.
PLACEHOLDERS = frozenset({"-", "--", "\N{EN DASH}", "\N{EM DASH}", "."})


def tidy(text: str) -> str:
    """Remove the differences that nobody can see: stray spaces, and how accents are encoded."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
        text = text.replace("\N{MINUS SIGN}", "-")
    return " ".join(text.split())


def fold(text: str) -> str:
    """Return the one form that all spellings of a category share, as for Yes and YES, 1 and 1.0."""
    text = tidy(text)
    whole = _WHOLE.fullmatch(text)
    return (whole[1] or "") + whole[2] if whole else text.casefold()


def quoted(text: object) -> str:
    """Quote a cell for a message, briefly and without control characters."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Sequence[str], most: int = 8) -> str:
    """Join the first few items, and count the rest."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
