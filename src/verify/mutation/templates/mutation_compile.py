"""`mutation_compile.py FOLDER` compiles Verilator's output, with the selector, into FOLDER/sim."""

import shutil
import sys
from pathlib import Path

from bench.sources import BuildError
from bench.verilator import COCOTB_MAIN, compile_simulator

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    shutil.copy(COCOTB_MAIN, folder / "cocotb_main.cpp")
    main = Path(shutil.copy(Path(__file__).with_name("selector.cpp"), folder))
    try:
        compile_simulator(folder, main, folder)
    except BuildError as error:
        sys.exit(str(error))
