"""`python -m bench FOLDER` builds the simulation into FOLDER and runs no test."""

import sys
from pathlib import Path

from bench.verilator import BuildError, build

if __name__ == "__main__":
    try:
        build(Path(sys.argv[1]))
    except BuildError as error:
        sys.exit(str(error))
