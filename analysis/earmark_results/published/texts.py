"""What a researcher writes for a published page, and its address."""

from django.conf import settings
from django.http import HttpRequest
from pydantic import Field

from earmark_results.models import TrainedModel
from earmark_studies.design.fields import Paragraphs, Settings, Text


class PageTexts(Settings):
    heading: Text = Field("", title="Heading", description="Such as “How good is this piano?”. If empty, the target.")
    introduction: Paragraphs = Field(
        "", title="Introduction", description="What to play and where to hold the phone, and what the scores mean."
    )
    currency: str = Field(
        "", max_length=20, pattern=r"^[^\x00-\x1f|]*$", title="Currency", description="Of the prices, such as EUR."
    )


def change_texts(model: TrainedModel, texts: PageTexts) -> None:
    model.page = texts.stored()
    model.save(update_fields=["page"])


def link_to(request: HttpRequest, model: TrainedModel) -> str | None:
    return model.page_path and request.build_absolute_uri(settings.PUBLIC_URL + model.page_path)
