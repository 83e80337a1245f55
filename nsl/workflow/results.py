"""The folder ``results``: what is published there, and whether it is current.

A study counts as published only while its manifest has the planned digest and every file is as the
manifest says. So it does not matter how the files got there: a run, git, or ``dvc pull``.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from nsl.workflow.jobs import write_bytes, write_json
from nsl.workflow.plan import Plan
from nsl.workflow.stamps import checksum, digest

RESULTS = Path("results")
PAGE = RESULTS / "report.html"

_MANIFESTS = RESULTS / ".manifests"
#: Folders of a study that hold nothing but what the pipeline puts there.
_OWNED_FOLDERS = ("figures", "exports")


def publish(study: str, study_digest: str, files: Mapping[str, bytes]) -> None:
    """Put a study's files in place, and last the manifest that vouches for them."""
    folder = RESULTS / study
    for name, content in files.items():
        write_bytes(folder / name, content)
    for path in [path for owned in _OWNED_FOLDERS for path in (folder / owned).rglob("*")]:
        if path.is_file() and path.relative_to(folder).as_posix() not in files:
            path.unlink()
    checksums = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    write_json(_manifest(study), {"format": 1, "digest": study_digest, "files": checksums})


def is_published(study: str, study_digest: str) -> bool:
    """Tell whether the study's files are whole, and made from the inputs that the digest covers."""
    try:
        manifest = json.loads(_manifest(study).read_bytes())
    except (OSError, ValueError):
        return False
    return manifest["digest"] == study_digest and all(
        checksum(RESULTS / study / name) == expected for name, expected in manifest["files"].items()
    )


def published_studies(plan: Plan) -> list[str]:
    """List the studies whose results are current."""
    return [name for name, study in plan["studies"].items() if is_published(name, study["digest"])]


def page_mark(plan: Plan, studies: list[str]) -> bytes:
    """Return the comment that ends a page made from `studies`, as they are now."""
    sources = digest([plan["report"], [checksum(_manifest(study)) for study in studies]])
    return f"<!-- made from {sources} -->\n".encode()


def page_is_current(plan: Plan) -> bool:
    """Tell whether the report shows exactly the studies whose results are current."""
    return PAGE.exists() and PAGE.read_bytes().endswith(page_mark(plan, published_studies(plan)))


def _manifest(study: str) -> Path:
    return _MANIFESTS / f"{study}.json"
