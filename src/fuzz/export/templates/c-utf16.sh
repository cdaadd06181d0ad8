# Clang cannot read UTF-16, so the build uses a copy of the project in which those files are converted.
rm -rf "$WORK/project" && cp -R . "$WORK/project" && cd "$WORK/project"
from_utf16() {
  iconv -f UTF-16 -t UTF-8 "$1" > "$WORK/converted" && cp "$WORK/converted" "$1"
}
