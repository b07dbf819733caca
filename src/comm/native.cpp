#include "nbodymark/comm/native.hpp"

#include <array>
#include <climits>
#include <exception>

namespace nbodymark {

void throw_mpi_error(int code, const char* call) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw run_error("{} failed: {}", call, text.data());
}

Communicator::Native::~Native() {
  // Freeing is collective, and a rank that is unwinding may be alone.
  if (handle != MPI_COMM_WORLD && std::uncaught_exceptions() == 0) MPI_Comm_free(&handle);
}

ContiguousType::ContiguousType(std::size_t count, MPI_Datatype element) {
  constexpr int kChunk = 1 << 30;
  if (count <= kChunk) {
    check_mpi(MPI_Type_contiguous(static_cast<int>(count), element, &handle_),
              "MPI_Type_contiguous");
  } else {
    const ContiguousType chunk(kChunk, element);
    int element_bytes = 0;
    MPI_Type_size(element, &element_bytes);
    std::array lengths{static_cast<int>(count / kChunk), static_cast<int>(count % kChunk)};
    std::array<MPI_Aint, 2> offsets{0, MPI_Aint{lengths[0]} * kChunk * element_bytes};
    std::array types{chunk.handle(), element};
    check_mpi(MPI_Type_create_struct(2, lengths.data(), offsets.data(), types.data(), &handle_),
              "MPI_Type_create_struct");
  }
  check_mpi(MPI_Type_commit(&handle_), "MPI_Type_commit");
}

Extent::Extent(std::size_t elements, MPI_Datatype element) : type_(element) {
  if (elements <= INT_MAX) {
    count_ = static_cast<int>(elements);
  } else {
    type_ = large_.emplace(elements, element).handle();
  }
}

}  // namespace nbodymark
