#pragma once

#include <optional>
#include <vector>

#include "nbodymark/comm/native.hpp"
#include "src/sweep/benchmarks/benchmark.hpp"

namespace nbodymark {

/// One rank's arguments for the MPI calls of a benchmark. Repeating a call allocates nothing.
class MpiRank {
 public:
  static constexpr int kTag = 3;

  explicit MpiRank(const Communicator& group);

  void run(const Benchmark& benchmark, const Call& call) {
    if (call.block_elements != block_elements_ || call.type.id != type_id_) prepare(call);
    benchmark.mpi_calls(*this, call);
  }

  /// The rank `distance` places on, around the ring.
  [[nodiscard]] int peer(int distance) const { return (rank + ranks + distance) % ranks; }

  MPI_Comm comm;
  int rank;
  int ranks;
  MPI_Datatype element = MPI_BYTE;
  // A block, which past INT_MAX elements is one element of a larger type.
  int count = 0;
  MPI_Datatype type = MPI_BYTE;
  std::vector<int> counts;  ///< by rank

 private:
  void prepare(const Call& call);

  std::size_t block_elements_ = 0;
  TypeId type_id_ = TypeId::byte;
  std::optional<Extent> block_;
};

MPI_Op mpi_op(Reduction reduction);

}  // namespace nbodymark
