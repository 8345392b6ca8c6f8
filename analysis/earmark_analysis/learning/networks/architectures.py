"""The ImageNet networks that can be a backbone: the piano study's seven, and a small ResNet."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal

from earmark_analysis.errors import InputError

Name = Literal[
    "vgg19_bn",
    "wide_resnet101_2",
    "alexnet",
    "densenet201",
    "mnasnet1_0",
    "mobilenet_v2",
    "squeezenet1_1",
    "resnet18",
]
"""As torchvision calls them."""


@dataclass(frozen=True)
class Architecture:
    """`classifier` is torchvision's last layer, which reads `features` numbers.

    `timm` names its weights on the Hugging Face hub. Where timm has none, they come from PyTorch's hub.
    """

    title: str
    classifier: str
    features: int
    timm: str = ""


ARCHITECTURES: dict[Name, Architecture] = {
    "vgg19_bn": Architecture("VGG19-BN", "classifier.6", 4096, "vgg19_bn.tv_in1k"),
    "wide_resnet101_2": Architecture("Wide ResNet-101-2", "fc", 2048, "wide_resnet101_2.tv_in1k"),
    "alexnet": Architecture("AlexNet", "classifier.6", 4096),
    "densenet201": Architecture("DenseNet-201", "classifier", 1920, "densenet201.tv_in1k"),
    "mnasnet1_0": Architecture("MnasNet 1.0", "classifier.1", 1280, "mnasnet_100.rmsp_in1k"),
    "mobilenet_v2": Architecture("MobileNet V2", "classifier.1", 1280, "mobilenetv2_100.ra_in1k"),
    "squeezenet1_1": Architecture("SqueezeNet 1.1", "classifier.1", 512),
    "resnet18": Architecture("ResNet-18", "fc", 512, "resnet18.a1_in1k"),
}


def require_extra() -> None:
    if not all(map(find_spec, ("huggingface_hub", "timm", "torchvision"))):
        raise InputError(
            "ImageNet backbones need timm and torchvision. Install them with: pip install 'earmark[backbones]'"
        )
