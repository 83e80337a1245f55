"""LHI-Animal-Faces, by Zhangzhang Si and Song-Chun Zhu: heads of 19 kinds of animal."""

from pathlib import Path

import numpy as np

from nsl.datasets.catalog import Arrays
from nsl.datasets.downloads import Tree
from nsl.datasets.images import read_images

_HEADS = Tree(
    patterns=("Image/*Head/*",),
    skip=("HumanHead/*",),
    sha256="0e759cbc71563b411eac21cb6783f33a42b2d030c662b753823ea99e209a490e",
    urls=(
        "https://vcla.stat.ucla.edu/people/zhangzhang-si/HiT/AnimalFace.zip",
        "https://github.com/belr20/dev-ia-simplon/archive/"
        "9a7a277e9378a5643359edc46c181cae719ab505.zip",
    ),
)
DOWNLOADS = (_HEADS,)


def read(raw: Path, width: int = 46, height: int = 59) -> Arrays:
    """Read the 2,315 distinct pictures.

    Returns
    -------
    dict
        ``X`` (grey, resized and equalised, one row per picture) and ``y`` (the kind of animal).
    """
    by_content = {(raw / name).read_bytes(): raw / name for name in _HEADS.files(raw)}
    pictures = list(by_content.values())
    return {
        "X": read_images(pictures, width, height),
        "y": np.array([path.parent.name.removesuffix("Head").lower() for path in pictures]),
    }
