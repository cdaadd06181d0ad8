# restore SAVED FILE puts back a file that is generated, and so not in git. Run your configure step above to have your own.
restore() {
  [ -e "$2" ] || { mkdir -p "$(dirname "$2")" && cp "$fuzzers/$1" "$2"; }
}
