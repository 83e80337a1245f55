"""Start a project that uses the installed package."""

import io
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from nsl.errors import InputError
from nsl.workflow.jobs import write_bytes
from nsl.workflow.project import TEMPLATE
from nsl.workflow.stamps import files_under

_COPIED = (
    ".dvc/.gitignore",
    ".dvc/config",
    ".dvcignore",
    ".gitignore",
    "Snakefile",
    "profiles",
    "workflow/plots",
)
#: What the stages depend on in a checkout, and what stands for it where nsl is installed.
_CHECKOUT_CODE = ("nsl", "requirements.lock", "workflow/rules")
_INSTALLATION = "work/installation.json"


def create_project(folder: Path, all_studies: bool = False) -> None:
    """Write a project's files into `folder`, and add them to git. Nothing there is overwritten.

    Parameters
    ----------
    folder : Path
    all_studies : bool
        Whether to include the studies that download their data, or only those of the demo.
    """
    if shutil.which("git") is None:
        raise InputError("DVC needs git, which is not on the PATH. Install git.")
    files = _project_files(all_studies)
    if taken := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Choose another folder.")
    try:
        for name, content in files.items():
            write_bytes(folder / name, content)
        for arguments in (["init", "--quiet"], ["add", "--", *files]):
            subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        for name in files:
            if (folder / name).exists():
                (folder / name).unlink()
        cause = error.strerror if isinstance(error, OSError) else error.stderr.decode().strip()
        raise InputError(f"Cannot make a project in {folder}: {cause}") from None


def _project_files(all_studies: bool) -> dict[str, bytes]:
    params = _edited("params.yaml", (lambda _: None) if all_studies else _keep_the_demo)
    studies = YAML(typ="safe").load(params)["studies"].values()
    examples = [study["inputs"] for study in studies if study.get("demo")]
    paths = [TEMPLATE / name for name in [*_COPIED, *examples]]
    files = [file for path in paths for file in (files_under(path) if path.is_dir() else [path])]
    return {file.relative_to(TEMPLATE).as_posix(): file.read_bytes() for file in files} | {
        "params.yaml": params,
        "dvc.yaml": _edited("dvc.yaml", _depend_on_the_installation),
    }


def _edited(name: str, edit: Callable[[Any], None]) -> bytes:
    yaml = YAML()
    yaml.width, yaml.preserve_quotes = 200, True
    yaml.indent(mapping=2, sequence=4, offset=2)
    document = yaml.load(TEMPLATE / name)
    edit(document)
    stream = io.BytesIO()
    yaml.dump(document, stream)
    return stream.getvalue()


def _keep_the_demo(params: Any) -> None:
    params["datasets"].clear()
    for name in [name for name, study in params["studies"].items() if not study.get("demo")]:
        del params["studies"][name]


def _depend_on_the_installation(pipeline: Any) -> None:
    stages = pipeline["stages"]
    for stage in (stages["study"]["do"], stages["page"]):
        stage["deps"] = [dep for dep in stage["deps"] if dep not in _CHECKOUT_CODE]
        stage["deps"].append(_INSTALLATION)
    installation = {
        "desc": "Notices an upgrade of nsl or of a library.",
        "cmd": "python -m nsl.workflow identify",
        "always_changed": True,
        "outs": [{_INSTALLATION: {"cache": False}}],
    }
    stages.insert(0, "installation", installation)
