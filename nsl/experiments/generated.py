"""A generated Universum, as work that the pipeline does ahead of the fits."""

from typing import Any, Literal

from nsl._typing import Table
from nsl.experiments.trial import Shared, Trial
from nsl.svm.generators import EmpiricalDistribution, PixelMixing, RandomAveraging

GeneratorName = Literal["averaging", "pixel_mixing", "empirical"]
_GENERATORS = {
    "averaging": RandomAveraging,
    "pixel_mixing": PixelMixing,
    "empirical": EmpiricalDistribution,
}


class Generated(Shared):
    """A Universum drawn from the rows that the trial's final model is fitted on."""

    rule = "universum"

    generator: GeneratorName
    size: int

    def unfitted(self, trial: Trial) -> Any:
        """Return the generator, seeded for this trial."""
        seed = trial.key.seed("universum")
        return _GENERATORS[self.generator](n_samples=self.size, random_state=seed)

    def compute(self, trial: Trial) -> Table:
        return self.unfitted(trial).generate(*trial.training_rows())
