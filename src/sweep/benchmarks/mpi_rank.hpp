#pragma once

#include <optional>
#include <vector>

#include "nbodymark/comm/native.hpp"
#include "src/sweep/benchmarks/benchmark.hpp"

namespace nbodymark {

class Window;

/// One rank's arguments for the MPI calls of a benchmark. Repeating a call allocates nothing.
class MpiRank {
 public:
  static constexpr int kTag = 3;

  explicit MpiRank(const Communicator& group);

  void select(const Operation& operation, const Messaging& chosen);
  [[nodiscard]] const Benchmark& benchmark() const { return *benchmark_; }

  /// For a non-blocking collective, it waits for the previous one and only starts the next.
  void run(const Call& call) {
    wait();
    get_ready_for(call);
    benchmark_->mpi_calls(*this, call);
  }
  /// After this, several threads may run() point-to-point calls of that size at once.
  void get_ready_for(const Call& call) {
    if (call.block_elements != block_elements_ || call.type.id != type_id_ ||
        call.short_blocks != short_blocks_)
      prepare(call);
  }
  void poll();
  void wait() {
    for (; !started_.empty(); started_.pop_back())
      check_mpi(MPI_Wait(&started_.back(), MPI_STATUS_IGNORE), "MPI_Wait");
  }

  /// Calls the form that was selected, with these arguments and the communicator.
  template <class Blocking, class Nonblocking, class... Arguments>
  void collective(Blocking blocking, Nonblocking nonblocking, Arguments... arguments) {
    check_mpi(is_nonblocking_ ? nonblocking(arguments..., comm, &started_.emplace_back())
                              : blocking(arguments..., comm),
              name_.c_str());
  }

  /// The rank `distance` places on, around the ring.
  [[nodiscard]] int peer(int distance) const { return (rank + ranks + distance) % ranks; }
  /// Where the window's message of that number lies in its buffer.
  [[nodiscard]] std::size_t offset_bytes(int message) const {
    return messaging.buffer_of(message) * block_bytes;
  }

  MPI_Comm comm;
  int rank;
  int ranks;
  int partner;  ///< in the other half
  Messaging messaging;
  std::vector<MPI_Request> requests;  ///< two for each message of the window
  Window* window = nullptr;

  MPI_Datatype element = MPI_BYTE;
  // A block, which past INT_MAX elements is one element of a larger type.
  int count = 0;
  MPI_Datatype type = MPI_BYTE;
  std::size_t block_bytes = 0;
  // By rank.
  std::vector<int> counts;
  std::vector<int> displacements;
  std::vector<int> displacements_bytes;
  std::vector<MPI_Datatype> types;
  /// The blocks of an alltoallv, which adjoin.
  struct Layout {
    void set(int block, std::size_t elements) {
      counts[block] = static_cast<int>(elements);
      displacements[block] = block == 0 ? 0 : displacements[block - 1] + counts[block - 1];
    }
    std::vector<int> counts;
    std::vector<int> displacements;
  };
  Layout sent;
  Layout received;

 private:
  void prepare(const Call& call);

  const Benchmark* benchmark_ = nullptr;
  std::string name_;
  bool is_nonblocking_ = false;
  std::vector<MPI_Request> started_;
  std::size_t block_elements_ = 0;
  TypeId type_id_ = TypeId::byte;
  int short_blocks_ = 0;
  std::optional<Extent> block_;
};

MPI_Datatype mpi_type(TypeId type);
MPI_Op mpi_op(Reduction reduction);

inline void* unless(bool in_place, std::byte* buffer) { return in_place ? MPI_IN_PLACE : buffer; }

}  // namespace nbodymark
