#include "bench/flags/sweep.hpp"

int main(int argc, char** argv) { return nbodymark::sweep_main(argc, argv, "allgather"); }
