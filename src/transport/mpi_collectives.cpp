#include "src/transport/mpi_collectives.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "nbodymark/core/names.hpp"
#include "nbodymark/transport/mpi_transport.hpp"

namespace nbodymark {
namespace {

constexpr int kPatternTag = 3;

MPI_Datatype mpi_type(TypeId type) {
  switch (type) {
    case TypeId::byte:
      return MPI_BYTE;
    case TypeId::int8:
      return MPI_INT8_T;
    case TypeId::uint8:
      return MPI_UINT8_T;
    case TypeId::int32:
      return MPI_INT32_T;
    case TypeId::uint32:
      return MPI_UINT32_T;
    case TypeId::int64:
      return MPI_INT64_T;
    case TypeId::uint64:
      return MPI_UINT64_T;
    case TypeId::fp32:
      return MPI_FLOAT;
    case TypeId::fp64:
      return MPI_DOUBLE;
    default:
      return MPI_DATATYPE_NULL;
  }
}

MPI_Op mpi_op(Reduction reduction) {
  switch (reduction) {
    case Reduction::sum:
      return MPI_SUM;
    case Reduction::prod:
      return MPI_PROD;
    case Reduction::max:
      return MPI_MAX;
    case Reduction::min:
      return MPI_MIN;
    default:
      return MPI_OP_NULL;
  }
}

void* unless_in_place(std::byte* buffer, bool in_place) { return in_place ? MPI_IN_PLACE : buffer; }

}  // namespace

std::string mpi_lacks(const Call& call, int ranks) {
  if (mpi_type(call.type.id) == MPI_DATATYPE_NULL)
    return fmt::format("the type {}", call.type.name);
  if (call.reduction != Reduction::none && mpi_op(call.reduction) == MPI_OP_NULL) {
    return fmt::format("the reduction {}", row_of(kReductions, call.reduction).name);
  }
  if (call.operation == OperationId::reduce_scatter && call.block_elements * ranks > INT_MAX) {
    return "a Reduce_scatter of 2^31 elements or more";
  }
  return "";
}

Extent::Extent(std::size_t elements, MPI_Datatype element) : type_(element) {
  if (elements <= INT_MAX) {
    count_ = static_cast<int>(elements);
  } else {
    type_ = large_.emplace(elements, element).handle();
  }
}

MpiCollectives::MpiCollectives(const Communicator& ranks)
    : comm_(ranks.native().handle),
      rank_(ranks.rank()),
      ranks_(ranks.size()),
      block_counts_(ranks_) {
  block_.emplace(0, MPI_BYTE);
}

void MpiCollectives::prepare(const Call& call) {
  block_elements_ = call.block_elements;
  type_id_ = call.type.id;
  block_.emplace(block_elements_, mpi_type(type_id_));
  std::ranges::fill(block_counts_, block_->count());
}

void MpiCollectives::run(const Call& call) {
  if (call.block_elements != block_elements_ || call.type.id != type_id_) prepare(call);
  const int count = block_->count();
  MPI_Datatype type = block_->type();
  const bool at_root = rank_ == call.root;
  void* const send = unless_in_place(call.send, call.in_place);
  switch (call.operation) {
    case OperationId::allreduce:
    case OperationId::reduce:
      return reduce(call);
    case OperationId::bcast:
      return check_mpi(MPI_Bcast(at_root ? call.send : call.receive, count, type, call.root, comm_),
                       "MPI_Bcast");
    case OperationId::allgather:
      return check_mpi(MPI_Allgather(send, count, type, call.receive, count, type, comm_),
                       "MPI_Allgather");
    case OperationId::reduce_scatter:
      return check_mpi(MPI_Reduce_scatter(send, call.receive, block_counts_.data(), type,
                                          mpi_op(call.reduction), comm_),
                       "MPI_Reduce_scatter");
    case OperationId::alltoall:
      return check_mpi(MPI_Alltoall(send, count, type, call.receive, count, type, comm_),
                       "MPI_Alltoall");
    case OperationId::gather:
      return check_mpi(MPI_Gather(at_root ? send : call.send, count, type, call.receive, count,
                                  type, call.root, comm_),
                       "MPI_Gather");
    case OperationId::scatter:
      return check_mpi(MPI_Scatter(call.send, count, type,
                                   unless_in_place(call.receive, call.in_place && at_root), count,
                                   type, call.root, comm_),
                       "MPI_Scatter");
    case OperationId::barrier:
      return check_mpi(MPI_Barrier(comm_), "MPI_Barrier");
    case OperationId::sendrecv:
      return shift(call, 0, 1);
    case OperationId::exchange:
      return exchange(call);
    case OperationId::pingpong:
      return ping_pong(call);
  }
}

/// MPI's own reductions take no derived type, so a block past INT_MAX elements goes in pieces.
void MpiCollectives::reduce(const Call& call) const {
  MPI_Datatype type = mpi_type(call.type.id);
  MPI_Op op = mpi_op(call.reduction);
  const std::size_t piece = call.block_elements <= INT_MAX ? INT_MAX : 1 << 30;
  std::size_t done = 0;
  do {
    const auto count = static_cast<int>(std::min(piece, call.block_elements - done));
    std::byte* const send = call.send + done * call.type.bytes;
    std::byte* const receive = call.receive + done * call.type.bytes;
    if (call.operation == OperationId::allreduce) {
      check_mpi(
          MPI_Allreduce(unless_in_place(send, call.in_place), receive, count, type, op, comm_),
          "MPI_Allreduce");
    } else {
      const bool at_root = rank_ == call.root;
      check_mpi(MPI_Reduce(unless_in_place(send, call.in_place && at_root),
                           at_root ? receive : nullptr, count, type, op, call.root, comm_),
                "MPI_Reduce");
    }
    done += count;
  } while (done < call.block_elements);
}

void MpiCollectives::shift(const Call& call, std::size_t offset_bytes, int distance) const {
  const int count = block_->count();
  MPI_Datatype type = block_->type();
  if (call.in_place) {
    check_mpi(
        MPI_Sendrecv_replace(call.receive + offset_bytes, count, type, peer(distance), kPatternTag,
                             peer(-distance), kPatternTag, comm_, MPI_STATUS_IGNORE),
        "MPI_Sendrecv_replace");
  } else {
    check_mpi(MPI_Sendrecv(call.send + offset_bytes, count, type, peer(distance), kPatternTag,
                           call.receive + offset_bytes, count, type, peer(-distance), kPatternTag,
                           comm_, MPI_STATUS_IGNORE),
              "MPI_Sendrecv");
  }
}

/// Block 0 goes to the right and block 1 to the left.
void MpiCollectives::exchange(const Call& call) const {
  const std::size_t block_bytes = call.block_elements * call.type.bytes;
  if (call.in_place) {
    shift(call, 0, 1);
    shift(call, block_bytes, -1);
    return;
  }
  std::array<MPI_Request, 2> sends{};
  for (const int block : {0, 1}) {
    check_mpi(MPI_Isend(call.send + block * block_bytes, block_->count(), block_->type(),
                        peer(1 - 2 * block), kPatternTag, comm_, &sends[block]),
              "MPI_Isend");
  }
  for (const int block : {0, 1}) {
    check_mpi(MPI_Recv(call.receive + block * block_bytes, block_->count(), block_->type(),
                       peer(2 * block - 1), kPatternTag, comm_, MPI_STATUS_IGNORE),
              "MPI_Recv");
  }
  check_mpi(MPI_Waitall(2, sends.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
}

void MpiCollectives::ping_pong(const Call& call) const {
  const auto send = [&] {
    check_mpi(MPI_Send(call.send, block_->count(), block_->type(), 1 - rank_, kPatternTag, comm_),
              "MPI_Send");
  };
  if (rank_ == 0) send();
  check_mpi(MPI_Recv(call.receive, block_->count(), block_->type(), 1 - rank_, kPatternTag, comm_,
                     MPI_STATUS_IGNORE),
            "MPI_Recv");
  if (rank_ == 1) send();
}

}  // namespace nbodymark
