#pragma once

#include <optional>
#include <vector>

#include "nbodymark/comm/native.hpp"
#include "nbodymark/transport/transport.hpp"

namespace nbodymark {

/// A number of elements as MPI 3 takes it: past INT_MAX, as one element of a larger type.
class Extent {
 public:
  Extent(std::size_t elements, MPI_Datatype element);
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] MPI_Datatype type() const { return type_; }

 private:
  std::optional<ContiguousType> large_;
  MPI_Datatype type_;
  int count_ = 1;
};

/// Each operation as the MPI calls that IMB makes for it. Repeating a call allocates nothing.
class MpiCollectives {
 public:
  explicit MpiCollectives(const Communicator& ranks);

  void run(const Call& call);

 private:
  void prepare(const Call& call);
  void reduce(const Call& call) const;
  void shift(const Call& call, std::size_t offset_bytes, int distance) const;
  void exchange(const Call& call) const;
  void ping_pong(const Call& call) const;
  [[nodiscard]] int peer(int distance) const { return (rank_ + ranks_ + distance) % ranks_; }

  MPI_Comm comm_;
  int rank_;
  int ranks_;
  // Of the last call.
  std::size_t block_elements_ = 0;
  TypeId type_id_ = TypeId::byte;
  std::optional<Extent> block_;
  std::vector<int> block_counts_;
};

}  // namespace nbodymark
