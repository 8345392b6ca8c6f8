"""The listener's API. A session's token is its only credential; no cookie is set or read."""

import logging

from django.core.exceptions import RequestDataTooBig
from django.db import DatabaseError
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from earmark_studies.design.errors import reason
from earmark_studies.kinds.base import InvalidAnswerError
from earmark_studies.listening import answers, previews, sessions
from earmark_studies.listening.state import session_state
from earmark_studies.models import Listener, Session, Study

log = logging.getLogger(__name__)

REFUSALS = {
    "draft": "This study has not opened yet.",
    "closed": "This study has closed.",
    "full": "This study has all the listeners it needs.",
    "invitation": "This study needs a valid personal link.",
    "consent": "This study starts only once you have agreed to take part.",
    "withdrawn": "You have withdrawn from this study, and your answers were deleted.",
}
_BEARER = OpenApiParameter("Authorization", str, "header", required=True, description="Bearer, then the token.")


class Start(BaseModel):
    language: str = Field("", max_length=8)
    consent: bool = Field(False, strict=True, description="Must be true where the study has a consent text.")
    invitation: str = Field("", pattern=r"^\w{0,64}$")
    preview: str = Field("", max_length=200, description="Given by the admin's preview page.")


class RefusedError(Exception):
    def __init__(self, status: int, code: str, detail: str) -> None:
        self.response = Response({"code": code, "detail": detail}, status)
        if status == 401:
            self.response["WWW-Authenticate"] = "Bearer"


class ListenerView(APIView):
    permission_classes = ()

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, DatabaseError):
            log.error("A listener's request could not be stored: %s", exc)
            exc = RefusedError(503, "unavailable", "The server could not store that. Send it again in a moment.")
        return exc.response if isinstance(exc, RefusedError) else super().handle_exception(exc)

    def body[M: BaseModel](self, model: type[M]) -> M:
        try:
            return model.model_validate_json(self.request.body or b"{}")
        except RequestDataTooBig:
            raise RefusedError(413, "invalid", "The request is too large.") from None
        except ValidationError as error:
            first = error.errors()[0]
            raise RefusedError(
                400, "invalid", f"{first['loc'][0] if first['loc'] else 'Body'}: {reason(first)}"
            ) from None

    def token(self) -> str:
        scheme, _, token = self.request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer" or not token.isprintable():
            raise RefusedError(401, "unknown", "Send the session's token as “Authorization: Bearer TOKEN”.")
        return token.strip()

    def session(self) -> Session:
        session = Session.objects.select_related("study").filter(token=self.token()).first()
        if session is None:
            raise RefusedError(401, "unknown", "There is no session with this token.")
        if session.withdrawn:
            raise RefusedError(410, "withdrawn", REFUSALS["withdrawn"])
        return session


class Sessions(ListenerView):
    @extend_schema(summary="Start a session", request=Start, responses={201: OpenApiTypes.OBJECT})
    def post(self, request: Request, key: str) -> Response:
        study = Study.objects.only("revision").filter(key=key).first()
        if study is None:
            raise RefusedError(404, "no_study", "There is no study with this key.")
        start = self.body(Start)
        try:
            if start.preview:
                if not previews.allows(start.preview, study):
                    raise RefusedError(403, "preview", "This preview is out of date. Open it again from the admin.")
                session = sessions.rehearse(study.pk, Listener.PREVIEW, language=start.language)
            else:
                session = sessions.admit(
                    study.pk, invitation=start.invitation, language=start.language, consented=start.consent
                )
        except sessions.NotAdmittedError as error:
            raise RefusedError(403, error.reason, REFUSALS[error.reason]) from None
        return Response(session_state(session), 201)


class CurrentSession(ListenerView):
    @extend_schema(
        summary="Continue a session",
        parameters=[_BEARER, OpenApiParameter("start", int, description="The position of the first trial wanted.")],
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Request) -> Response:
        start = request.query_params.get("start")
        if start is not None and not (start.isdecimal() and len(start) < 10):
            raise RefusedError(400, "invalid", "start: should be a trial's position.")
        return Response(session_state(self.session(), None if start is None else int(start)))

    @extend_schema(summary="Withdraw, deleting the session's answers", parameters=[_BEARER], responses={204: None})
    def delete(self, request: Request) -> Response:
        sessions.withdraw(self.session().pk)
        return Response(status=204)


class TrialAnswer(ListenerView):
    @extend_schema(
        summary="Answer a trial",
        parameters=[_BEARER],
        request=answers.Submission,
        responses={200: OpenApiTypes.OBJECT, 201: OpenApiTypes.OBJECT},
    )
    def put(self, request: Request, trial: int) -> Response:
        try:
            new = answers.store(self.token(), trial, self.body(answers.Submission))
        except answers.NoSuchTrialError:
            self.session()
            raise RefusedError(404, "no_trial", "This session has no such trial.") from None
        except answers.ConflictError as error:
            raise RefusedError(409, "conflict", str(error)) from None
        except InvalidAnswerError as error:
            raise RefusedError(400, "invalid", str(error)) from None
        return Response({"stored": True}, 201 if new else 200)
