from django.db import models
from django.urls import reverse

from earmark_analysis.learning.card import Card
from earmark_studies.models import Project, Run, randoms


class ImportedTable(models.Model):
    """Answers that were collected elsewhere. The files are kept as they came, and read as `layout` says."""

    project_path = "project"

    project = models.ForeignKey(Project, models.PROTECT)
    name = models.CharField(max_length=255)
    file = models.CharField(max_length=100)
    clips_name = models.CharField(max_length=255, blank=True)
    clips_file = models.CharField(max_length=100, blank=True)
    layout = models.JSONField(default=dict)
    decisions = models.JSONField(default=dict)
    created_at = models.DateTimeField("uploaded", auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "answer table"

    def __str__(self) -> str:
        return self.name

    @property
    def runs(self) -> models.QuerySet[Run]:
        return Run.objects.filter(project=self.project_id, job__in=["read", "report"], settings__table=self.pk)


class TrainedModel(models.Model):
    """A model's folder is its run's files; `card` is a copy of the card there.

    `page_key` is the secret in the address of its published page, and `page` has that page's texts. `reported_worth`
    has the classes' qualities and prices as its report shows them, once they have been changed.
    """

    project_path = "run__project"

    run = models.OneToOneField(Run, models.CASCADE, related_name="model")
    title = models.CharField(max_length=300)
    card = models.JSONField()
    page_key = models.CharField(max_length=16, null=True, unique=True)
    page = models.JSONField(default=dict)
    reported_worth = models.JSONField(null=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "model"

    def __str__(self) -> str:
        return self.title

    @property
    def runs(self) -> models.QuerySet[Run]:
        return Run.objects.filter(job="predict", settings__model=self.pk)

    @property
    def comparisons(self) -> models.QuerySet[Run]:
        # SQLite cannot look inside a JSON list.
        runs = Run.objects.filter(job="compare", project=self.run.project_id)
        return runs.filter(pk__in=[pk for pk, among in runs.values_list("pk", "settings__models") if self.pk in among])

    @property
    def page_path(self) -> str | None:
        """Where its page is on this server, if it is published."""
        return self.page_key and reverse("published", args=[self.page_key])

    def read_card(self) -> Card:
        return Card.model_validate(self.card)

    def publish(self) -> None:
        """Open its page to anyone who has the address. A page that is open already keeps its address."""
        TrainedModel.objects.filter(pk=self.pk, page_key=None).update(page_key=randoms.key())
        self.refresh_from_db(fields=["page_key"])

    def unpublish(self) -> None:
        """The address never works again."""
        self.page_key = None
        self.save(update_fields=["page_key"])
