"""Compiles what Verilator emitted, in far less time than its own makefile takes.

Nearly all of a small build is Verilator's runtime and headers, which no design changes. They are
compiled once for each toolchain and kept. The design is then one translation unit, unoptimised,
since Python sets the pace of a simulation.
"""

import contextlib
import fcntl
import hashlib
import os
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.sources import BuildError, identity_of, run_tool

JOBS = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 4, 8)
# Bytes of C++: less is not worth a compiler of its own, and more takes too much memory.
SMALLEST_UNIT = 400_000
LARGEST_UNIT = 4_000_000

_HEADERS = ["verilated.h", "verilated_cov.h", "verilated_dpi.h", "verilated_vpi.h"]
_HEADERS += ["verilated_vcd_c.h", "verilated_syms.h"]

_C_FUNCTION = re.compile(r"undefined reference to .(\w+)'")

# Members of the model's class, which also gets a reference named after each port.
_MEMBERS = "contextp|eval|eval_step|eval_end_step|final|name|rootp|threads|trace"
_CLASHING_PORT = re.compile(
    rf"^ *(VL_\w+\(&({_MEMBERS}),.*|, ({_MEMBERS})\{{vlSymsp->TOP\..*)$", re.MULTILINE
)

# What the fields of Recipe are, in the words of Verilator's makefile.
_MAKE_VARIABLES = [
    "$(CXX) $(CXXFLAGS) $(filter-out -MMD,$(CPPFLAGS))",
    "$(LINK) $(LDFLAGS)",
    "$(LDLIBS)",
    "$(addsuffix .cpp,$(VM_FAST) $(VM_SLOW))",
    "$(patsubst %,$(VERILATOR_ROOT)/include/%.cpp,$(VM_GLOBAL_FAST) $(VM_GLOBAL_SLOW))",
]


@dataclass(frozen=True)
class Recipe:
    """How this installation of Verilator would build a design."""

    compiler: list[str]
    linker: list[str]
    libraries: list[str]
    design_files: list[str]
    runtime_files: list[str]


def compile_program(folder: Path, main: Path, link_flags: list[str], cache: Path) -> Path:
    """Compile Verilator's output in `folder` with `main`. The runtime is kept in `cache`."""
    _drop_clashing_ports(folder)
    recipe = _read_recipe(folder)
    header, runtime = _prepare_runtime(recipe, cache)
    units = _write_units(folder, [main, *(folder / name for name in recipe.design_files)])
    compiler = [*recipe.compiler, "-O0", "-w", "-pipe", "-include", str(header), "-c"]
    with ThreadPoolExecutor(JOBS) as pool:
        list(pool.map(lambda unit: run_tool([*compiler, unit.name], folder), units))
    objects = [str(path) for path in (*(unit.with_suffix(".o") for unit in units), *runtime)]
    command = [*recipe.linker, *objects, *link_flags, *recipe.libraries, "-s", "-o", "sim"]
    try:
        run_tool(command, folder)
    except BuildError as error:
        imported = sorted(set(_C_FUNCTION.findall(str(error))))
        if not imported:
            raise
        raise BuildError(
            f"The design calls {', '.join(imported)} through DPI, and the testbench compiles no C."
            " Switch those calls off with a macro or a parameter, or model them in Verilog."
        ) from error
    return folder / "sim"


def _drop_clashing_ports(folder: Path) -> None:
    """A port called `trace`, say, would not compile. cocotb reaches ports by another way."""
    for file in (folder / "Vtop.h", folder / "Vtop.cpp"):
        file.write_text(_CLASHING_PORT.sub("", file.read_text("latin-1")), "latin-1")


def _read_recipe(folder: Path) -> Recipe:
    lines = [f"$(info ={variables})" for variables in _MAKE_VARIABLES]
    (folder / "recipe.mk").write_text("\n".join(["include Vtop.mk", *lines, "nothing: ;\n"]))
    output = run_tool(["make", "-s", "-f", "recipe.mk", "nothing"], folder)
    return Recipe(*(shlex.split(line[1:]) for line in output.split("\n") if line.startswith("=")))


def _prepare_runtime(recipe: Recipe, cache: Path) -> tuple[Path, list[Path]]:
    """The precompiled header and the runtime's objects. Nothing of a design goes into them."""
    compiler = shutil.which(recipe.compiler[0])
    if compiler is None:
        raise BuildError(f"Verilator builds with {recipe.compiler[0]}, which is not on PATH.")
    toolchain = (recipe.compiler, identity_of(compiler), identity_of(recipe.runtime_files[0]))
    folder = cache / f"runtime-{hashlib.sha256(repr(toolchain).encode()).hexdigest()[:16]}"
    header = folder / "runtime.h"
    objects = {folder / f"{Path(file).stem}.o": ["-c", file] for file in recipe.runtime_files}
    targets = {**objects, folder / "runtime.h.gch": ["-x", "c++-header", str(header)]}

    def make(target: Path) -> None:
        partial = target.with_name(f"partial-{target.name}")
        run_tool([*recipe.compiler, "-O0", "-w", *targets[target], "-o", str(partial)], folder)
        partial.replace(target)

    if not all(path.exists() for path in (header, *targets)):
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("w") as lock, ThreadPoolExecutor(JOBS) as pool:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (header.exists() and (folder / "runtime.h.gch").exists()):
                header.write_text("".join(f'#include "{name}"\n' for name in _HEADERS))
                (folder / "runtime.h.gch").unlink(missing_ok=True)
            list(pool.map(make, [target for target in targets if not target.exists()]))
    # Faultline clears its cache by age. Tests see the cache read-only.
    with contextlib.suppress(OSError):
        os.utime(folder)
    return header, list(objects)


def _write_units(folder: Path, files: list[Path]) -> list[Path]:
    """Gather the files into as few translation units as keep the cores busy."""
    sizes = {file: file.stat().st_size for file in files}
    total = sum(sizes.values())
    count = max(min(JOBS, total // SMALLEST_UNIT), total // LARGEST_UNIT + 1)
    groups: list[list[Path]] = [[] for _ in range(min(count, len(files)))]
    for file in sorted(files, key=lambda each: -sizes[each]):
        min(groups, key=lambda group: sum(sizes[each] for each in group)).append(file)
    units = [folder / f"unit{index}.cpp" for index in range(len(groups))]
    for unit, group in zip(units, groups, strict=True):
        unit.write_text("".join(f'#include "{file}"\n' for file in group), encoding="utf-8")
    return units
