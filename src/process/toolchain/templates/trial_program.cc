// Uses the parts of the C++ library that a Verilator model does.
#include <string>
#include <thread>

int main() { return static_cast<int>(std::string().size()); }
