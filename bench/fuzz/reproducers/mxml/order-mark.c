#include "mxml.h"

int main(void) {
  mxmlDelete(mxmlLoadString(mxmlNewXML("1.0"), "\xff\xfe\xff", MXML_OPAQUE_CALLBACK));
  return 0;
}
