#pragma once

#include <mpi.h>

#include <cstddef>
#include <optional>

#include "nbodymark/comm/communicator.hpp"

namespace nbodymark {

[[noreturn]] void throw_mpi_error(int code, const char* call);

inline void check_mpi(int code, const char* call) {
  if (code != MPI_SUCCESS) throw_mpi_error(code, call);
}

/// Owns its handle, unless that is MPI_COMM_WORLD.
struct Communicator::Native {
  explicit Native(MPI_Comm owned) : handle(owned) {}
  ~Native();
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;

  MPI_Comm handle;
};

/// `count` consecutive elements as one datatype. The count may exceed INT_MAX.
class ContiguousType {
 public:
  ContiguousType(std::size_t count, MPI_Datatype element);
  ~ContiguousType() { MPI_Type_free(&handle_); }
  ContiguousType(const ContiguousType&) = delete;
  ContiguousType& operator=(const ContiguousType&) = delete;

  [[nodiscard]] MPI_Datatype handle() const { return handle_; }

 private:
  MPI_Datatype handle_ = MPI_DATATYPE_NULL;
};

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

}  // namespace nbodymark
