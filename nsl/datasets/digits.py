"""The 1,797 digits of 8 x 8 pixels that come with scikit-learn, by Alpaydin and Kaynak."""

from pathlib import Path

import numpy as np

from nsl.datasets.catalog import Arrays


def read(raw: Path) -> Arrays:
    """Read the digits from scikit-learn's own files; `raw` is not used.

    Returns
    -------
    dict
        ``X`` (rows of 64 bytes, 0 for background), ``y`` (the digit), ``image_shape``, and
        ``full_scale``, the value of full ink.
    """
    from sklearn.datasets import load_digits

    X, y = load_digits(return_X_y=True)
    return {
        "X": X.astype(np.uint8),
        "y": y,
        "image_shape": np.array([8, 8]),
        "full_scale": np.array(16.0),
    }
