"""How a study's clips are prepared. The web server imports this, so it needs nothing but pydantic."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

# The sample rates that every browser has to support.
LOWEST_RATE = 8000
HIGHEST_RATE = 96000


class Recipe(BaseModel):
    """The steps from an uploaded file to what listeners hear. With none chosen, the samples stay as they were."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    start: float | None = Field(
        default=None,
        ge=0,
        le=7200,
        title="Excerpt start (s)",
        description="Skip this many seconds of each file. Leave empty to start at the beginning.",
    )
    duration: float | None = Field(
        default=None,
        ge=0.01,
        le=7200,
        title="Excerpt length (s)",
        description="Keep this many seconds. A file too short for it is named. Leave empty to play to the end.",
    )
    mono: bool = Field(
        default=False,
        title="Mono",
        description="Average the channels, so that both ears hear the same.",
    )
    high_pass: float | None = Field(
        default=None,
        ge=10,
        le=2000,
        title="High-pass (Hz)",
        description=(
            "Remove rumble and breath below this frequency. Notes at it keep their level: "
            "200 spares the violin's open G and lowers 100 Hz by 33 dB."
        ),
    )
    trim: bool = Field(
        default=False,
        title="Trim silence",
        description="Cut from both ends whatever is more than 50 dB below the clip's loudest moment.",
    )
    fade_in: float | None = Field(
        default=None,
        ge=0,
        le=60,
        title="Fade-in (s)",
        description="Rise from silence over this many seconds. 0.01 is enough to prevent a click.",
    )
    fade_out: float | None = Field(
        default=None,
        ge=0,
        le=60,
        title="Fade-out (s)",
        description="Fall to silence over this many seconds at the end.",
    )
    loudness: float | None = Field(
        default=None,
        ge=-60,
        le=0,
        title="Loudness (LUFS)",
        description=(
            "Make all clips equally loud; -23 is usual. If one would clip, all go to the same lower level. "
            "Leave empty to keep the recorded levels."
        ),
    )
    sample_rate: int | None = Field(
        default=None,
        ge=LOWEST_RATE,
        le=HIGHEST_RATE,
        title="Sample rate (Hz)",
        description="All clips play at one rate. Leave empty for the highest rate among them.",
    )
    bit_depth: Literal[16, 24] | None = Field(
        default=None,
        title="Bit depth",
        description="16 loads faster and is dithered where needed. Leave empty for 24 wherever 16 would lose detail.",
    )

    def rate_for(self, source_rates: Iterable[int]) -> int:
        """The study's sample rate: the chosen one, or the highest of its sources within what browsers support."""
        return self.sample_rate or min(max(max(source_rates, default=48000), LOWEST_RATE), HIGHEST_RATE)
