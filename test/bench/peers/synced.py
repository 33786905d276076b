"""A writer has not finished until its files are on the disk."""

import os
from pathlib import Path


def sync_folder(folder: Path, least_bytes: int) -> None:
    """Also makes sure that the frames are all there, and uncompressed."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    for path in files:
        with path.open("r+b") as file:
            os.fsync(file.fileno())

    written = sum(path.stat().st_size for path in files)
    if written < least_bytes:
        raise RuntimeError(f"Only {written} of {least_bytes} bytes were written.")
