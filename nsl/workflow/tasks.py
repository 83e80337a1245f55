"""The trials of one setting within a batch, as a job's description gives them."""

from collections.abc import Callable, Iterator
from typing import Any

from pydantic import BaseModel

from nsl.experiments.runner import draw, possible_trials
from nsl.experiments.study import Setting
from nsl.experiments.trial import Answers, Shared, Trial, TrialKey


class Task(BaseModel):
    """Trials to draw, and the fits (`methods`) and shared work (`works`) on each, by digest."""

    setting: Setting
    seed: int
    study: str
    trials: list[int]
    data: str | None
    pools: dict[str, str]
    methods: dict[str, str]
    works: dict[str, tuple[str, int]]

    def draw(self, load: Callable[[str], Any]) -> Iterator[tuple[Trial, Answers]]:
        """Yield each trial; `load` reads the output of another job."""
        data = load(self.data) if self.data else None
        pools = {name: load(output) for name, output in self.pools.items()}
        for number in possible_trials(self.setting, self.trials, data):
            yield draw(self.setting, TrialKey(self.seed, self.study, number), data, pools)

    def shared_work(self) -> dict[str, Shared]:
        """Return the shared work by digest."""
        return {
            series: self.setting.methods[method].ahead(self.setting.split)[position]
            for series, (method, position) in self.works.items()
        }
