"""The descriptor sets, by name."""

from collections.abc import Callable

from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.mfcc import Mfcc

DESCRIPTOR_SETS: dict[str, Callable[..., DescriptorSet]] = {kind.name: kind for kind in (Mfcc,)}
