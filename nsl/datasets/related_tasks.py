"""Three linear classification tasks with most weights in common, after Liang and Cherkassky."""

import numpy as np

from nsl.datasets.catalog import Arrays

_N_FEATURES = 20
# The features that count in each task, numbered from 1.
_RELEVANT = ([*range(1, 11)], [*range(1, 9), 10, 12], [*range(1, 10), 15])


def draw(n: int, rng: np.random.Generator) -> Arrays:
    """Draw `n` rows for each task r: x uniform on (-1, 1)^20, and y = sign(beta_r . x + 0.5).

    Returns
    -------
    dict
        ``X`` of shape (3 n, 20), ``y`` and ``tasks`` (1, 2 or 3).
    """
    betas = np.array([np.isin(np.arange(1, _N_FEATURES + 1), relevant) for relevant in _RELEVANT])
    tasks = np.repeat(np.arange(len(betas)), n)
    X = rng.uniform(-1, 1, (len(tasks), _N_FEATURES))
    y = np.where((X * betas[tasks]).sum(axis=1) + 0.5 > 0, 1, -1)
    return {"X": X, "y": y, "tasks": tasks + 1}
