"""The commands that the rules, dvc.yaml and the Makefile run."""

import argparse
import importlib
import inspect
import json
import resource
import sys
import time
from contextlib import redirect_stdout

from nsl.errors import InputError
from nsl.workflow.jobs import STEPS, WORK, Job, store, write_json
from nsl.workflow.plan import current_plan, installation
from nsl.workflow.results import PAGE, RESULTS, published_studies
from nsl.workflow.stamps import changes, locate


def run_job(output: str) -> None:
    """Run the job that makes `output`, and store its result only if its stamp held throughout."""
    started = time.perf_counter()
    job = Job.making(output)
    paths = [path for path in map(locate, job.stamp["files"]) if path.exists()]
    # An edit that is undone before the job ends leaves no other trace than the time.
    times = {path: path.stat().st_mtime_ns for path in paths}
    _refuse(changes(job.stamp))
    result = importlib.import_module(STEPS[job.rule]).run(**job.arguments)
    _refuse(changes(job.stamp))
    _refuse([str(path) for path in paths if path.stat().st_mtime_ns != times[path]])
    store(output, result)
    # The count starts from the size of the process that launched this one.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Took {time.perf_counter() - started:.1f} s and at most {megabytes:.0f} MB.")


def _refuse(changed: list[str]) -> None:
    if changed:
        raise InputError(f"{', '.join(changed)} changed during this run. Run again.")


def plan() -> None:
    """Read params.yaml from standard input, and print its plan as JSON."""
    from nsl.workflow.planner import make_plan

    with redirect_stdout(sys.stderr):  # Users' modules may print when they are imported.
        planned = make_plan(sys.stdin.buffer.read())
    json.dump(planned, sys.stdout)


def acquire(kind: str) -> None:
    """Fetch and verify one data set."""
    importlib.import_module(STEPS["acquire"]).run(kind)


def show() -> None:
    """Print the tables of the demo's studies, and the path of the report."""
    from nsl.report.study import read_study
    from nsl.report.text import terminal_table

    planned = current_plan()
    for study in published_studies(planned):
        if planned["studies"][study]["demo"]:
            print(terminal_table(read_study(RESULTS / study)), end="\n\n")
    print(f"Report: {PAGE.resolve()}")


def identify() -> None:
    """Write a file that changes whenever nsl or a library does, for DVC to depend on."""
    write_json(WORK / "installation.json", installation())


def main() -> None:
    """Run the command that the arguments name."""
    parser = argparse.ArgumentParser(prog="python -m nsl.workflow", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for function in (plan, run_job, acquire, show, identify):
        command = commands.add_parser(function.__name__, help=function.__doc__)
        command.set_defaults(function=function)
        for operand in inspect.signature(function).parameters:
            command.add_argument(operand)
    arguments = vars(parser.parse_args())
    try:
        arguments.pop("function")(**arguments)
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error}. Put that right, and run again.")


if __name__ == "__main__":
    main()
