/* Stands in for the header that the library's configure step writes. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_SNPRINTF 1
#define HAVE_STRDUP 1
#define HAVE_VSNPRINTF 1
#define strlcat _mxml_strlcat
#define strlcpy _mxml_strlcpy

size_t strlcat(char *to, const char *from, size_t size);
size_t strlcpy(char *to, const char *from, size_t size);
char *_mxml_strdupf(const char *format, ...);
char *_mxml_vstrdupf(const char *format, va_list arguments);
