"""A source for a user's file."""

from pathlib import Path

import numpy as np


def read(raw: Path, path: Path):
    rows = np.loadtxt(path, delimiter=",")
    return {"X": rows[:, :1], "y": rows[:, 1]}
