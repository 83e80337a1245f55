"""Find a data source by name.

A source is a module of this package. One that is read from files has ``read(raw, **options)``,
and lists what it needs in ``DOWNLOADS``; a synthetic one has ``draw(n, rng, **options)``. Both
return named arrays.
"""

import importlib
import pkgutil
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from nsl._typing import Array
from nsl.datasets.downloads import Download
from nsl.errors import InputError

Arrays: TypeAlias = dict[str, Array]


def names() -> list[str]:
    """List the sources."""
    return [name for name in _modules() if _is_source(name)]


def source(name: str) -> ModuleType:
    """Return the module of the source called `name`."""
    if name not in _modules() or not _is_source(name):
        raise InputError(f"There is no data set {name!r}. Choose from: {', '.join(names())}.")
    return _module(name)


def downloads(name: str) -> tuple[Download, ...]:
    """Return what the source called `name` downloads, which may be nothing."""
    return getattr(source(name), "DOWNLOADS", ())


def load(name: str, folder: str | Path | None = None, **options: Any) -> Arrays:
    """Acquire and read a data set.

    Parameters
    ----------
    name : str
        The source, such as ``"mnist"``.
    folder : path, default ``data/<name>``
        Where its files are kept.
    **options
        Passed to the source's ``read``.

    Returns
    -------
    dict of str to ndarray
        The arrays that the source's ``read`` describes.
    """
    from nsl.datasets.acquisition import acquire

    module = source(name)
    if not hasattr(module, "read"):
        raise InputError(f"{name} is synthetic: call {module.__name__}.draw(n, rng).")
    raw = Path("data", name) if folder is None else Path(folder)
    acquire(name, downloads(name), raw)
    return module.read(raw, **options)


def _modules() -> list[str]:
    found = pkgutil.iter_modules([str(Path(__file__).parent)])
    return [module.name for module in found if not module.ispkg]


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{name}")


def _is_source(name: str) -> bool:
    return any(hasattr(_module(name), entry) for entry in ("read", "draw"))
