#include "src/sweep/benchmarks/mpi_rank.hpp"

#include <array>
#include <climits>

#include "nbodymark/core/names.hpp"

namespace nbodymark {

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

MPI_Op mpi_op(Reduction reduction) {
  if (reduction == Reduction::sum) return MPI_SUM;
  if (reduction == Reduction::prod) return MPI_PROD;
  if (reduction == Reduction::max) return MPI_MAX;
  return reduction == Reduction::min ? MPI_MIN : MPI_OP_NULL;
}

std::string mpi_lacks(const Operation& operation, const Call& call, int ranks) {
  if (mpi_type(call.type.id) == MPI_DATATYPE_NULL)
    return fmt::format("the type {}", call.type.name);
  if (call.reduction != Reduction::none && mpi_op(call.reduction) == MPI_OP_NULL)
    return fmt::format("the reduction {}", row_of(kReductions, call.reduction).name);
  if (operation.name == "compare_and_swap" && call.type.exponent_bits > 0)
    return fmt::format("a Compare_and_swap of the type {}", call.type.name);
  const IntLimit limit = benchmark_of(operation).int_limit;
  const bool in_bytes = limit == IntLimit::bytes;
  if (limit != IntLimit::none && call.block_elements * (limit == IntLimit::block ? 1 : ranks) *
                                         (in_bytes ? call.type.bytes : 1) >
                                     INT_MAX)
    return fmt::format("a {} of 2^31 {} or more", operation.imb_name,
                       in_bytes ? "bytes" : "elements");
  return "";
}

MpiRank::MpiRank(const Communicator& group)
    : comm(group.native().handle),
      rank(group.rank()),
      ranks(group.size()),
      partner(peer(ranks / 2)),
      counts(ranks),
      displacements(ranks),
      displacements_bytes(ranks),
      types(ranks, MPI_BYTE),
      sent{counts, displacements},
      received(sent) {}

void MpiRank::select(const Operation& operation, const Messaging& chosen) {
  benchmark_ = &benchmark_of(operation);
  name_ = fmt::format("MPI_{}", operation.imb_name);
  is_nonblocking_ = operation.is_nonblocking();
  messaging = chosen;
  requests.resize(2 * static_cast<std::size_t>(messaging.window));
}

void MpiRank::poll() {
  int done = 0;
  for (MPI_Request& request : started_)
    check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
}

void MpiRank::prepare(const Call& call) {
  block_elements_ = call.block_elements;
  type_id_ = call.type.id;
  short_blocks_ = call.short_blocks;
  block_bytes = block_elements_ * call.type.bytes;
  element = mpi_type(type_id_);
  block_.emplace(block_elements_, element);
  count = block_->count();
  type = block_->type();
  for (int other = 0; other < ranks; ++other) {
    counts[other] = count - (other >= ranks - short_blocks_ ? 1 : 0);
    // These wrap only where the plan lets no benchmark use them.
    displacements[other] = static_cast<int>(other * block_elements_);
    displacements_bytes[other] = static_cast<int>(other * block_bytes);
    types[other] = type;
  }
  sent = received = {counts, displacements};
  for (int other = 0; call.spread > 0 && other < ranks; ++other) {
    sent.set(other, uneven_elements(call, rank, other, ranks));
    received.set(other, uneven_elements(call, other, rank, ranks));
  }
}

}  // namespace nbodymark
