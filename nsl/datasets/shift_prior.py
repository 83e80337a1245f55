"""Two Gaussian classes in the plane, in any proportion."""

import numpy as np

from nsl.datasets.catalog import Arrays
from nsl.datasets.mixture import Mixture


def inputs(prior: float = 0.5, distance: float = 2.0) -> Mixture:
    """Return the distribution of x: class -1, then class +1, whose share is `prior`."""
    return Mixture([[-distance / 2, 0.0], [distance / 2, 0.0]], [1.0, 1.0], [1 - prior, prior])


def draw(n: int, rng: np.random.Generator, prior: float = 0.5, distance: float = 2.0) -> Arrays:
    """Draw ``X`` of shape (n, 2) and ``y``, from unit Gaussians with means `distance` apart."""
    X, components = inputs(prior, distance).sample(n, rng)
    return {"X": X, "y": 2 * components - 1}
