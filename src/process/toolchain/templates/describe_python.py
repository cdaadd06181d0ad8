"""Prints, as one line of JSON, what Faultline needs to know about the Python that runs it."""

from __future__ import annotations

import json
import site
import sys
from importlib import metadata
from pathlib import Path


def version_of(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def main() -> None:
    folders = [sys.prefix, sys.base_prefix, site.getusersitepackages(), *sys.path[1:]]
    facts = {
        "executable": sys.executable,
        "minor": sys.version_info.minor,
        "cocotb": version_of("cocotb"),
        "pytest": version_of("pytest"),
        "folders": [folder for folder in folders if Path(folder).is_dir()],
    }
    print(json.dumps(facts))


if __name__ == "__main__":
    main()
