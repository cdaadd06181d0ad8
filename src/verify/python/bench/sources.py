"""What the builds for every simulator share: clean copies of the RTL, and a few kept results."""

import fcntl
import hashlib
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench.design import DESIGN, folder_below, read_source

BUILDS_KEPT = 3


class BuildError(Exception):
    """The design did not compile."""


def read_sources() -> dict[str, bytes]:
    """The text of every file that is compiled or included, by its path from the workspace."""
    try:
        return {name: read_source(name) for name in DESIGN.sources.files + DESIGN.sources.includes}
    except OSError as error:
        raise BuildError(f"Cannot read {error.filename}: {error.strerror}.") from error


def identity_of(file: str | Path) -> tuple[str, int, int]:
    """What changes when an installed file is replaced."""
    path = Path(file).resolve()
    return str(path), path.stat().st_size, path.stat().st_mtime_ns


def run_tool(command: list[str], cwd: Path) -> str:
    """Run one step of a build, and return what it printed."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(command, cwd=cwd, capture_output=True, errors="replace", check=False)
    except OSError as error:
        raise BuildError(f"Cannot run {name}: {error.strerror}. Put it on PATH.") from error
    if done.returncode != 0:
        raise BuildError(f"{name} could not build the design:\n{done.stderr[-4000:]}")
    return done.stdout


def build_once(
    cache: Path, kind: str, recipe: object, files: dict[str, bytes], make: Callable[[Path], Path]
) -> Path:
    """What `make` builds from a folder with these files, unless `cache` has it for this recipe."""
    program = cache / f"{kind}-{hashlib.sha256(repr((recipe, files)).encode()).hexdigest()[:16]}"
    if program.exists():
        return program
    cache.mkdir(parents=True, exist_ok=True)
    # The workers of pytest-xdist all ask at once. One builds, and the others wait for it.
    with (cache / f"{kind}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            _build(program, files, make)
            builds = sorted(cache.glob(f"{kind}-*"), key=lambda path: path.stat().st_mtime)
            for old in builds[:-BUILDS_KEPT]:
                old.unlink(missing_ok=True)
    return program


def _build(program: Path, files: dict[str, bytes], make: Callable[[Path], Path]) -> None:
    # Make cannot work in a path with spaces, so the build uses copies in a temporary folder.
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        copies = folder_below(Path(folder), [*files, *DESIGN.sources.include_dirs])
        for name in DESIGN.sources.include_dirs:
            (copies / name).mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            (copies / name).parent.mkdir(parents=True, exist_ok=True)
            (copies / name).write_bytes(data)
        partial = program.with_name(f"partial-{Path(folder).name}")
        shutil.move(make(copies), partial)
        partial.replace(program)
