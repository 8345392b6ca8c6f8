"""What an export holds beside its study file. `record.json` is a `Record`; each line of `sessions.jsonl`, a session."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from earmark_studies.models import Listener

Count = Annotated[int, Field(ge=0, lt=2**31)]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Row(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, from_attributes=True)


class ClipRow(Row):
    id: int
    name: str
    sha256: Hash
    attributes: dict[str, str]
    sources: list[tuple[Hash, float, float]]


class ClipSetRow(Row):
    name: str = Field(max_length=200)
    clips: list[ClipRow]


class StimulusRow(Row):
    id: int
    clip_id: int
    example: bool
    name: str
    attributes: dict[str, str]
    sha256: Hash
    duration: float
    loudness: float | None
    gain_db: float


class DecisionRow(Row):
    keep: bool
    reason: str
    by: str
    at: str


class PartRow(Row):
    id: int
    decisions: dict[str, DecisionRow]
    stimuli: list[StimulusRow]


class Record(Row):
    """Ids mean something only inside one export. `clip_sets` are by folder. Links and tokens are left out."""

    format: Literal[1]
    seed: Count
    sample_rate: Count | None
    audio_ready: bool
    preparation_notes: list[str]
    clip_sets: dict[str, ClipSetRow]
    parts: list[PartRow]
    unused_invitations: list[str]


class AnswerRow(Row):
    position: Count
    question: str = Field(max_length=100)
    number: float | None
    text: str
    extra: dict[str, Any] | None
    stimulus_id: int | None
    audio_sha256: str = Field(max_length=64)
    plays: Count | None
    response_ms: Count | None
    too_fast: bool
    sample_rate: Count | None
    answered_at: datetime


class SessionFacts(Row):
    listener: Listener
    number: Count
    seed: Count
    slot: Count
    completion_code: str = Field(max_length=16)
    language: str = Field(max_length=8)
    consented: bool
    groups: dict[str, str | list[str]]
    total: Count
    withdrawn: bool
    started_at: datetime
    last_seen: datetime


class SessionRow(Row):
    facts: SessionFacts
    invitation: str | None = Field(max_length=200)
    trials: list[tuple[int, Count, Literal["test", "practice", "repeat"], str, list[int], dict[str, Any]]]
    answers: list[AnswerRow]
