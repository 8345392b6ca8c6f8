import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earmark.settings")
application = get_wsgi_application()

reverse("session")  # imports every view, so that no listener waits for that
gc.freeze()  # nor for the collector to walk through what was imported
