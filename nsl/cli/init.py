"""Start a project that Snakemake builds and DVC versions.

DIR gets a Snakefile, dvc.yaml, params.yaml with the demo's studies, and a git repository.
Nothing that is there already is overwritten.
"""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("folder", metavar="DIR", type=Path, help="the project's folder")
    parser.add_argument(
        "--all-studies",
        action="store_true",
        help="include the published studies that download their data",
    )


def run(arguments: argparse.Namespace) -> None:
    """Make the project, and say how to go on."""
    from nsl.workflow.new_project import create_project

    create_project(arguments.folder, arguments.all_studies)
    print(
        "The project is ready. Next:\n"
        f"  cd {shlex.quote(str(arguments.folder))}\n"
        '  git commit -m "Start the project"\n'
        "  dvc repro        # or: snakemake --cores 2 demo"
    )
