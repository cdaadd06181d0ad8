#!/bin/sh
# Builds the harness against today's sources and runs it on the saved input. Needs only clang.
# Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell, as when the build fails.
finding=$(cd "$(dirname "$0")" && pwd)
cd "$finding"/{{workspace}} || exit 2
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
default_compiler={{compiler}}
CC=${CC:-$default_compiler}

{{commands}}

cd "$scratch" || exit 2
{{variables}}
./fuzzer {{arguments}} "$finding/input" 2>report
cat report >&2
grep -Eq {{pattern}} report && exit 1
grep -q 'LeakSanitizer has encountered a fatal error' report && exit 2
grep -Eq '^Executed |fuzz target exited' report || exit 2
