"""`mutation_compile.py FOLDER` compiles Verilator's output, with the selector, into FOLDER/sim."""

import os
import shutil
import sys
from pathlib import Path

from bench.cxx import compile_program
from bench.sources import BuildError
from bench.verilator import RUNTIME_CACHE_VARIABLE
from cocotb_tools import config

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    shutil.copy(config.share_dir / "lib/verilator/verilator.cpp", folder / "cocotb_main.cpp")
    main = Path(shutil.copy(Path(__file__).with_name("selector.cpp"), folder))
    libraries = [f"-Wl,-rpath,{config.libs_dir}", f"-L{config.libs_dir}", "-lcocotbvpi_verilator"]
    try:
        compile_program(folder, main, libraries, Path(os.getenv(RUNTIME_CACHE_VARIABLE) or folder))
    except BuildError as error:
        sys.exit(str(error))
