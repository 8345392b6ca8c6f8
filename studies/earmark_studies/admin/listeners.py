"""A study's listeners: who may take part, how far each has come, and their answers."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from pydantic import Field

from earmark_studies import checks
from earmark_studies.admin.base import csv_download, show
from earmark_studies.admin.settings_form import SettingsForm
from earmark_studies.admin.studies import StudyAdmin, link_to
from earmark_studies.answer_table import AnswerTable
from earmark_studies.design.fields import Names, Settings
from earmark_studies.design.study import Recruitment
from earmark_studies.listening import sessions
from earmark_studies.models import Invitation, Listener, Study
from earmark_studies.runs import queue

SIMULATED_LISTENERS = 15


class Inviting(Settings):
    labels: Names = Field(
        min_length=1,
        max_length=10_000,
        title="Invite",
        description="A name or a code on each line. Each gets a personal link. Answers do not carry the name.",
    )


@StudyAdmin.page("recruitment/")
def recruitment(request: HttpRequest, study: Study) -> HttpResponse | None:
    form = SettingsForm(request, Recruitment, study.recruitment)
    if form.value:
        Study.objects.filter(pk=study.pk).update(recruitment=form.value.stored())
        return None
    return show(request, "form", study, "Who may take part", form=form)


@StudyAdmin.page("invitations/")
def invitations(request: HttpRequest, study: Study) -> HttpResponseBase:
    form = SettingsForm(request, Inviting)
    if form.value:
        Invitation.objects.bulk_create(Invitation(study=study, label=label) for label in form.value.labels)
        return redirect(request.path)
    link, invited = link_to(request, study), study.invitations.select_related("session")

    def row(invitation: Invitation) -> list[Any]:
        session = invitation.session
        return [
            invitation.label,
            f"{link}?invitation={invitation.code}",
            str(session or ""),
            session and session.finished,
        ]

    if "csv" in request.GET:
        return csv_download(
            f"{study.slug}-invitations.csv", ["invited", "link", "listener", "finished"], map(row, invited)
        )
    page = Paginator(invited, 100).get_page(request.GET.get("page"))
    return show(
        request, "invitations", study, "Invitations", form=form, page=page, rows=map(row, page), submit="Make links"
    )


@StudyAdmin.page("listeners/")
def listeners(request: HttpRequest, study: Study) -> HttpResponse:
    found = (
        study.sessions.exclude(listener=Listener.PREVIEW).select_related("invitation").order_by("listener", "-number")
    )
    if code := request.GET.get("q", "").strip().replace("\0", ""):
        found = found.filter(completion_code__istartswith=code)
    page = Paginator(found, 100).get_page(request.GET.get("page"))
    rows = [
        (
            session,
            {name: value if isinstance(value, str) else ", ".join(value) for name, value in session.groups.items()},
        )
        for session in page
    ]
    return show(request, "listeners", study, "Listeners", page=page, rows=rows, sought=code)


@StudyAdmin.page("listeners/<int:session>/withdraw/", post_only=True)
def withdraw(request: HttpRequest, study: Study, session: int) -> HttpResponse:
    sessions.withdraw(get_object_or_404(study.sessions, pk=session).pk)
    return redirect("admin:study_listeners", study.pk)


@StudyAdmin.page("simulate/", post_only=True)
def simulate(request: HttpRequest, study: Study) -> None:
    checks.require_sound(study)
    queue.enqueue("simulate", f"Simulate listeners for {study}", study, {"listeners": SIMULATED_LISTENERS})


@StudyAdmin.page("answers.csv")
def answers(request: HttpRequest, study: Study) -> HttpResponseBase:
    simulated = "simulated" in request.GET
    table = AnswerTable(study, simulated=simulated)
    return csv_download(f"{study.slug}-{'simulated-' * simulated}answers.csv", table.header, table.rows())
