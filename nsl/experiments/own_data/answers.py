"""What the measures of a user's table need to know."""

from dataclasses import dataclass

from nsl.experiments.trial import Answers


@dataclass(frozen=True, kw_only=True)
class TableAnswers(Answers):
    """Answers that also know the number of classes, 0 in a regression, and the positive one."""

    n_classes: int
    positive: int | None
