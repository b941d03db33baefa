"""Writes files whole or not at all."""

import uuid
from pathlib import Path


def replace(path: Path, content: bytes) -> None:
    """Several processes may do so at once."""
    unfinished = path.with_name(f".{uuid.uuid4().hex}.new")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
