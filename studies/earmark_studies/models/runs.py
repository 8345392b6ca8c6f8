from django.db import models
from django.utils import timezone

from earmark_studies.models.clips import ClipSet
from earmark_studies.models.projects import Project
from earmark_studies.models.studies import Study


class Run(models.Model):
    """Work for a worker. This row is the truth; the broker only says that there is one to look at."""

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)
    BULKY = ("settings", "result", "files", "versions")
    project_path = "project"

    project = models.ForeignKey(Project, models.PROTECT)
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="runs")
    clip_set = models.ForeignKey(ClipSet, models.CASCADE, null=True, related_name="runs")
    job = models.CharField(max_length=40)
    title = models.CharField(max_length=300)
    settings = models.JSONField(default=dict)
    seed = models.PositiveIntegerField(default=0)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveSmallIntegerField(default=0)
    progress = models.FloatField(default=0)
    step = models.TextField(blank=True)
    summary = models.TextField(blank=True)  # what came of it, or why it failed
    notes = models.JSONField(default=list)
    result = models.JSONField(default=dict)
    files = models.JSONField(default=list)
    versions = models.JSONField(default=dict)
    created_at = models.DateTimeField("asked for", auto_now_add=True)
    touched_at = models.DateTimeField(default=timezone.now)  # when it was last announced, or last gave a sign of life
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def folder(self) -> str:
        return f"runs/{self.pk}-{self.attempt}"
