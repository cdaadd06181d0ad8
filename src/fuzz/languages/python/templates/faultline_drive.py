"""Loads a harness and feeds it: see interpreted/protocol.ts. Takes a set-up file and a job."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

from faultline_driver.cover import cover
from faultline_driver.events import Setup, describe, send, silence_target
from faultline_driver.fuzz import fuzz
from faultline_driver.run import run_files
from faultline_reproduce import limit_memory, load_harness, use_roots


def main() -> None:
    given, job = (json.loads(Path(file).read_text("utf-8")) for file in sys.argv[1:3])
    setup = Setup(**given)
    silence_target()
    # Last, so that it shadows nothing and the project's own Atheris is taken first.
    sys.path.append(setup.atheris)
    if job["mode"] == "fuzz":
        import atheris  # noqa: F401

    scratch = os.getcwd()
    use_roots(setup.roots, setup.package)
    try:
        # A module may read the project's files as it loads.
        os.chdir(setup.workspace)
        entry, options = load_harness(job["harness"])
    except BaseException as error:
        send("loaded", thrown=describe(error))
        return
    os.chdir(scratch)

    if job["mode"] == "fuzz":
        fuzz(setup, job, entry, options)
        return
    limit_memory()
    send("loaded")
    if job["mode"] == "cover":
        cover(setup, job, entry)
    else:
        run_files(job, entry)


if __name__ == "__main__":
    main()
    # The project's threads and exit handlers could keep it alive.
    os._exit(0)
