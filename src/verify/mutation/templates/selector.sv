// Read once, before anything else is evaluated. It is not public, so no test can find it.
import "DPI-C" function int faultline_mutant();
int faultline_active = faultline_mutant();
