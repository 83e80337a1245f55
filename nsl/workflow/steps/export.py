"""Make the further files that a study asks for, such as its refitted model."""

from pathlib import Path
from typing import Any

from nsl.experiments.study import Study
from nsl.report.study import read_study
from nsl.workflow.jobs import files_written, load, write_bytes


def run(study: dict[str, Any], results: str, data: str | None) -> dict[str, bytes]:
    """Return the files by name; `results` and `data` are the outputs of earlier jobs."""
    options = Study.model_validate(study)

    def write(folder: Path) -> None:
        for name, content in load(results).items():
            write_bytes(folder / name, content)
        for export in options.exports:
            export.write(
                options, load(data) if data else None, read_study(folder), folder / "exports"
            )

    return {
        name: file for name, file in files_written(write).items() if name.startswith("exports/")
    }
