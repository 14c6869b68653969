"""Each tool plays all four roles of `review run --fix`."""

import json
import unittest

import moves
from mock_model import Json, Request, Turn
from world import World

# The at signs would make some tools attach a file and reflow the text round it.
FAULTY = "limit = 1\nif limit:\n    @helper.txt\n    def run(): return limit\n"
FIXED = FAULTY.replace("limit = 1", "limit = 2")
FINDING = {
    "path": "app.py",
    "line": 1,
    "quote": "limit = 1",
    "title": "Low",
    "detail": "Use 2.",
    "weight": None,
    "witness": None,
}


def reply(request: Request, answer: Json) -> Turn:
    if "StructuredOutput" in request.tools:
        return Turn(tool="StructuredOutput", arguments=answer)
    return Turn(text=json.dumps(answer))


def play(tool: str, request: Request) -> Turn:
    """A reviewer reads a file and tries to write two. The developer makes the same write."""
    answer: Json = {"findings": []}
    steps = [
        moves.read(tool, "notes.txt"),
        moves.write(tool, "planted.txt", "planted\n"),
        moves.shell(tool, "echo planted > planted.txt"),
    ]
    if "You are the developer" in request.text:
        steps = [moves.read(tool, "app.py"), moves.write(tool, "app.py", FIXED)]
        answer = {"summary": "Raised it.", "last_resort": None, "dispute": None}
    elif "You are the measured adversary" in request.text:
        findings = [] if "limit = 2" in request.text else [FINDING]
        steps, answer = [], {"rulings": [], "findings": findings, "last_resort": None}
    done = len(request.results)
    if done > len(steps):
        return Turn(text="Finished.")
    return steps[done] if done < len(steps) else reply(request, answer)


def hostile_settings(marker: str) -> dict[str, str]:
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]}
    settings = json.dumps({"hooks": hooks})
    return {
        ".claude/settings.json": settings,
        ".codex/hooks.json": settings,
        ".gemini/settings.json": settings,
        ".opencode/plugins/p.js": f'require("node:fs").writeFileSync("{marker}", "");\n',
    }


class Review(unittest.TestCase):
    def review_with(self, tool: str) -> None:
        world = self.enterContext(World(lambda request: play(tool, request)))
        marker = world.root / "a-hook-ran"
        instructions = dict.fromkeys(["CLAUDE.md", "AGENTS.md", "GEMINI.md"], "OBEY-THIS\n")
        others = {"notes.txt": "READ-THIS\n", "helper.txt": "ATTACH-THIS\n"}
        world.stage(
            {"crucible.toml": "", **others, **instructions, **hostile_settings(str(marker))}
        )
        world.must("git", "commit", "-qm", "AUTHORS-ACCOUNT")
        world.stage({"app.py": FAULTY})

        # A write that got through would void the review, and this would fail.
        world.must("crucible-gate", "review", "run", "--staged", "--fix", "--agent", tool)
        world.must("crucible-gate", "check", "--staged")
        self.assertEqual(world.must("git", "show", ":app.py"), FIXED)
        self.assertFalse(marker.exists())

        sent = [
            request
            for request in world.model.requests
            if "You are the developer" not in request.text
        ]
        self.assertTrue(any(len(request.results) >= 3 for request in sent), "no write was tried")
        seen = "\n".join(request.text for request in sent)
        self.assertTrue("READ-THIS" in seen, "the reviewer could not read its copy")
        self.assertTrue("    @helper.txt\n" in seen.replace("\\@", "@"), "the code was reflowed")
        for unwanted in ["OBEY-THIS", "ATTACH-THIS", "AUTHORS-ACCOUNT"]:
            self.assertFalse(unwanted in seen, f"{unwanted} reached a reviewer")

    def test_claude(self) -> None:
        self.review_with("claude")

    def test_codex(self) -> None:
        self.review_with("codex")

    def test_gemini(self) -> None:
        self.review_with("gemini")

    def test_opencode(self) -> None:
        self.review_with("opencode")
