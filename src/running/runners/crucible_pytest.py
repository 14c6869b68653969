"""A pytest plug-in that runs the selected tests, and writes one line of JSON for each result."""

from __future__ import annotations

import glob
import json
import os
import sys
from typing import TYPE_CHECKING
from urllib.parse import unquote

if TYPE_CHECKING:
    from pytest import CollectReport, Config, Item, TestReport

HERE = os.path.dirname(__file__)
WORK_TREE = os.environ.get("CRUCIBLE_WORK_TREE")


def is_inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def write(**fields: str) -> None:
    # Opened for each line, so that a test which ends the process loses nothing.
    with open(os.path.join(HERE, "report"), "a", encoding="utf-8") as report:
        report.write(json.dumps(fields) + "\n")


def failure_text(report: CollectReport | TestReport) -> str:
    """The error itself, which pytest marks with `E`, without the source around it."""
    text = str(report.longrepr)
    return (
        "\n".join(line[1:] for line in text.splitlines() if line.startswith("E "))
        or text
    )


def installed_copies() -> set[str]:
    """The files that `pip install .` copied from the work tree."""
    files: set[str] = set()
    for folder in sys.path:
        for origin_file in glob.glob(
            os.path.join(glob.escape(folder), "*.dist-info", "direct_url.json")
        ):
            with open(origin_file, encoding="utf-8") as text:
                origin = json.load(text)
            is_copy = "dir_info" in origin and not origin["dir_info"].get("editable")
            if is_copy and is_inside(unquote(origin["url"]), f"file://{WORK_TREE}"):
                with open(
                    os.path.join(os.path.dirname(origin_file), "RECORD"),
                    encoding="utf-8",
                ) as record:
                    names = [
                        line.split(",")[0]
                        for line in record
                        if not line.startswith("..")
                    ]
                files.update(
                    os.path.join(os.path.realpath(folder), name) for name in names
                )
    return files


def foreign_modules(work_tree: str) -> list[str]:
    """The project's modules that were loaded from anywhere but the place."""
    copies = installed_copies()
    found = []
    for module in list(sys.modules.values()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if (
            not isinstance(file, str)
            or not file.endswith(".py")
            or is_inside(file, os.path.dirname(os.__file__))
        ):
            continue
        is_installed = (
            "site-packages" in file
            or "dist-packages" in file
            or module is sys.modules["__main__"]
        )
        if is_installed and not copies:
            continue
        real = os.path.realpath(file)
        if real in copies or (
            not is_installed
            and is_inside(real, work_tree)
            and "site-packages" not in real
        ):
            found.append(real)
    return found


class Reporter:
    def __init__(self, config: Config) -> None:
        self.root = str(config.rootpath)
        # Under pytest-xdist, the first process hears every worker's results.
        self.is_worker = hasattr(config, "workerinput")
        with open(os.path.join(HERE, "selected.json"), encoding="utf-8") as text:
            self.selected: list[str] = json.load(text)

    def result(self, node: str, outcome: str, detail: str = "") -> None:
        file, _, name = node.partition("::")
        if not self.is_worker:
            write(
                file=os.path.join(self.root, file),
                name=name,
                outcome=outcome,
                detail=detail,
            )

    def ignores(self, path: str) -> bool | None:
        """`None` leaves the answer to the project's own settings and hooks."""
        if not self.selected or path.endswith("__init__.py"):
            return None
        return (
            None
            if any(
                is_inside(path, one) or is_inside(one, path) for one in self.selected
            )
            else True
        )

    def pytest_itemcollected(self, item: Item) -> None:
        self.result(item.nodeid, "collected")

    def pytest_collectreport(self, report: CollectReport) -> None:
        if report.failed:
            self.result(
                report.nodeid.partition("::")[0], "did-not-build", failure_text(report)
            )
        elif report.skipped and "::" not in report.nodeid:
            self.result(report.nodeid, "skipped")

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.result(nodeid, "started")

    def pytest_runtest_logreport(self, report: TestReport) -> None:
        if report.failed:
            self.result(report.nodeid, "failed", failure_text(report))
        elif report.skipped:
            self.result(report.nodeid, "skipped")
        elif report.passed and report.when == "call":
            self.result(report.nodeid, "passed")

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        foreign = foreign_modules(os.path.realpath(WORK_TREE)) if WORK_TREE else []
        write(
            outcome="foreign" if foreign else "finished",
            file=foreign[0] if foreign else "",
        )


class ReporterFromPytest7(Reporter):
    def pytest_ignore_collect(self, collection_path: os.PathLike[str]) -> bool | None:
        return self.ignores(str(collection_path))


class ReporterBeforePytest7(Reporter):
    def pytest_ignore_collect(self, path: os.PathLike[str]) -> bool | None:
        return self.ignores(str(path))


def pytest_configure(config: Config) -> None:
    is_recent = hasattr(sys.modules["pytest"], "version_tuple")
    config.pluginmanager.register(
        (ReporterFromPytest7 if is_recent else ReporterBeforePytest7)(config)
    )
