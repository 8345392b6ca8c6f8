"""Fetching an architecture's ImageNet weights into its hub's own cache."""

import threading
from concurrent.futures import Future, wait
from pathlib import Path

import huggingface_hub
import torch
import torchvision

from earmark_analysis.errors import InputError
from earmark_analysis.learning.networks.architectures import ARCHITECTURES, Name
from earmark_analysis.progress import Progress

HUB_FILE = "model.safetensors"


def downloaded(name: Name, progress: Progress) -> Path:
    """The hub is asked only if the file is not here yet."""
    architecture, fetched = ARCHITECTURES[name], Future[Path]()
    source = f"timm/{architecture.timm}" if architecture.timm else _torchvision_url(name)

    def fetch() -> None:
        try:
            fetched.set_result(_from_hugging_face(source) if architecture.timm else _from_pytorch(source))
        except Exception as error:  # each hub's client has errors of its own, which change with its version
            fetched.set_exception(error)

    # A cancelled training must not wait for a hub that does not answer.
    threading.Thread(target=fetch, daemon=True).start()
    while not wait([fetched], timeout=0.5).done:
        progress(0.0, f"Downloading {architecture.title}")
    if error := fetched.exception():
        raise InputError(
            f"The weights of {architecture.title} could not be downloaded from {source} ({type(error).__name__}). "
            "Check the connection, or fetch them elsewhere and give the file: earmark train --set weights=FILE"
        ) from error
    return fetched.result()


def _from_hugging_face(repository: str) -> Path:
    kept = huggingface_hub.try_to_load_from_cache(repository, HUB_FILE)
    return Path(kept if isinstance(kept, str) else huggingface_hub.hf_hub_download(repository, HUB_FILE))


def _torchvision_url(name: Name) -> str:
    return torchvision.models.get_model_weights(name)["IMAGENET1K_V1"].url


def _from_pytorch(url: str) -> Path:
    file = Path(torch.hub.get_dir(), "checkpoints", url.rpartition("/")[2])
    if not file.is_file():
        file.parent.mkdir(parents=True, exist_ok=True)
        # The name ends in the start of the file's hash.
        torch.hub.download_url_to_file(url, str(file), file.stem.rpartition("-")[2], progress=False)
    return file
