"""Write one page over all the studies whose results are current."""

from filelock import FileLock

from nsl.report.page import write_page
from nsl.workflow.jobs import WORK, files_written, write_bytes
from nsl.workflow.plan import current_plan
from nsl.workflow.results import PAGE, RESULTS, page_mark, published_studies


def run() -> None:
    """Write ``results/report.html``."""
    # Each target of a run has its own job of this rule; the last must see all that is published.
    with FileLock(WORK / "report.lock"):
        plan = current_plan()
        studies = published_studies(plan)
        mark = page_mark(plan, studies)
        folders = [RESULTS / study for study in studies]
        files = files_written(lambda folder: write_page(folders, folder / PAGE.name))
        write_bytes(PAGE, files[PAGE.name] + mark)
