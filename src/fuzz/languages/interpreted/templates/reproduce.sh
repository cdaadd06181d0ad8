#!/bin/sh
# Runs the saved input through the harness, on today's sources. Needs only the project's own interpreter.
# Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell, as when the harness does not load.
finding=$(cd "$(dirname "$0")" && pwd)
cd "$finding"/{{workspace}} || exit 2
{{command}}
