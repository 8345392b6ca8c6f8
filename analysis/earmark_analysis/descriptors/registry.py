"""The descriptor sets, by name."""

from collections.abc import Callable

from earmark_analysis.descriptors.base import DescriptorSet
from earmark_analysis.descriptors.egemaps import Egemaps
from earmark_analysis.descriptors.erb import Erb
from earmark_analysis.descriptors.mel import Mel
from earmark_analysis.descriptors.mfcc import Mfcc
from earmark_analysis.descriptors.timbre import Timbre

DESCRIPTOR_SETS: dict[str, Callable[..., DescriptorSet]] = {
    kind.name: kind for kind in (Timbre, Mfcc, Erb, Egemaps, Mel)
}
