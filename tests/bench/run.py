#!/usr/bin/env python3
"""Times crucible-gate against git and its peers, and prints Markdown tables.

It needs cargo, git, GNU time, and Python 3.11 or later with venv. The peers come from PyPI.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import hot_file
import peers
import repos
from timing import Command, interleave, peak_megabytes

PROJECT = Path(__file__).resolve().parents[2]
CHECK_STAGED = ["crucible-gate", "check", "--staged"]
GIT_DIFF = ["git", "diff", "--cached", "-U0"]


@dataclass
class Bench:
    folder: Path
    env: dict[str, str]
    rounds: int

    def table(self, title: str, commands: list[Command], rounds: int) -> None:
        """The first command is the unit."""
        interleave(commands, self.env, rounds)
        print(f"\n| {title} | ms | Ratio |\n|---|--:|--:|")
        for command in commands:
            ratio = command.median_ms / commands[0].median_ms
            print(f"| {command.name} | {command.median_ms:.1f} | {ratio:.2f} |", flush=True)


def commit(bench: Bench) -> None:
    sources = repos.real_sources()
    for size in (2_000, 100_000):
        files = {"crucible.toml": repos.AT_PUSH, **peers.CONFIG_FILES, **sources}
        files |= repos.filler(size - len(files))
        repo = repos.create(bench.folder / f"commit-{size}", bench.env, [files])
        for title, addition in (("Clean", repos.HONEST), ("Ten findings", repos.SHORTCUT)):
            repo.stage(repos.edited(sources, addition))
            has_shortcut = addition == repos.SHORTCUT
            commands = [
                Command("`git diff --cached -U0`", GIT_DIFF, repo.root),
                Command("crucible-gate", CHECK_STAGED, repo.root, int(has_shortcut)),
                *peers.on_staged(repo, list(sources), has_shortcut),
            ]
            bench.table(f"{title}, {size:,} files", commands, bench.rounds)


def added(bench: Bench) -> None:
    """Whole new files, with the debt that they hold: nothing can be left unparsed."""
    files = {"crucible.toml": repos.AT_PUSH, **repos.filler(2_000)}
    repo = repos.create(bench.folder / "added", bench.env, [files])
    repo.stage(repos.edited(repos.real_sources(), repos.SHORTCUT))
    commands = [
        Command("`git diff --cached -U0`", GIT_DIFF, repo.root),
        Command("crucible-gate", CHECK_STAGED, repo.root, 1),
        Command("ast-grep, handed the paths", [*peers.AST_GREP, "app"], repo.root, 1),
    ]
    bench.table("Ten new files with findings, 2,000 files", commands, bench.rounds)


def everything(bench: Bench) -> None:
    folder = bench.folder / "stdlib"
    for path in repos.stdlib_files():
        copy = folder / path.relative_to(repos.STDLIB)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    megabytes = sum(path.stat().st_size for path in repos.stdlib_files()) / 1e6
    commands = [
        Command("ast-grep, two rules", peers.AST_GREP, folder, 1),
        Command("crucible-gate, all rules", ["crucible-gate", "check", "--all"], folder, 1),
        Command("ruff, two rules", peers.RUFF, folder),
    ]
    bench.table(f"Python's standard library, {megabytes:.0f} MB", commands, 5)


def old_verdicts(model: str, count: int) -> dict[str, str]:
    """Copies of a real verdict, each about other files."""
    files: dict[str, str] = {}
    for number in range(count):
        files |= repos.record_file(model.replace('"app/', f'"old{number}/'))
    return files


def records(bench: Bench) -> None:
    sources = repos.real_sources()
    files = {"crucible.toml": "version = 1\n", **sources, **repos.filler(2_000)}
    commands = []
    for count in (0, 10_000):
        repo = repos.create(bench.folder / f"records-{count}", bench.env, [files])
        repo.stage(repos.edited(sources, repos.HONEST))
        refused = shutil.copytree(repo.root, bench.folder / f"unreviewed-{count}")
        repo.approve("--staged")
        files |= old_verdicts(next(repo.root.glob(".crucible/*/*")).read_text(), 10_000 - count)
        commands.append(Command(f"crucible-gate, {count:,} old records", CHECK_STAGED, repo.root))
        commands.append(Command(f"`git diff`, {count:,} old records", GIT_DIFF, repo.root))
        name = f"crucible-gate, {count:,} old records, no verdict yet"
        commands.append(Command(name, CHECK_STAGED, refused, 1))
    bench.table("A reviewed commit, 2,000 files", commands, bench.rounds)


def old_verdicts_of_one_file(bench: Bench) -> None:
    edit = {hot_file.FILE: hot_file.version(-1)}
    sample = repos.create(bench.folder / "hot-model", bench.env, hot_file.history({}, 0))
    sample.stage(edit)
    sample.approve("--staged")
    model = json.loads(next(sample.root.glob(".crucible/*/*")).read_text())
    reply = bench.folder / "reply"
    reply.write_text("VERDICT: APPROVE - 0 ISSUES FOUND\n")
    review = "crucible-gate review"
    submit = f"{review} abort; {review} next && {review} submit --role extreme_adversary {reply}"
    tables: dict[str, list[Command]] = {}
    for count in (0, 2_000, 20_000):
        repo = repos.create(
            bench.folder / f"hot-{count}", bench.env, hot_file.history(model, count)
        )
        repo.stage(edit)
        reviewed = repos.Repo(bench.folder / f"hot-{count}-reviewed", bench.env)
        shutil.copytree(repo.root, reviewed.root)
        reviewed.approve("--staged")
        name = f"{count:,} old verdicts"
        for title, command in {
            "`check`, refused": Command(name, CHECK_STAGED, repo.root, 1),
            "`check`, reviewed": Command(name, CHECK_STAGED, reviewed.root),
            "`review next`": Command(name, [*review.split(), "next"], repo.root),
            "`review abort`, `next` and `submit`": Command(name, ["sh", "-c", submit], repo.root),
        }.items():
            tables.setdefault(title, []).append(command)
    for title, commands in tables.items():
        bench.table(title, commands, bench.rounds)


def scale(bench: Bench) -> None:
    base = {"crucible.toml": '[review]\nrequire = "off"\n'}
    texts = list(repos.real_sources().values())
    commands = []
    for size in (1_000, 10_000):
        sources = {f"app/{n // 100}/m{n}.py": f"{texts[n % 10]}N = {n}\n" for n in range(size)}
        repo = repos.create(bench.folder / f"change-{size}", bench.env, [base | sources])
        repo.stage(repos.edited(sources, repos.SHORTCUT))
        commands.append(Command(f"{size:,} files, each with a finding", CHECK_STAGED, repo.root, 1))

        count = size // 10
        sources = dict(list(sources.items())[:count])
        edits = [{name: text} for name, text in repos.edited(sources, repos.HONEST).items()]
        files = {"crucible.toml": "version = 1\n", **sources}
        repo = repos.create(bench.folder / f"push-{count}", bench.env, [files])
        for edit in edits:
            repo.stage(edit)
            repo.approve("--staged")
            repo.run("git", "commit", "-qm", "reviewed")
        check = ["crucible-gate", "check", "--range", f"HEAD~{count}..HEAD"]
        commands.append(Command(f"{count:,} reviewed commits", check, repo.root))
    interleave(commands, bench.env, 3)
    print("\n| Work | ms | Peak MB |\n|---|--:|--:|")
    for command in commands[::2] + commands[1::2]:
        peak = peak_megabytes(command, bench.env)
        print(f"| {command.name} | {command.median_ms:.0f} | {peak:.0f} |", flush=True)


PARTS: dict[str, Callable[[Bench], None]] = {
    "commit": commit,
    "added": added,
    "all": everything,
    "records": records,
    "hot-file": old_verdicts_of_one_file,
    "scale": scale,
}


def sealed_environment(folder: Path, binary: Path, peer_programs: Path) -> dict[str, str]:
    (folder / "bin").mkdir()
    shutil.copy(binary, folder / "bin" / "crucible-gate")
    (folder / ".gitconfig").write_text(
        "[user]\nname = B\nemail = b@example.invalid\n[gc]\nauto = 0\n"
    )
    path = os.pathsep.join([str(folder / "bin"), str(peer_programs), os.environ["PATH"]])
    return {"PATH": path, "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run only this part")
    parser.add_argument("--binary", type=Path, help="time this binary, and build none")
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--keep", type=Path, help="build the repositories in this new folder")
    options = parser.parse_args()
    if options.binary is None:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=PROJECT, check=True)
    binary = options.binary or PROJECT / "target" / "release" / "crucible-gate"
    peer_programs = peers.install(PROJECT / "target" / "bench-peers")
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        bench = Bench(folder, sealed_environment(folder, binary, peer_programs), options.rounds)
        for name in options.only or PARTS:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
