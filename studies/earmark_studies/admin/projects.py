from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin, TabularInline

from earmark_studies.models import Membership, Project


class Members(TabularInline):
    model = Membership
    extra = 0
    verbose_name = "member"


@admin.register(Project)
class ProjectAdmin(ModelAdmin):
    """For administrators, who alone have Django's permissions."""

    inlines = (Members,)
    actions = None

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser
