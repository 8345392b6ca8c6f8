"""A set's clips as a clips table."""

from earmark_studies.models import ClipSet


def clips_table(clip_set: ClipSet) -> tuple[list[str], list[list[str]]]:
    """The header and the rows."""
    names = clip_set.attribute_names()
    clips = clip_set.clips.values_list("name", "attributes")
    return ["clip", *names], [[clip, *(attributes.get(name, "") for name in names)] for clip, attributes in clips]
