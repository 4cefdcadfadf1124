"""Fetching a benchmark's files."""

from collections.abc import Callable
from http.client import HTTPException
from urllib.request import urlopen

from dalab.data.catalogue import Entry, blob_id, entries
from dalab.errors import InputError
from dalab.runtime.files import write

Progress = Callable[[str, int, int], object]  # file name, bytes so far, total bytes or 0 if unknown


def missing_files(dataset: str) -> list[Entry]:
    return list({entry.url: entry for entry in entries(dataset) if not entry.path}.values())


def fetch(dataset: str, progress: Progress = lambda *_: None) -> None:
    """Download the files that are not here yet. A file is kept only if its checksum is right."""
    for entry in missing_files(dataset):
        try:
            _download(entry, progress)
        except (OSError, HTTPException, InputError) as error:
            by_hand = "".join(f"\n  {e.url}\n    as {e.places[0]}" for e in missing_files(dataset))
            reason = getattr(error, "reason", error)
            raise InputError(
                f"Could not download {entry.name} ({reason}). To do it by hand, save{by_hand}"
            ) from error


def _download(entry: Entry, progress: Progress) -> None:
    content = bytearray()
    with urlopen(entry.url, timeout=30) as response:
        size = int(response.headers.get("Content-Length", 0))
        while chunk := response.read(2**18):
            content += chunk
            progress(entry.name, len(content), size)
    if blob_id(bytes(content)) != entry.checksum:
        raise InputError("its checksum is not the published one")
    write(entry.places[-1], bytes(content))
