#!/bin/bash
# Builds the fuzzers into $OUT. Written by `faultline export`, which does not overwrite this file once you edit it.
set -euo pipefail

project="$SRC"/{{project}}
[ -d "$project" ] || project=$PWD
fuzzers="$(cd "$(dirname "$0")" && pwd)/fuzzers"
[ -d "$fuzzers" ] || fuzzers="$project/.clusterfuzzlite/fuzzers"
mkdir -p "$WORK" "$OUT"
cd "$project"

{{commands}}
