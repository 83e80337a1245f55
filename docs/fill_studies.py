"""Rewrite the tables of docs/studies.md from results/*/metrics.json and the published figures."""

import json
import re
from pathlib import Path

from nsl.report.published import published_figures

PAGE = Path(__file__).with_name("studies.md")
RESULTS = PAGE.parents[1] / "results"

_BLOCK = re.compile(r"(<!-- table of (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def filled(page: str, results: Path) -> str:
    """Return `page` with the current table of every study that has been built."""

    def block(match: re.Match[str]) -> str:
        opening, study, closing = match.groups()
        path = results / study / "metrics.json"
        return f"{opening}\n{_table(study, path)}\n\n{closing}" if path.exists() else match[0]

    return _BLOCK.sub(block, page)


def _table(study: str, metrics: Path) -> str:
    """List the figures that have a published counterpart or, where none has, all of them."""
    published = {
        place: figure.mean + (f" ± {figure.std}" if figure.std else "")
        for place, figure in published_figures(study).items()
    }
    rows = [["Setting", "Method", "Our error (%)", "Published"], ["---", "---", "---:", "---:"]]
    for setting, methods in json.loads(metrics.read_bytes()).items():
        for method, error in methods.items():
            if not published or (setting, method) in published:
                spread = "" if error["std"] is None else f" ± {error['std']:.2f}"
                ours = f"{error['mean']:.2f}{spread}"
                rows.append([setting, f"`{method}`", ours, published.get((setting, method), "")])
    return "\n".join(f"| {' | '.join(row if published else row[:-1])} |" for row in rows)


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text(encoding="utf-8"), RESULTS), encoding="utf-8")
