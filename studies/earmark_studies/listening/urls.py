from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page

from earmark_studies.listening import api, assets, audio, page

urlpatterns = [
    path("api/v1/trials/<int:trial>/answer/", api.TrialAnswer.as_view(), name="answer"),
    path("audio/<slug:key>.<slug:form>", audio.audio, name="audio"),
    path("api/v1/listen/<slug:key>/sessions/", gzip_page(api.Sessions.as_view()), name="sessions"),
    path("api/v1/session/", never_cache(gzip_page(api.CurrentSession.as_view())), name="session"),
    path("s/<slug:key>/", gzip_page(page.listen), name="listen"),
    path("listen/<slug:version>/<path:name>", assets.asset, name="listen-asset"),
]
