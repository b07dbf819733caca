#include "src/sweep/benchmarks/mpi_rank.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "nbodymark/core/names.hpp"

namespace nbodymark {
namespace {

MPI_Datatype mpi_type(TypeId type) {
  using enum TypeId;
  const std::array<std::pair<TypeId, MPI_Datatype>, 9> types{{{byte, MPI_BYTE},
                                                              {int8, MPI_INT8_T},
                                                              {uint8, MPI_UINT8_T},
                                                              {int32, MPI_INT32_T},
                                                              {uint32, MPI_UINT32_T},
                                                              {int64, MPI_INT64_T},
                                                              {uint64, MPI_UINT64_T},
                                                              {fp32, MPI_FLOAT},
                                                              {fp64, MPI_DOUBLE}}};
  for (const auto& [id, handle] : types) {
    if (id == type) return handle;
  }
  return MPI_DATATYPE_NULL;
}

}  // namespace

MPI_Op mpi_op(Reduction reduction) {
  if (reduction == Reduction::sum) return MPI_SUM;
  if (reduction == Reduction::prod) return MPI_PROD;
  if (reduction == Reduction::max) return MPI_MAX;
  return reduction == Reduction::min ? MPI_MIN : MPI_OP_NULL;
}

std::string mpi_lacks(const Benchmark& benchmark, const Call& call, int ranks) {
  if (mpi_type(call.type.id) == MPI_DATATYPE_NULL)
    return fmt::format("the type {}", call.type.name);
  if (call.reduction != Reduction::none && mpi_op(call.reduction) == MPI_OP_NULL)
    return fmt::format("the reduction {}", row_of(kReductions, call.reduction).name);
  if (benchmark.counts_in_int && call.block_elements * ranks > INT_MAX)
    return fmt::format("a {} of 2^31 elements or more", benchmark.operation().imb_name);
  return "";
}

MpiRank::MpiRank(const Communicator& group)
    : comm(group.native().handle), rank(group.rank()), ranks(group.size()), counts(ranks) {}

void MpiRank::prepare(const Call& call) {
  block_elements_ = call.block_elements;
  type_id_ = call.type.id;
  element = mpi_type(type_id_);
  block_.emplace(block_elements_, element);
  count = block_->count();
  type = block_->type();
  std::ranges::fill(counts, count);
}

}  // namespace nbodymark
