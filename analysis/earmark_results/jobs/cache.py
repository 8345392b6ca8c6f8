from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from earmark_studies import storage


class StoredCache:
    """Descriptors in the server's storage, where every worker finds them. They may be deleted at any time."""

    def get(self, key: str) -> bytes | None:
        try:
            return storage.read_file(f"descriptors/{key}")
        except FileNotFoundError:
            return None

    def put(self, key: str, value: bytes) -> None:
        default_storage.save(f"descriptors/{key}", ContentFile(value))
