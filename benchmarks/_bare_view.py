"""The least that Django and its REST framework can do to store an answer: look up a token and insert a row."""

import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from earmark.settings import DATABASES, HOME, REST_FRAMEWORK

settings.configure(
    DATABASES={"default": DATABASES["default"] | {"NAME": HOME / "bare.sqlite3"}},
    REST_FRAMEWORK=REST_FRAMEWORK | {"DEFAULT_PERMISSION_CLASSES": [], "UNAUTHENTICATED_USER": None},
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["*"],
    SECRET_KEY=os.urandom(16).hex(),
)
application = get_wsgi_application()

from django.db import connection, models  # noqa: E402
from django.urls import path  # noqa: E402
from rest_framework.request import Request  # noqa: E402
from rest_framework.response import Response  # noqa: E402
from rest_framework.views import APIView  # noqa: E402


class Token(models.Model):
    token = models.CharField(max_length=64, unique=True)

    class Meta:
        app_label = "bare"


class Row(models.Model):
    token = models.ForeignKey(Token, models.CASCADE)
    trial = models.IntegerField()
    value = models.FloatField()

    class Meta:
        app_label = "bare"


class Answer(APIView):
    def put(self, request: Request, trial: int) -> Response:
        token = Token.objects.get(token=request.META["HTTP_AUTHORIZATION"].split()[1])
        Row.objects.create(token=token, trial=trial, value=request.data["answers"]["blend"])
        return Response({"stored": True}, 201)


urlpatterns = [path("api/v1/trials/<int:trial>/answer/", Answer.as_view())]

with connection.schema_editor() as editor:
    editor.create_model(Token)
    editor.create_model(Row)
Token.objects.create(token="bare")
