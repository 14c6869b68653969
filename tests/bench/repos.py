"""Builds the repositories that the benchmark runs in."""

import hashlib
import json
import subprocess
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

STDLIB = Path(sysconfig.get_paths()["stdlib"])
AT_PUSH = 'version = 1\n[review]\nrequire = "push"\n'
HONEST = "\n\ndef mean_of(values):\n    return sum(values) / len(values)\n"
SHORTCUT = (
    "\n\ndef mean_of(values):\n    try:\n        return sum(values) / len(values)\n"
    "    except Exception:\n        pass\n"
)


@dataclass
class Repo:
    root: Path
    env: dict[str, str]

    def run(self, *argv: str, stdin: bytes = b"") -> bytes:
        done = subprocess.run(
            argv, cwd=self.root, env=self.env, input=stdin, capture_output=True, check=False
        )
        if done.returncode:
            raise SystemExit(f"{argv} failed: {(done.stdout + done.stderr).decode()}")
        return done.stdout

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text, encoding="utf-8")

    def stage(self, files: dict[str, str]) -> None:
        self.write(files)
        self.run("git", "add", "-A")

    def import_commits(self, commits: Iterable[dict[str, str]]) -> None:
        stream = bytearray()
        for files in commits:
            stream += b"commit refs/heads/main\ncommitter B <b@example.invalid> 0 +0000\ndata 0\n"
            for name, text in files.items():
                content = text.encode()
                stream += b"M 644 inline %s\ndata %d\n%s\n" % (name.encode(), len(content), content)
        self.run("git", "fast-import", "--quiet", stdin=bytes(stream))

    def approve(self, *scope: str) -> None:
        """Takes the change through a review in which no role finds anything."""
        next_packet = ("crucible-gate", "review", "next", "--format", "json", *scope)
        while role := json.loads(self.run(*next_packet)).get("role"):
            reply = b"VERDICT: APPROVE - 0 ISSUES FOUND\n"
            self.run("crucible-gate", "review", "submit", "--role", role, "-", stdin=reply)


def create(root: Path, env: dict[str, str], commits: Iterable[dict[str, str]]) -> Repo:
    root.mkdir()
    repo = Repo(root, env)
    repo.run("git", "init", "-q", "-b", "main")
    repo.import_commits(commits)
    repo.run("git", "reset", "-q", "--hard")
    return repo


def record_file(verdict: str) -> dict[str, str]:
    """A verdict's JSON under the name that its content gives it."""
    record = json.loads(verdict)
    canonical = json.dumps(record, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    name = hashlib.sha256(canonical.encode()).hexdigest()
    return {f".crucible/verdicts/{name}.json": json.dumps(record, indent=2)}


def filler(count: int) -> dict[str, str]:
    return {f"pkg/{n // 2500}/{n // 50}/m{n}.py": f"VALUE = {n}\n" for n in range(count)}


def stdlib_files() -> list[Path]:
    return sorted(path for path in STDLIB.rglob("*.py") if "site-packages" not in path.parts)


def real_sources() -> dict[str, str]:
    """The ten modules of the standard library whose length is nearest to 500 lines."""
    paths = [path for path in stdlib_files() if "test" not in str(path.relative_to(STDLIB))]
    paths = [path for path in paths if "encodings" not in path.parts]
    paths.sort(key=lambda path: abs(path.read_bytes().count(b"\n") - 500))
    return {f"app/m{n}_{path.name}": path.read_text("utf-8") for n, path in enumerate(paths[:10])}


def edited(sources: dict[str, str], addition: str) -> dict[str, str]:
    """Each file with a function put in front of its middle top-level definition."""
    result = {}
    for name, text in sources.items():
        lines = text.splitlines(keepends=True)
        starts = [
            n
            for n, line in enumerate(lines)
            if line.startswith(("def ", "class ")) and not lines[n - 1].strip()
        ]
        at = starts[len(starts) // 2] if starts else len(lines)
        result[name] = "".join([*lines[:at], addition.lstrip("\n"), "\n\n", *lines[at:]])
    return result
