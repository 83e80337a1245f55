"""Two noisy, interlocking arcs in the plane: the "hyperbolas" of Cherkassky's lectures."""

import numpy as np

from nsl.datasets.catalog import Arrays


def draw(n: int, rng: np.random.Generator, noise: float = 0.025) -> Arrays:
    """Draw `n` rows in random order, half from each class.

    Class +1 is (t, (3 (t - 0.4))^2 + 0.225) for t in [0.2, 0.6], and class -1 is
    (t, 1 - (3 (t - 0.6))^2 - 0.225) for t in [0.4, 0.8]. Both coordinates get Gaussian noise with
    the standard deviation `noise`.

    Returns
    -------
    dict
        ``X`` of shape (n, 2), and ``y``.
    """
    y = rng.permutation(np.resize([1, -1], n))
    from_vertex = rng.uniform(-0.2, 0.2, n)
    upward_arc = np.column_stack([0.4 + from_vertex, (3 * from_vertex) ** 2 + 0.225])
    # Each class is the other's reflection in the point (0.5, 0.5).
    X = np.where(y[:, None] > 0, upward_arc, 1 - upward_arc)
    return {"X": X + rng.normal(0, noise, (n, 2)), "y": y}
