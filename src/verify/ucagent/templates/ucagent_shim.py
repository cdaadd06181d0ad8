"""The base classes that UCAgent's users extend, for a Python that may not have UCAgent.

They stand in for UCAgent's own even where it is installed, since those need its running agent.
Its other modules are still imported from the installation.
"""

import importlib
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any

# What the checkers of one run leave for each other.
SHARED: dict[str, Any] = {}


class Checker:
    """A gate. A subclass need not call `__init__`."""

    workspace = ""
    dut_name = ""
    _need_human_check = False

    def __init__(self, *_arguments: Any, **_named: Any) -> None:
        pass

    def do_check(self, *arguments: Any, **named: Any) -> tuple[bool, object]:
        """Return whether the stage may close, and a message."""
        raise NotImplementedError(f"{type(self).__name__} needs a do_check method.")

    def on_init(self) -> "Checker":
        """Called once the workspace is known."""
        return self

    def set_workspace(self, workspace: str) -> "Checker":
        self.workspace = workspace
        return self

    def get_path(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.workspace, path))

    def get_relative_path(self, path: str, target: str = "") -> str:
        return os.path.relpath(self.get_path(path), self.get_path(target or ""))

    def set_extra(self, **attributes: Any) -> "Checker":
        vars(self).update(attributes)
        return self

    def set_human_check_needed(self, need: bool) -> None:
        self._need_human_check = need

    def is_human_check_needed(self) -> bool:
        return self._need_human_check

    def update_dut_name(self, _cfg: object) -> None:
        """`dut_name` is always set."""

    def set_check_process(self, _process: object, _timeout: object) -> "Checker":
        """Whatever a check starts ends with it, so nothing needs noting."""
        return self

    def smanager_set_value(self, key: str, value: object) -> None:
        SHARED[key] = value

    def smanager_get_value(self, key: str, default: object = None) -> Any:
        return SHARED.get(key, default)


class Field:
    """As much of pydantic's Field as describes an argument."""

    def __init__(self, default: Any = ..., **facts: Any) -> None:
        self.default = default
        self.default_factory = facts.get("default_factory")
        self.description = facts.get("description")


def is_field(value: object) -> bool:
    """Whether this is pydantic's Field, or the stand-in."""
    return hasattr(value, "default_factory") and hasattr(value, "description")


def default_of(field: Any) -> Any:
    """A field's default, or `...` if it is required."""
    if field.default_factory:
        return field.default_factory()
    return ... if type(field.default).__name__ == "PydanticUndefinedType" else field.default


class UCTool:
    """A tool for the model."""

    name = ""
    description = ""
    args_schema: Any = None

    def __init__(self, **attributes: Any) -> None:
        for name in dir(type(self)):
            if is_field(field := getattr(type(self), name)):
                setattr(self, name, default_of(field))
        vars(self).update(attributes)

    def _run(self, *arguments: Any, **named: Any) -> object:
        raise NotImplementedError(f"{type(self).__name__} needs a _run method.")

    def put_alive_data(self, _data: object) -> None:
        """Only the result is shown."""


class BaseModel:
    """Stands in for pydantic's, as a holder of annotations."""


class Config(dict[str, Any]):
    """What a checker is given as `cfg`."""

    def get_value(self, key: str, default: object = None) -> Any:
        return self.get(key, default)

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def _log(message: object) -> None:
    print(message, file=sys.stderr)


def _provide(name: str, **members: object) -> None:
    """Make a module and its parents. An installed package of that name supplies the submodules."""
    parent, _, last = name.rpartition(".")
    if parent:
        _provide(parent)
    if name not in sys.modules:
        installed = importlib.util.find_spec(name)
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = list(
            (installed and installed.submodule_search_locations) or []
        )
        if parent:
            setattr(sys.modules[parent], last, sys.modules[name])
    vars(sys.modules[name]).update(members)


def install() -> None:
    """Make the imports at the top of a user's checker or tool work."""
    for name in ("ucagent.checkers", "ucagent.checkers.base"):
        _provide(name, Checker=Checker, UCChecker=Checker)
    for name in ("ucagent.tools", "ucagent.tools.uctool"):
        _provide(name, UCTool=UCTool, EmptyArgs=BaseModel)
    optional: dict[str, dict[str, object]] = {
        "ucagent.util.log": dict.fromkeys(("debug", "info", "warning", "error"), _log),
        "pydantic": {"BaseModel": BaseModel, "Field": Field},
        "langchain_core.tools.base": {"ArgsSchema": type},
        "langchain_core.callbacks": {"CallbackManagerForToolRun": type},
    }
    for name, members in optional.items():
        try:
            importlib.import_module(name)
        except ImportError:
            _provide(name, **members)
