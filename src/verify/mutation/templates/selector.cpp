// Holds the number of the active mutant where Python never sees it. Each time the simulator forks,
// the child takes a number from a pipe and closes the pipe, before any other code runs in it.

#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

#define main cocotb_main
#include "cocotb_main.cpp"
#undef main

static int active_mutant = -1;
static int number_pipe = -1;

static void take_number() {
    if (number_pipe < 0) return;
    // The pipe does not block: a fork that a test module makes as it loads finds it empty.
    if (read(number_pipe, &active_mutant, sizeof active_mutant) <= 0) active_mutant = -1;
    close(number_pipe);
    number_pipe = -1;
}

extern "C" int faultline_mutant() { return active_mutant; }

int main(int argc, char** argv) {
    if (const char* descriptor = std::getenv("FAULTLINE_NUMBERS")) number_pipe = std::atoi(descriptor);
    pthread_atfork(nullptr, nullptr, take_number);
    // Verilator's idle worker threads would not survive a fork, and the child would wait for them.
    Verilated::defaultContextp()->threads(1);
    return cocotb_main(argc, argv);
}
