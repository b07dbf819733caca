#include "bench/sweep_main.hpp"

int main(int argc, char** argv) {
  return nbodymark::sweep_main(argc, argv, nbodymark::OperationId::allgather);
}
