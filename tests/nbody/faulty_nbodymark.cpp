#include "bench/flags/nbody.hpp"
#include "tests/nbody/faulty_backends.hpp"

int main(int argc, char** argv) {
  return nbodymark::nbody_main(argc, argv, nbodymark::test::faulty_backends);
}
