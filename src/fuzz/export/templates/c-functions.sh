# Each of these variables holds several words.
read -r -a c_compiler <<< "$CC ${CFLAGS:-}"
read -r -a cxx_compiler <<< "$CXX ${CXXFLAGS:-}"
read -r -a engine <<< "$LIB_FUZZING_ENGINE"

# compile_c OBJECT SOURCE FLAG... The driver defines the entry point, and calls the harness by this other name.
compile_c() {
  "${c_compiler[@]}" -DLLVMFuzzerTestOneInput=faultline_harness -fcommon "${@:3}" -c "$2" -o "$WORK/$1"
}

compile_cxx() {
  "${cxx_compiler[@]}" -DLLVMFuzzerTestOneInput=faultline_harness "${@:3}" -c "$2" -o "$WORK/$1"
}

# link_fuzzer NAME OBJECT... LIBRARY...
link_fuzzer() {
  "${cxx_compiler[@]}" -Wl,--wrap=exit "${@:2}" "${engine[@]}" -o "$OUT/$1"
}
