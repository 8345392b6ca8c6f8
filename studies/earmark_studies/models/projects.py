from django.conf import settings
from django.db import models


class Project(models.Model):
    """Owns clips, studies, runs and models, and says who may see them."""

    project_path = "pk"

    name = models.CharField(max_length=200, unique=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def default(cls) -> Project:
        """The oldest project, which commands use."""
        return cls.objects.order_by("pk").first() or cls.objects.get_or_create(name="My project")[0]


class Membership(models.Model):
    class Role(models.TextChoices):
        EDITOR = "editor"
        VIEWER = "viewer"

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name="researcher")
    role = models.CharField(max_length=10, choices=Role, default=Role.EDITOR)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_project")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"
