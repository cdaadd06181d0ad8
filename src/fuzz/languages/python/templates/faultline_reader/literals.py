"""First inputs and words for the fuzzer, from tests, docstrings, literals and patterns."""

from __future__ import annotations

import ast
import contextlib
import json
import random
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from .outline import last_name
from .project import Symbol
from .reachable import Reach
from .uses import examples_in, uses_of

MOST_TEST_FILES = 40
MOST_PER_GROUP = 400
LARGEST_SAMPLE = 4096
LONGEST_WORD = 32
MATCHES_PER_PATTERN = 6
MOST_PATTERNS = 60
MOST_REPEATS = 64
MESSAGE = re.compile(rb"\w \w+ \w")
QUOTED = re.compile(r"``([^`\n]+)``|\"([^\"\n]+)\"|'([^'\n]+)'")
CATEGORIES = {
    "DIGIT": "0123456789",
    "SPACE": " ",
    "WORD": "abZ_1",
    "NOT_WORD": "-",
    "LINEBREAK": "\n",
}


def _literals(nodes: Iterable[ast.AST]) -> Iterator[bytes]:
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, (str, bytes)) and node.value:
            yield (
                node.value if isinstance(node.value, bytes) else node.value.encode(errors="ignore")
            )


def _as_json(nodes: Iterable[ast.AST]) -> Iterator[bytes]:
    """A harness reads a dictionary as JSON."""
    for node in nodes:
        if isinstance(node, ast.Dict):
            with contextlib.suppress(ValueError, TypeError):
                yield json.dumps(ast.literal_eval(node)).encode()


def _match_of(pattern: Any, chance: random.Random) -> str:
    """Some text that a parsed pattern is likely to match."""
    text = ""
    for operation, value in pattern:
        name = str(operation)
        if name == "LITERAL":
            text += chr(value)
        elif name in ("ANY", "NOT_LITERAL") or (name == "IN" and str(value[0][0]) == "NEGATE"):
            text += chance.choice("ax1")
        elif name == "IN":
            text += _match_of([chance.choice(value)], chance)
        elif name == "RANGE":
            text += chr(chance.randint(*value))
        elif name == "CATEGORY":
            text += chance.choice(CATEGORIES.get(str(value).removeprefix("CATEGORY_"), "a"))
        elif name == "BRANCH":
            text += _match_of(chance.choice(value[1]), chance)
        elif name == "SUBPATTERN":
            text += _match_of(value[-1], chance)
        elif name.endswith("_REPEAT"):
            least, most, inner = value
            count = min(chance.randint(least, min(most, least + 2)), MOST_REPEATS)
            text += "".join(_match_of(inner, chance) for _ in range(count))
    return text[:LARGEST_SAMPLE]


def _matches(source: bytes) -> Iterator[bytes]:
    """Coverage cannot guide a fuzzer through a regular expression, so it is given the way."""
    parser = vars(re).get("_parser") or vars(re)["sre_parse"]
    text = source.decode(errors="ignore")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            pattern = parser.parse(text, re.VERBOSE if "\n " in text else 0)
    except (re.error, OverflowError, RecursionError):
        return
    chance = random.Random(0)
    for _ in range(MATCHES_PER_PATTERN):
        yield _match_of(pattern, chance).encode(errors="ignore")


def _reached_nodes(reach: Reach) -> list[ast.AST]:
    """Without docstrings and messages of errors."""
    nodes: list[ast.AST] = []
    waiting: list[ast.AST] = [each.node for each in reversed(reach.values)]
    waiting += [node for each in reversed(reach.functions) for node in each.node.body]
    while waiting:
        node = waiting.pop()
        is_prose = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not is_prose and not isinstance(node, ast.Raise):
            nodes.append(node)
            waiting += ast.iter_child_nodes(node)
    return nodes


def _pattern_matches(nodes: list[ast.AST]) -> list[bytes]:
    sources = [
        each for each in _literals(nodes) if re.search(rb"\\[dws]|\[.+\][*+{]|\(\?[P:]", each)
    ]
    for node in nodes:
        if isinstance(node, ast.Call) and last_name(getattr(node.func, "value", None)) == "re":
            sources += _literals(node.args[:1])
    return [
        match for each in list(dict.fromkeys(sources))[:MOST_PATTERNS] for match in _matches(each)
    ]


def _numbers(nodes: list[ast.AST]) -> Iterator[bytes]:
    """Constants of four bytes, which may be magic numbers in either order."""
    for node in nodes:
        if (
            isinstance(node, ast.Constant)
            and isinstance(node.value, int)
            and 1 << 24 <= node.value < 1 << 32
        ):
            yield from (node.value.to_bytes(4, "big"), node.value.to_bytes(4, "little"))


def _distinct(items: Iterable[bytes], longest: int) -> list[bytes]:
    return [each for each in dict.fromkeys(items) if 0 < len(each) <= longest]


def samples_and_words(target: Symbol, reach: Reach) -> tuple[list[bytes], list[bytes]]:
    nodes = _reached_nodes(reach)
    matches = _pattern_matches(nodes)
    plain = [each for each in _literals(nodes) if not MESSAGE.search(each)]
    words = _distinct([*_numbers(nodes), *plain, *matches], LONGEST_WORD)

    owner = target.owner
    doc = (
        f"{target.doc}\n{owner.doc if owner else ''}\n{ast.get_docstring(target.module.tree) or ''}"
    )
    mentioning = target.module.project.mentioning((owner or target).node.name)
    tests = [module for module in mentioning if module.is_test][:MOST_TEST_FILES]
    groups: list[Iterable[bytes]] = [
        _literals(node for use in uses_of(target) for node in ast.walk(use.call)),
        _as_json(node for use in uses_of(target) for node in use.call.args),
        _literals(node for tree in examples_in(doc) for node in ast.walk(tree)),
        ("".join(parts).encode(errors="ignore") for parts in QUOTED.findall(doc)),
        matches,
        _literals(node for module in tests for node in ast.walk(module.tree)),
        words[:100],
    ]
    samples = [
        each for group in groups for each in _distinct(group, LARGEST_SAMPLE)[:MOST_PER_GROUP]
    ]
    return _distinct(samples, LARGEST_SAMPLE), words
