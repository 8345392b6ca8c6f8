from django.contrib import admin
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView

from earmark_studies.models import Study


def health(request: HttpRequest) -> HttpResponse:
    try:
        Study.objects.exists()
    except DatabaseError:
        return HttpResponse("The database does not answer.\n", status=503, content_type="text/plain")
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [
    path("", include("earmark_studies.listening.urls")),
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("healthz", health),
    path("api/v1/schema/", SpectacularAPIView.as_view()),
    path("api/v1/", include("earmark_results.api")),
    path("api/v1/", include("earmark_results.training_api")),
    path("api/v1/", include("earmark_results.models_api")),
    path("m/", include("earmark_results.published.views")),
    path("admin/", admin.site.urls),
]
