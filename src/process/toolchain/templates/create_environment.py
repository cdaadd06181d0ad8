"""Creates a conda-forge environment on a machine that has no conda client.

It uses py-rattler, the conda project's own installer library.

Usage: create_environment.py LIBRARY_FOLDER PREFIX PACKAGE...
"""

from __future__ import annotations

import asyncio
import os
import sys


async def create(prefix: str, packages: list[str]) -> None:
    from rattler import VirtualPackage, install, solve

    print("Resolving", ", ".join(packages), flush=True)
    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    megabytes = sum(record.size or 0 for record in records) // 1_000_000
    print(f"Installing {len(records)} packages ({megabytes} MB)", flush=True)
    await install(records, target_prefix=prefix, show_progress=False)


def main() -> None:
    library_folder, prefix, *packages = sys.argv[1:]
    sys.path.insert(0, library_folder)
    status = 0
    try:
        asyncio.run(create(prefix, packages))
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        status = 1
    # Rattler's worker threads can crash an interpreter that is shutting down around them.
    os._exit(status)


if __name__ == "__main__":
    main()
