#!/bin/sh
# Builds the harness against today's sources and runs it on the saved input. Needs only clang.
# Exits 1 while the bug is there, 0 once it is fixed, and 2 if the build fails.
finding=$(cd "$(dirname "$0")" && pwd)
cd "$finding"/{{workspace}} || exit 2
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
default_compiler={{compiler}}
CC=${CC:-$default_compiler}

{{commands}}

cd "$scratch" || exit 2
ASAN_OPTIONS={{options}} ./fuzzer {{arguments}} "$finding/input" || exit 1
