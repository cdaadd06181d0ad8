"""`python -m bench FOLDER` builds the simulation into FOLDER and runs no test."""

import sys
from pathlib import Path

from bench.design import DESIGN
from bench.simulators import SIMULATORS
from bench.sources import BuildError

if __name__ == "__main__":
    try:
        SIMULATORS[DESIGN.sources.simulator].build(Path(sys.argv[1]))
    except BuildError as error:
        sys.exit(str(error))
