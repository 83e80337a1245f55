"""How large a table may be."""

from nsl.errors import InputError

#: For a workbook, this holds for its unpacked contents too.
MOST_BYTES = 500_000_000
MOST_CELLS = 50_000_000
MOST_SPARSE_FEATURES = 5_000_000


def check_bytes(name: str, size: int) -> None:
    """Refuse a file that is too large."""
    if size > MOST_BYTES:
        raise InputError(
            f"{name} holds {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:,.0f} MB. "
            "Keep a sample of its rows, or fewer columns."
        )


def check_cells(name: str, rows: int, columns: int) -> None:
    """Refuse a table that has too many cells."""
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"{name} spans {rows:,} rows and {columns:,} columns, which need "
            f"{8 * rows * columns / 1e9:,.1f} GB as numbers alone; the limit is {MOST_CELLS:,} "
            "cells. Keep fewer rows or columns, or use the svmlight format if most cells are zero."
        )
