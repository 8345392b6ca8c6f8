"""A study's settings in a few words each."""

from earmark_analysis.audio.recipe import Recipe
from earmark_studies.design.part import ListeningSettings
from earmark_studies.models import Part, Study
from earmark_studies.wording import plural, some


def describe_part(part: Part) -> list[str]:
    settings = part.design
    words = [f"asks {some(settings.question_names(), 5)}"]
    if isinstance(settings, ListeningSettings):
        said = {
            f"{settings.trials} clips per listener": settings.trials,
            f"balanced by {' and '.join(settings.balance_by)}": settings.balance_by,
            plural(settings.plays or 1, "play"): settings.plays,
            f"{settings.order} order".replace("williams", "Williams"): True,
            f"blocks of {settings.block_size}": settings.block_size,
            plural(settings.familiarisation, "familiarisation clip"): settings.familiarisation,
            "all clips heard first": settings.preview_all,
            plural(settings.practice, "practice trial"): settings.practice,
            plural(settings.repeats, "hidden repeat"): settings.repeats,
        }
        words += [phrase for phrase, applies in said.items() if applies]
    return words + [f"only where {rule.name} is {' or '.join(rule.values)}" for rule in settings.groups]


def describe_recipe(study: Study) -> list[str]:
    chosen = Recipe.model_validate(study.recipe).model_dump(exclude_defaults=True)
    return [
        f"{Recipe.model_fields[name].title}" + ("" if value is True else f": {value:g}")
        for name, value in chosen.items()
    ]
