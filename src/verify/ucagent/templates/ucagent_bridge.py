"""Loads one of the user's classes and describes, checks or calls it. JSON in, one line out."""

import importlib
import inspect
import json
import os
import re
import sys
import traceback
from typing import Any

import ucagent_shim as shim

MARK = "faultline-result:"
# LangChain fills these in itself.
NOT_ARGUMENTS = ("self", "run_manager", "config", "callbacks")
JSON_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
JSON_TYPES |= {"list": "array", "dict": "object"}


def accepted(function: Any, offered: dict[str, Any]) -> dict[str, Any]:
    """Those of the offered arguments that a function takes."""
    parameters = inspect.signature(function).parameters
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    return {name: value for name, value in offered.items() if takes_any or name in parameters}


def create(request: dict[str, Any]) -> Any:
    """An instance, with what it had stored in itself by the end of its last call."""
    module, _, name = request["target"].rpartition(".")
    cls = getattr(importlib.import_module(module), name)
    base = shim.Checker if request["kind"] == "checker" else shim.UCTool
    if not (isinstance(cls, type) and issubclass(cls, base)):
        raise TypeError(f"{name} must extend {'UCChecker' if base is shim.Checker else 'UCTool'}.")
    instance: Any
    if base is shim.UCTool:
        instance = cls()
    else:
        names = {"DUT": os.environ["FAULTLINE_DUT"], "OUT": os.environ["FAULTLINE_OUT"]}
        shim.Checker.dut_name = names["DUT"]
        instance = cls(**accepted(cls, {"cfg": shim.Config(_temp_cfg=names)}) | request["args"])
        instance.set_extra(**request["extra"])
        instance.set_workspace(os.getcwd())
    shim.SHARED.update(request["shared"])
    if base is shim.Checker and request["action"] == "run":
        instance.on_init()
    vars(instance).update(request["state"])
    return instance


def arguments_of(tool: Any) -> dict[str, tuple[Any, Any, str]]:
    """Each argument's type, default (`...` if it has none) and description."""
    schema = tool.args_schema
    if hasattr(schema, "model_fields"):
        fields = schema.model_fields.items()
        return {name: (f.annotation, shim.default_of(f), f.description or "") for name, f in fields}
    if schema is not None:
        found = {}
        for cls in reversed(schema.__mro__):
            for name, annotation in inspect.get_annotations(cls).items():
                value: Any = getattr(schema, name, ...)
                field = value if shim.is_field(value) else shim.Field(value)
                found[name] = (annotation, shim.default_of(field), field.description or "")
        return found
    return {
        name: (each.annotation, ... if each.default is each.empty else each.default, "")
        for name, each in inspect.signature(tool._run).parameters.items()
        if name not in NOT_ARGUMENTS and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }


def describe_tool(tool: Any) -> dict[str, Any]:
    """What the model is told of a tool."""

    def json_type(annotation: Any) -> str:
        words = re.findall(r"\w+", str(annotation).lower())
        return next((JSON_TYPES[word] for word in words if word in JSON_TYPES), "any")

    return {
        "name": tool.name or type(tool).__name__,
        "description": tool.description or inspect.getdoc(tool),
        "parameters": [
            {"name": name, "type": json_type(kind), "required": default is ..., "description": text}
            for name, (kind, default, text) in arguments_of(tool).items()
        ],
    }


def as_text(message: object) -> str:
    """A message may be any value, and is often `{"error": text}`."""
    if isinstance(message, dict) and len(message) == 1:
        message = next(iter(message.values())) if {"error", "message"} & set(message) else message
    if isinstance(message, str):
        return message
    return json.dumps(message, indent=1, ensure_ascii=False, default=str)


def storable(values: dict[str, Any]) -> dict[str, Any]:
    """Those values that come back from JSON as they were."""

    def survives(value: object) -> bool:
        try:
            copy = json.loads(json.dumps(value, allow_nan=False))
        except (TypeError, ValueError):
            return False
        return type(copy) is type(value) and bool(copy == value)

    return {name: value for name, value in values.items() if survives(value)}


def run(instance: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Run a check or a tool."""
    if isinstance(instance, shim.UCTool):
        known = arguments_of(instance).items()
        defaults = {name: default for name, (_, default, _) in known if default is not ...}
        return {"passed": True, "message": as_text(instance._run(**defaults | given))}
    result = instance.do_check(**accepted(instance.do_check, {"timeout": 0}))
    if not isinstance(result, (tuple, list)) or len(result) != 2:
        raise TypeError(f"do_check must return (passed, message), not {result!r}.")
    passed, message = result
    note = getattr(instance, "pass_msg" if passed else "fail_msg", None)
    return {
        "passed": bool(passed),
        "message": as_text(message) + (f"\n{note}" if note else ""),
        "review": instance.is_human_check_needed(),
    }


def answer(request: dict[str, Any]) -> dict[str, Any]:
    """The reply to one request."""
    instance = create(request)
    if request["action"] == "describe":
        return describe_tool(instance) if request["kind"] == "tool" else {}
    result = run(instance, request["args"])
    return result | {"state": storable(vars(instance)), "shared": storable(shim.SHARED)}


def explain(error: BaseException) -> str:
    """The error, with the user's part of its traceback."""
    ours = os.path.dirname(__file__)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith((ours, "<"))]
    lines = traceback.format_list(own[-3:]) + traceback.format_exception_only(type(error), error)
    return "".join(lines).replace(f"{os.getcwd()}/", "").rstrip()


if __name__ == "__main__":
    received = json.load(sys.stdin)
    sys.path[1:1] = [os.path.abspath(folder) for folder in received["folders"]]
    os.environ["UCAGENT_WORKSPACE"] = os.getcwd()
    try:
        shim.install()
        reply = answer(received)
    except (Exception, SystemExit) as failure:
        reply = {"error": explain(failure)}
    print(f"\n{MARK}{json.dumps(reply)}")
