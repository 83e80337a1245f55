"""A job is a JSON file that says all that it will do; its output is named by that file's digest.

So an output that exists is current by construction, and a job never reads params.yaml.
"""

import json
import pickle
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from nsl._files import atomic_path
from nsl.workflow.stamps import Stamp, digest, files_under

WORK = Path("work")

#: The module that does each rule's work.
STEPS = {
    rule: f"nsl.workflow.steps.{step}"
    for rule, step in [
        ("acquire", "acquire"),
        ("preprocess", "preprocess"),
        ("compile", "compile"),
        ("universum", "shared"),
        ("densities", "shared"),
        ("fit", "fit"),
        ("evaluate", "evaluate"),
        ("export", "export"),
        ("publish", "publish"),
        ("report", "report"),
    ]
}


@dataclass(frozen=True, kw_only=True)
class Job:
    """One run of one rule.

    Attributes
    ----------
    rule : str
    label : str
        The readable start of its files' names.
    stamp : Stamp
        What must not change until it ends.
    arguments : dict
        For the step's ``run``.
    inputs : list of str
        The outputs of other jobs that must exist first.
    provides : dict
        For a batch of trials: their numbers, by the digest of what is computed on each.
    resources : dict
        Memory and run time, where the study sets them.
    """

    rule: str
    label: str
    stamp: Stamp
    arguments: dict[str, Any]
    inputs: list[str] = field(default_factory=list)
    provides: dict[str, list[int]] = field(default_factory=dict)
    resources: dict[str, int] = field(default_factory=dict)

    @property
    def output(self) -> str:
        """The path of the job's result."""
        return (WORK / self.rule / f"{self.label}.{digest(vars(self))}.pkl").as_posix()

    def submit(self) -> str:
        """Store the job where its rule will look for it, and return its output."""
        output = self.output
        if not _description(output).exists():
            write_json(_description(output), asdict(self))
        return output

    @classmethod
    def making(cls, output: str) -> Self:
        """Return the submitted job that makes `output`."""
        return cls(**json.loads(_description(output).read_bytes()))


def command(*arguments: str) -> list[str]:
    """Return a command of ``nsl.workflow``. With -m, a checkout comes before an installed nsl."""
    return [sys.executable, "-m", "nsl.workflow", *arguments]


def finished_jobs(rule: str, label: str) -> Iterator[tuple[str, Job]]:
    """Yield the outputs that exist, each with its job."""
    for path in sorted((WORK / rule).glob(f"{label}.*.pkl")):
        if _description(str(path)).exists():
            yield path.as_posix(), Job.making(str(path))


def store(output: str, result: Any) -> None:
    """Write a job's result. These pickles never leave the folder ``work``."""
    with atomic_path(Path(output)) as scratch, scratch.open("wb") as stream:
        pickle.dump(result, stream, protocol=5)


def load(output: str) -> Any:
    """Read another job's result."""
    with Path(output).open("rb") as stream:
        return pickle.load(stream)


def files_written(write: Callable[[Path], Any]) -> dict[str, bytes]:
    """Call `write` on an empty folder, and return the files that it leaves there, by name."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write(folder)
        return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files_under(folder)}


def write_bytes(path: Path, content: bytes) -> None:
    """Write a file atomically."""
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def write_json(path: Path, content: Any) -> None:
    """Write JSON atomically."""
    write_bytes(path, json_bytes(content))


def json_bytes(content: Any) -> bytes:
    """Return the contents of a JSON file."""
    return (json.dumps(content, indent=1) + "\n").encode()


def _description(output: str) -> Path:
    return Path(output).with_suffix(".json")
