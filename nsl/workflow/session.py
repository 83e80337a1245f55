"""One run of Snakemake, as the Snakefile sees it."""

import os
import subprocess
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from nsl.workflow.jobs import WORK, Job, command
from nsl.workflow.plan import check_unchanged, current_plan
from nsl.workflow.results import RESULTS, page_is_current
from nsl.workflow.schedule import Schedule

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "LOKY_MAX_CPU_COUNT",
)
_LINES_SHOWN = 20


class Session:
    """Reads params.yaml once, and offers the targets that follow from it."""

    def __init__(self) -> None:
        self._plan = current_plan()
        self._schedule = Schedule(self._plan)
        self._requested: dict[str, str] = {}
        self._lock = FileLock(WORK / "run.lock")

    @property
    def studies(self) -> list[str]:
        """The names of the studies."""
        return list(self._plan["studies"])

    def request(self, target: str) -> list[str]:
        """Submit the jobs that a target needs, and return the files to ask of Snakemake."""
        planned = self._plan["studies"]
        groups = {
            "all": self.studies,
            "demo": [name for name in planned if planned[name]["demo"]],
            "page": [],
        }
        studies = groups.get(target, [target])
        self._requested |= {name: planned[name]["digest"] for name in studies}
        return self._schedule.target(target, studies)

    def start(self) -> None:
        """Wait for any other run, then sweep up after a killed one. The lock dies with us."""
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            print("Waiting for another run in this folder to end.", file=sys.stderr)
            self._lock.acquire()
        for folder in (WORK, RESULTS):
            for partial in folder.rglob(".partial-*"):
                partial.unlink(missing_ok=True)

    def confirm(self) -> None:
        """Fail if the inputs have just changed, or DVC would record them with these results."""
        check_unchanged(current_plan(), self._requested)

    def salvage(self) -> None:
        """After a failure, still report the studies that finished."""
        if not page_is_current(self._plan):
            (output,) = self._schedule.target("page", [])
            launch(output, str(Path(output).with_suffix(".log")), threads=1)


def pending_inputs(output: str) -> list[str]:
    """Return what a job waits for. A finished one waits for nothing, whatever the files' times."""
    return [] if Path(output).exists() else Job.making(output).inputs


def launch(output: str, log: str, threads: int) -> str | None:
    """Run a job in a process of its own. If it fails, return the end of its log."""
    environment = os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads))
    with Path(log).open("wb") as stream:
        status = subprocess.call(
            command("run_job", output), stdout=stream, stderr=stream, env=environment
        )
    if status == 0:
        return None
    lines = Path(log).read_text(errors="replace").splitlines()[-_LINES_SHOWN:]
    return "\n".join([*lines, f"The job ended with status {status}. Its log is {log}"])
