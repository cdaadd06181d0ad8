
/* Added by the export: the folder that the fuzzer runs in may be read-only. */
#ifndef faultline_file
#ifdef __cplusplus
extern "C"
#endif
const char *faultline_temporary(const char *name);
#define faultline_file(name, input) faultline_file(faultline_temporary(name), input)
#endif
