"""Carrying many `--model manual` runs forward together, a batch of requests at a time."""

from contextlib import suppress

import qwright
from qwright.record.folder import read_record


def open_requests(folder):
    """The requests of a run that have no reply beside them yet."""
    requests = sorted(folder.glob("manual/*.request.txt"))
    replies = [path.with_name(path.name.replace(".request.", ".reply.")) for path in requests]
    return [path for path, reply in zip(requests, replies, strict=True) if not reply.exists()]


def advance(folder, **arguments):
    """Start a run, or resume it if its reply has come; return its record."""
    with suppress(qwright.QwrightError):
        if not (folder / "record.json").exists():
            qwright.run(model="manual", out=folder, **arguments)
        elif read_record(folder).status not in ("done", "failed") and not open_requests(folder):
            qwright.resume(folder)
    return read_record(folder)


def print_requests(folders):
    """Say which requests wait, and return whether any does."""
    waiting = [path for folder in folders for path in open_requests(folder)]
    if waiting:
        print(f"\n{len(waiting)} requests wait. Save each reply as NNN-ROLE.reply.txt beside it:")
        print(*waiting, sep="\n")
    return bool(waiting)
