"""Random defaults for fields."""

import secrets

_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # nothing that is misread when typed from paper


def key() -> str:
    """79 bits that are safe in a URL."""
    return "".join(secrets.choice(_ALPHABET) for _ in range(16))


def token() -> str:
    return secrets.token_urlsafe(24)


def seed() -> int:
    return secrets.randbits(31)
