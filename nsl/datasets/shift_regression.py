"""Extrapolating a sinc function: the toy regression of Sugiyama, Krauledat and Müller (2007)."""

import numpy as np

from nsl.datasets.catalog import Arrays
from nsl.datasets.mixture import Mixture


def inputs(target: bool) -> Mixture:
    """Return the distribution of x: N(1, 0.5^2) for training, N(2, 0.25^2) in the target."""
    return Mixture([[2.0]], [0.25**2]) if target else Mixture([[1.0]], [0.5**2])


def draw(n: int, rng: np.random.Generator, target: bool = False, noise: float = 0.25) -> Arrays:
    """Draw ``X`` of shape (n, 1) and ``y = sin(pi x) / (pi x) + N(0, noise^2)``."""
    X, _ = inputs(target).sample(n, rng)
    return {"X": X, "y": np.sinc(X[:, 0]) + rng.normal(0, noise, n)}
