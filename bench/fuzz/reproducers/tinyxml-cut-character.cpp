#include "tinyxml.h"

int main() {
  TiXmlDocument().Parse("<a b=\"\xc3", 0, TIXML_ENCODING_UTF8);
  return 0;
}
