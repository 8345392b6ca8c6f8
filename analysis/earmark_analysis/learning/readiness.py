"""Whether a training can succeed, as far as that shows without reading any audio."""

from collections.abc import Sequence

from earmark_analysis.errors import InputError
from earmark_analysis.learning.checks import are_values, check_labels
from earmark_analysis.learning.examples import Example, Target
from earmark_analysis.learning.groups import check_groups, link_groups
from earmark_analysis.learning.methods.base import Method
from earmark_analysis.learning.methods.registry import METHODS
from earmark_analysis.learning.worth import checked_worth


def check_ready(examples: Sequence[Example], target: Target, method: Method) -> None:
    """Raise `InputError` for too few clips, groups or classes, or for a method that does not suit or cannot run."""
    labels = [example.label for example in examples]
    check_labels(labels)
    check_groups(labels, link_groups([(*each.groups, *filter(None, [each.sha256])) for each in examples]))
    values = are_values(labels)
    suited = [name for name, each in METHODS.items() if (each.regresses if values else each.classifies)]
    if not (method.regresses if values else method.classifies):
        has, predicts = ("values", "classes") if values else ("classes", "values")
        raise InputError(
            f"The method '{method.name}' predicts {predicts}, and “{target.name}” holds {has}. "
            f"Choose one of {', '.join(suited)}{', or cut the values into classes' * values}."
        )
    checked_worth(target.worth, [] if values else sorted(set(map(str, labels))))
    method.check()
