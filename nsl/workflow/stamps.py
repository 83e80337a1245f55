"""Stamps: the contents of the files, and the versions of the libraries, that a step rests on."""

import hashlib
import json
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any, TypedDict

#: The folder that holds the package, be it a checkout or site-packages.
PACKAGE_PARENT = Path(__file__).parents[2]


class Stamp(TypedDict):
    """Checksums by file name, and versions by distribution. It is the same on every machine."""

    files: dict[str, str]
    libraries: dict[str, str]


NO_STAMP = Stamp(files={}, libraries={})


def digest(value: Any) -> str:
    """Identify a value made of JSON's types."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:20]


def locate(name: str) -> Path:
    """Return the file that a stamp calls `name`."""
    return PACKAGE_PARENT / name if name.startswith("nsl/") else Path(name)


def checksum(path: Path) -> str:
    """Return the SHA-256 of a file, or one over the files in a folder, or "missing"."""
    if path.is_dir():
        return digest({p.relative_to(path).as_posix(): checksum(p) for p in files_under(path)})
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return "missing"


def files_under(folder: Path) -> list[Path]:
    """List the files in `folder`, without those that Python and editors leave there."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and path.name[0] not in ".#"
    )


def join(stamps: Iterable[Stamp]) -> Stamp:
    """Return the stamp of everything in `stamps`."""
    stamps = list(stamps)
    return Stamp(
        files=dict(sorted(item for stamp in stamps for item in stamp["files"].items())),
        libraries=dict(sorted(item for stamp in stamps for item in stamp["libraries"].items())),
    )


def changes(stamp: Stamp) -> list[str]:
    """Name the files and libraries that are no longer as stamped."""
    files = [name for name, old in stamp["files"].items() if checksum(locate(name)) != old]
    return files + [
        name for name, old in stamp["libraries"].items() if metadata.version(name) != old
    ]
