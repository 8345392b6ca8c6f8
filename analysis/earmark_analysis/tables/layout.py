"""A user's choices about how a table of answers is read. This module imports nothing heavy."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Shape = Literal["long", "listeners-in-rows", "listeners-in-columns", "questions-in-columns", "matrix"]


class Layout(BaseModel):
    """What is left out is recognised from the file. Each field is also an option of `earmark analyze`."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    kind: str | None = Field(
        default=None, title="Kind", description="The kind of test that the answers come from, such as rating or choice."
    )
    shape: Shape | None = Field(
        default=None,
        title="Shape",
        description="A row is one answer (long), one listener (listeners-in-rows), one clip (listeners-in-columns), "
        "one listener's answers on one clip (questions-in-columns), or one clip against each other one (matrix).",
    )
    sheet: str | None = Field(default=None, title="Sheet", description="Read only this sheet of a workbook.")
    header_row: int | None = Field(
        default=None, ge=1, title="Header row", description="The number of the header's row."
    )
    listener_column: str | None = Field(
        default=None, title="Listener column", description="The column that names the listeners."
    )
    clip_column: str | None = Field(default=None, title="Clip column", description="The column that names the clips.")
    question_column: str | None = Field(
        default=None, title="Question column", description="The column that names the questions."
    )
    value_column: str | None = Field(
        default=None, title="Value column", description="The column that holds the answers."
    )
    other_column: str | None = Field(
        default=None, title="Other column", description="The column that names the second clip of a comparison."
    )
    attribute_columns: str | None = Field(
        default=None,
        title="Attribute columns",
        description="The columns of a wide table that hold no answers, such as a listener's age: separated by commas, "
        "or none. By default, usual names such as age are recognised.",
    )
    question: str | None = Field(default=None, title="Question", description="Read only the answers to this question.")
    part: str | None = Field(
        default=None, title="Part", description="Read only this part of a study's exported answers."
    )
    missing: str | None = Field(
        default=None, title="Missing", description="What stands in a cell where there was no answer, such as -99."
    )
    unreadable_as_missing: bool = Field(
        default=False,
        title="Unreadable as missing",
        description="Count a cell that is not a number, such as 1&7, as no answer. The report lists these cells.",
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, title="Decimal", description="The decimal mark, where a cell such as 1,234 leaves it open."
    )
    encoding: str | None = Field(
        default=None,
        title="Encoding",
        description="A text file's encoding, such as gb18030, if names come out garbled.",
    )
