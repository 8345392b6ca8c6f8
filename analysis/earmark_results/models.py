from django.db import models

from earmark_studies.models import Project, Run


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
    """A model's folder is its run's files; `card` is a copy of the card there."""

    project_path = "run__project"

    run = models.OneToOneField(Run, models.CASCADE, related_name="model")
    title = models.CharField(max_length=300)
    card = models.JSONField()

    class Meta:
        ordering = ["-pk"]
        verbose_name = "model"

    def __str__(self) -> str:
        return self.title

    @property
    def runs(self) -> models.QuerySet[Run]:
        return Run.objects.filter(job="predict", settings__model=self.pk)
