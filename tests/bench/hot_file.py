"""A history in which every commit edits one file, and each has a verdict."""

import copy
import hashlib
import json
from typing import Any

import repos

FILE = "settings.py"
LINES = 300


def version(number: int) -> str:
    """Every version edits the first line, so an old one conflicts with a new edit of it."""
    rest = "".join(f"limit_{line} = {line}\n" for line in range(LINES))
    return f"release = {number}\n{rest}"


def side(text: str) -> dict[str, str]:
    content = text.encode()
    blob = hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False)
    return {"mode": "100644", "id": blob.hexdigest(), "sha256": hashlib.sha256(content).hexdigest()}


def content_digest(edge: dict[str, Any]) -> str:
    parts = [FILE, "100644", edge["old"]["id"], "100644", edge["new"]["id"]]
    framed = b"".join(len(part).to_bytes(8, "big") + part.encode() for part in parts)
    return hashlib.sha256(framed).hexdigest()


def verdict_for(model: dict[str, Any], number: int) -> dict[str, str]:
    """A real verdict, rewritten to be about the step from the version before `number`."""
    record = copy.deepcopy(model)
    edge = record["files"][0]
    old_digest = content_digest(edge)
    edge["old"], edge["new"] = side(version(number - 1)), side(version(number))
    edge["patch"] = hashlib.sha256(b"%d" % number).hexdigest()
    record["created"] = f"2024-01-01T00:00:00.{number:06}Z"
    return repos.record_file(json.dumps(record).replace(old_digest, content_digest(edge)))


def history(model: dict[str, Any], count: int) -> list[dict[str, str]]:
    """The last 200 commits bring their own verdicts. One commit brings all the older ones, to save time."""
    commits = [{FILE: version(number)} for number in range(count + 1)]
    commits[0]["crucible.toml"] = "version = 1\n"
    for number in range(1, count + 1):
        commits[max(number, count - 200)] |= verdict_for(model, number)
    return commits
