"""StarPlus from the publisher's own files, which have no published checksums to fetch them by."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from nsl.datasets.catalog import Arrays
from nsl.datasets.starplus import read_subjects


def read(raw: Path, files: Annotated[list[Path], Field(min_length=1)]) -> Arrays:
    """Read `files`, one per subject, as `read_subjects` describes; `raw` is not used."""
    return read_subjects(files)
