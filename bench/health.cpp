#include "bench/flags/health.hpp"

int main(int argc, char** argv) {
  return nbodymark::health_main(argc, argv, nbodymark::all_backends);
}
