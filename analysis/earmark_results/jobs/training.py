"""The run that trains one model, from a study's part or a set of clips."""

from pathlib import Path

from earmark_analysis.errors import InputError
from earmark_analysis.learning import train  # noqa: F401  (a worker imports it before anybody waits)
from earmark_analysis.learning.card import Card, Preparation
from earmark_analysis.learning.methods.registry import method_named
from earmark_analysis.learning.targets.lesson import Lesson
from earmark_analysis.learning.targets.wanted import Wanted
from earmark_analysis.progress import Progress, span
from earmark_results import asking
from earmark_results.jobs.cache import StoredCache
from earmark_results.jobs.inputs import pack
from earmark_results.models import TrainedModel
from earmark_results.published.texts import PageTexts, change_texts
from earmark_results.training.lessons import Lessons
from earmark_results.training.requests import conclude
from earmark_studies.models import Part, Run
from earmark_studies.runs.jobs import Outcome


def work(run: Run, folder: Path, progress: Progress) -> Outcome:
    try:
        title, card = _train(run, folder, progress)
    except Exception:
        conclude(run)
        raise

    def commit() -> None:
        model = TrainedModel.objects.create(run=run, title=title, card=card.model_dump(mode="json"))
        if page := run.settings["page"]:
            change_texts(model, PageTexts.model_validate(page))
            model.publish()
        conclude(run)

    return Outcome(card.summary, card.warnings, commit=commit)


def lesson_of(run: Run) -> tuple[Lesson, Preparation, str]:
    """With what its clips have been through, and the model's title."""
    source = run.clip_set or Part.objects.filter(pk=run.settings["part"]).first()
    if source is None:
        raise InputError("The part has been removed from the study.")
    wanted, lessons = Wanted.model_validate(run.settings["wanted"]), Lessons(source, run.settings)
    lesson = lessons.plan(wanted, method_named(run.settings["method"], run.settings["changed"]), run.seed)
    title = f"“{lesson.target.name}” in {asking.title_of(source) if isinstance(source, Part) else source}"
    return lesson, lessons.preparation(wanted), title[:300]


def _train(run: Run, folder: Path, progress: Progress) -> tuple[str, Card]:
    progress(0, "Labelling the clips")
    lesson, preparation, title = lesson_of(run)
    card = lesson.train(
        folder,
        title=f"A model of {title}",
        preparation=preparation,
        cache=StoredCache(),
        progress=span(progress, 0.03, 0.97),
    )
    pack(folder, "model.zip")
    return title, card
