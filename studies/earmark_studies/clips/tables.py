"""A set's clips as a clips table."""

import hashlib

from django.db.models import TextField
from django.db.models.functions import Cast

from earmark_studies.models import Clip, ClipSet


def clips_table(clip_set: ClipSet) -> tuple[list[str], list[list[str]]]:
    """The header and the rows."""
    names = clip_set.attribute_names()
    clips = clip_set.clips.values_list("name", "attributes")
    return ["clip", *names], [[clip, *(attributes.get(name, "") for name in names)] for clip, attributes in clips]


def clip_set_digest(clip_set: int | None) -> str:
    """Changes when the set's clips or their attributes do."""
    rows = Clip.objects.filter(clip_set=clip_set).values_list("pk", Cast("attributes", TextField()))
    return hashlib.sha256(repr(list(rows)).encode()).hexdigest()
