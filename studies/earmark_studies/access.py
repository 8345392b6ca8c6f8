"""Who may see and change what. Every researcher's page finds its rows through here.

A model takes part by naming the lookup from itself to its project as `project_path`. Administrators reach everything.
"""

from typing import Any

from django.db.models import Model, QuerySet

from earmark_studies.models import Membership, Project


def reachable[M: Model](user: Any, model: type[M], *, edit: bool = False) -> QuerySet[M]:
    """The rows of `model` that `user` may see, or with `edit`, change."""
    rows = model._default_manager.all()
    if not user.is_active:
        return rows.none()
    if user.is_superuser:
        return rows
    memberships = Membership.objects.filter(user=user)
    if edit:
        memberships = memberships.filter(role=Membership.Role.EDITOR)
    return rows.filter(**{f"{model.project_path}__in": memberships.values("project")})  # type: ignore[attr-defined]


def may_edit(user: Any, row: Model) -> bool:
    return user.is_superuser or reachable(user, type(row), edit=True).filter(pk=row.pk).exists()


def may_create(user: Any) -> bool:
    return user.is_superuser or reachable(user, Project, edit=True).exists()
