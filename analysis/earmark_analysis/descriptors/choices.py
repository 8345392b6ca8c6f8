"""What a user chooses for a descriptor table. Importing this needs only pydantic."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from earmark_analysis.errors import InputError

if TYPE_CHECKING:
    from earmark_analysis.descriptors.base import DescriptorSet


class Choices(BaseModel):
    """A field whose name begins with a set's name counts for that set only."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    set: Literal["timbre", "mfcc", "erb", "egemaps", "mel"] = Field(
        default="timbre",
        title="Descriptor set",
        description="Timbre descriptors, MFCCs, 77 ERB bands, the 88 eGeMAPS parameters, or 128 mel bands.",
    )
    mfcc_preset: Literal["blend", "instrument"] = Field(
        default="blend",
        title="MFCC preset",
        description="Blend: 100 ms windows, 40 bands. Instrument: pre-emphasis, 36 ms windows, 20 bands.",
    )
    mfcc_coefficients: int | None = Field(
        default=None,
        ge=1,
        le=128,
        title="MFCC coefficients",
        description="Counted from coefficient 0. Both presets have 14.",
    )
    mfcc_bands: int | None = Field(
        default=None, ge=2, le=128, title="MFCC mel bands", description="The preset's unless given."
    )
    mfcc_window_ms: float | None = Field(
        default=None, ge=5, le=1000, title="MFCC window (ms)", description="The preset's unless given."
    )
    mfcc_hop_ms: float | None = Field(
        default=None, ge=5, le=1000, title="MFCC step (ms)", description="Half the window unless given."
    )
    mfcc_pre_emphasis: float | None = Field(
        default=None, ge=0, le=1, title="MFCC pre-emphasis", description="0 for none. The preset's unless given."
    )
    erb_seconds: float | None = Field(
        default=None,
        ge=0.05,
        le=60,
        title="ERB duration (s)",
        description="Describe only the start of each note, such as 1 or 1.2 s. The whole note unless given.",
    )
    split: Literal["none", "notes", "phrases", "slices", "silence"] = Field(
        default="none",
        title="Split into",
        description="One row for each note, phrase of 5 to 10 s, fixed slice, or stretch between silences.",
    )
    slice_seconds: float = Field(
        default=0.2, ge=0.05, le=7200, title="Slice length (s)", description="Used with slices."
    )

    def descriptors(self) -> DescriptorSet:
        """The set with these settings. Raises `InputError` if they do not fit together."""
        from earmark_analysis.descriptors.mfcc import PRESETS
        from earmark_analysis.descriptors.registry import DESCRIPTOR_SETS

        if self.set == "erb":
            return DESCRIPTOR_SETS["erb"](seconds=self.erb_seconds or 0.0)
        if self.set != "mfcc":
            return DESCRIPTOR_SETS[self.set]()
        given: dict[str, Any] = {
            "coefficients": self.mfcc_coefficients,
            "bands": self.mfcc_bands,
            "window_s": self.mfcc_window_ms and self.mfcc_window_ms / 1000,
            "hop_s": self.mfcc_hop_ms / 1000
            if self.mfcc_hop_ms
            else self.mfcc_window_ms and self.mfcc_window_ms / 2000,
            "pre_emphasis": self.mfcc_pre_emphasis,
        }
        mfcc = replace(PRESETS[self.mfcc_preset], **{name: value for name, value in given.items() if value is not None})
        if mfcc.coefficients > mfcc.bands:
            raise InputError(
                f"{mfcc.bands} mel bands cannot give {mfcc.coefficients} MFCCs. Choose fewer MFCCs or more bands."
            )
        if mfcc.has_empty_bands:
            raise InputError(
                f"A window of {1000 * mfcc.window_s:g} ms is too short to fill {mfcc.bands} mel bands. "
                "Choose a longer window or fewer bands."
            )
        return mfcc
