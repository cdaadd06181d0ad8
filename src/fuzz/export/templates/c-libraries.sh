# The image that runs a fuzzer has only the C library, so any other shared library travels in $OUT/lib.
link_with_libraries() {
  link_fuzzer "$@" "-Wl,--disable-new-dtags,-rpath,\$ORIGIN/lib"
  mkdir -p "$OUT/lib"
  ldd "$OUT/$1" | sed -n 's/.* => \(\/.*\) (0x.*/\1/p' | while IFS= read -r library; do
    case "${library##*/}" in
      libc.* | libm.* | libdl.* | librt.* | libpthread.* | libresolv.* | libgcc_s.* | ld-*) ;;
      *) [ -e "$OUT/lib/${library##*/}" ] || cp -L "$library" "$OUT/lib/" ;;
    esac
  done
}
