#include "bench/flags/health.hpp"
#include "tests/nbody/faulty_backends.hpp"

int main(int argc, char** argv) {
  return nbodymark::health_main(argc, argv, nbodymark::test::faulty_backends);
}
