"""Progress bars for work that turns out to be long."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], unit: str) -> Iterable[Item]:
    """Iterate, with a bar that appears only on a terminal, and only after some seconds."""
    return tqdm(items, unit=f" {unit}", disable=None, delay=3, leave=False)
