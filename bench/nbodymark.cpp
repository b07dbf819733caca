#include "bench/flags/nbody.hpp"

int main(int argc, char** argv) {
  return nbodymark::nbody_main(argc, argv, nbodymark::all_backends);
}
