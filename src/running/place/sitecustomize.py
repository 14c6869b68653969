"""Points whatever leads into the work tree at the place, as Python starts.

It runs before every Python program in a place, so it imports nothing that is slow to load.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    from _typeshed.importlib import MetaPathFinderProtocol

WORK_TREE = os.path.realpath(os.environ.get("CRUCIBLE_WORK_TREE", os.devnull))
PLACE = os.environ.get("CRUCIBLE_PLACE", "")


def is_inside(path: str, folder: str) -> bool:
    return (path + os.sep).startswith(folder + os.sep)


def redirected(path: str) -> str:
    """`/repo/src` becomes `PLACE/src`. What is installed stays, also in `/repo/.venv`."""
    if "site-packages" in path or "dist-packages" in path or not os.path.isabs(path):
        return path
    real = os.path.realpath(path)
    if not is_inside(real, WORK_TREE) or is_inside(
        real, os.path.dirname(os.path.realpath(os.__file__))
    ):
        return path
    return PLACE + real[len(WORK_TREE) :]


class RedirectedFinder:
    """Wraps the import hook of an editable install, which knows the sources by their path in the work tree."""

    def __init__(self, finder: MetaPathFinderProtocol) -> None:
        self.finder = finder

    def __getattr__(self, name: str) -> object:
        return getattr(self.finder, name)

    def find_spec(
        self,
        name: str,
        path: Sequence[str] | None = None,
        target: ModuleType | None = None,
    ) -> ModuleSpec | None:
        spec = self.finder.find_spec(name, path, target)
        if spec is None or not spec.origin or redirected(spec.origin) == spec.origin:
            return spec
        if not os.path.exists(redirected(spec.origin)):
            return None
        from importlib.util import spec_from_file_location

        return spec_from_file_location(name, redirected(spec.origin))


def redirect_finders() -> None:
    for position, finder in enumerate(sys.meta_path):
        module = sys.modules.get(getattr(finder, "__module__", ""))
        if (
            module is None
            or "editable" not in module.__name__
            or not hasattr(finder, "find_spec")
        ):
            continue
        sys.meta_path[position] = RedirectedFinder(finder)
        # setuptools keeps these tables, which also name packages that only the place has.
        mapping = getattr(module, "MAPPING", {})
        mapping.update({name: redirected(path) for name, path in mapping.items()})
        namespaces = getattr(module, "NAMESPACES", {})
        namespaces.update(
            {
                name: [redirected(path) for path in paths]
                for name, paths in namespaces.items()
            }
        )


def load_the_hidden_module() -> None:
    """Runs the `sitecustomize` that would have run without this one."""
    here = os.path.dirname(__file__)
    for folder in sys.path[sys.path.index(here) + 1 :] if here in sys.path else []:
        file = os.path.join(folder, "sitecustomize.py")
        if folder != here and os.path.isfile(file):
            import runpy

            runpy.run_path(file, run_name="sitecustomize")
            return


if PLACE:
    sys.path[:] = [redirected(folder) for folder in sys.path]
    redirect_finders()
load_the_hidden_module()
