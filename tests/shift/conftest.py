import numpy as np
import pytest


@pytest.fixture
def shifted():
    """Make standard normal rows, target rows moved by `shift`, and the true importance."""

    def make(n=300, m=250, d=3, shift=0.4, seed=0):
        rng = np.random.default_rng(seed)
        X, target = rng.normal(size=(n, d)), rng.normal(shift, 1, (m, d))
        return X, target, np.exp(shift * X.sum(axis=1) - d * shift**2 / 2)

    return make
