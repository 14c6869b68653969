"""Times each `agent-hook` answer against `git diff --cached -U0` in a small repository.

Usage: python3 tests/agents/hook_cost.py target/release/crucible-gate
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES, STAGED, RUNS = 200, 10, 200
SOURCE = "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(60))


def tool(event: str, name: str, **arguments: str) -> dict[str, object]:
    return {"hook_event_name": event, "tool_name": name, "tool_input": arguments}


PAYLOADS: dict[str, dict[str, object]] = {
    "before a command": tool("PreToolUse", "Bash", command="git add -A && git commit -m x"),
    "before an edit": tool("PreToolUse", "Write", file_path="m0.py", content=SOURCE),
    "after a clean edit": tool("PostToolUse", "Write", file_path="m0.py"),
    "after an edit with a finding": tool("PostToolUse", "Write", file_path="m1.py"),
    "start": {"hook_event_name": "SessionStart"},
    "stop": {"hook_event_name": "Stop", "stop_hook_active": True},
}


def run(words: list[str], stdin: str = "") -> float:
    sealed = {"PATH": os.environ["PATH"], "HOME": os.getcwd()}
    start = time.perf_counter()
    subprocess.run(words, input=stdin.encode(), env=sealed, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def make_repository() -> None:
    Path("crucible.toml").write_text("version = 1\n")
    for number in range(FILES):
        Path(f"m{number}.py").write_text(f"# {number}\n{SOURCE}")
    commit = "git -c user.name=t -c user.email=t@example.invalid commit -qm start"
    run(["sh", "-c", f"git init -q && git add . && {commit}"])
    for number in range(STAGED):
        added = "import os  # noqa\n" if number == 1 else "LIMIT = 1\n"
        Path(f"m{number}.py").write_text(f"# {number}\n{SOURCE}{added}")
    # Git reads again every file that is as new as the index.
    time.sleep(1.1)
    run(["git", "add", "."])


def measure(hook: list[str], name: str, payload: dict[str, object]) -> None:
    text = json.dumps(payload)
    pairs = [(run(hook, text), run(["git", "diff", "--cached", "-U0"])) for _ in range(RUNS)]
    ours, git = (statistics.median(side) * 1000 for side in zip(*pairs, strict=True))
    print(f"{name:42} {ours:5.1f} ms, git {git:4.1f} ms, ratio {ours / git:.1f}")


def main() -> None:
    hook = [str(Path(sys.argv[1]).resolve()), "agent-hook", "claude"]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        make_repository()
        for name, payload in PAYLOADS.items():
            measure(hook, name, payload)
        # An edit that is not staged has to be hashed too.
        with Path("m1.py").open("a") as file:
            file.write("LIMIT = 1\n")
        for name in ("after an edit with a finding", "stop"):
            measure(hook, f"{name}, not staged", PAYLOADS[name])


if __name__ == "__main__":
    main()
