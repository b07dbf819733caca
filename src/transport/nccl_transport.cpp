#include "nbodymark/transport/nccl_transport.hpp"

#include <nccl.h>

#include <utility>

#include "nbodymark/core/names.hpp"
#include "nbodymark/schema/encode.hpp"

namespace nbodymark {
namespace {

static_assert(NCCL_VERSION_CODE >= NCCL_VERSION(2, 13, 0), "ncclGetLastError came in NCCL 2.13");

void check(ncclResult_t result, const char* call) {
  if (result == ncclSuccess) return;
  throw run_error("{} failed: {} {}; NCCL_DEBUG=WARN tells more", call, ncclGetErrorString(result),
                  quote_for_message(ncclGetLastError(nullptr)));
}

std::optional<ncclDataType_t> nccl_type(TypeId type) {
  switch (type) {
    case TypeId::byte:
    case TypeId::uint8:
      return ncclUint8;
    case TypeId::int8:
      return ncclInt8;
    case TypeId::int32:
      return ncclInt32;
    case TypeId::uint32:
      return ncclUint32;
    case TypeId::int64:
      return ncclInt64;
    case TypeId::uint64:
      return ncclUint64;
    case TypeId::half:
      return ncclFloat16;
    case TypeId::fp32:
      return ncclFloat32;
    case TypeId::fp64:
      return ncclFloat64;
    case TypeId::bfloat16:
      return ncclBfloat16;
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 24, 0)
    case TypeId::f8e4m3:
      return ncclFloat8e4m3;
    case TypeId::f8e5m2:
      return ncclFloat8e5m2;
#endif
    default:
      return std::nullopt;
  }
}

/// NCCL's operator for one call. That of mulsum may be destroyed as soon as the call has returned.
class Operator {
 public:
  Operator(const Call& call, ncclComm_t comm) {
    if (call.reduction == Reduction::prod) handle_ = ncclProd;
    if (call.reduction == Reduction::max) handle_ = ncclMax;
    if (call.reduction == Reduction::min) handle_ = ncclMin;
    if (call.reduction == Reduction::avg) handle_ = ncclAvg;
    if (call.reduction != Reduction::mulsum) return;
    std::uint64_t factor = encode(kMulsumFactor, call.type);  // its low bytes come first
    check(ncclRedOpCreatePreMulSum(&handle_, &factor, nccl_type(call.type.id).value(),
                                   ncclScalarHostImmediate, comm),
          "ncclRedOpCreatePreMulSum");
    owner_ = comm;
  }
  ~Operator() {
    if (owner_ != nullptr) ncclRedOpDestroy(handle_, owner_);
  }
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;

  [[nodiscard]] ncclRedOp_t handle() const { return handle_; }

 private:
  ncclRedOp_t handle_ = ncclSum;
  ncclComm_t owner_ = nullptr;
};

class NcclTransport final : public Transport {
 public:
  NcclTransport(ncclComm_t comm, int rank, int ranks, gpu::Queue& queue)
      : comm_(comm), rank_(rank), ranks_(ranks), queue_(queue) {
    queue.activate();
    // Urgent, or a transfer's blocks would wait behind all those of the kernel that it overlaps.
    transfers_ = gpu::make_stream(true);
    forked_ = gpu::make_event();
    joined_ = gpu::make_event();
    queue.watchers[this] = [this] { throw_if_broken(); };
  }
  ~NcclTransport() override { queue_.watchers.erase(this); }

  void run(const Call& call) override {
    const ncclDataType_t type = nccl_type(call.type.id).value();
    const std::size_t count = call.block_elements;
    const Operator op(call, comm_.get());
    cudaStream_t stream = queue_.stream().get();
    switch (call.operation) {
      case OperationId::allreduce:
        return check(
            ncclAllReduce(call.send, call.receive, count, type, op.handle(), comm_.get(), stream),
            "ncclAllReduce");
      case OperationId::reduce:
        return check(ncclReduce(call.send, call.receive, count, type, op.handle(), call.root,
                                comm_.get(), stream),
                     "ncclReduce");
      case OperationId::reduce_scatter:
        return check(ncclReduceScatter(call.send, call.receive, count, type, op.handle(),
                                       comm_.get(), stream),
                     "ncclReduceScatter");
      case OperationId::bcast:
        return check(
            ncclBroadcast(call.send, call.receive, count, type, call.root, comm_.get(), stream),
            "ncclBroadcast");
      case OperationId::allgather:
        return check(ncclAllGather(call.send, call.receive, count, type, comm_.get(), stream),
                     "ncclAllGather");
      case OperationId::sendrecv:
      case OperationId::alltoall:
      case OperationId::gather:
      case OperationId::scatter:
        return run_as_messages(call);
      default:
        throw run_error("the NCCL transport lacks this operation");
    }
  }

  void begin_transfers(std::span<const Message> sends, std::span<const Message> receives) override {
    gpu::order(queue_.stream(), forked_, transfers_);
    run_as_nccl_group([&] {
      for (const Message& message : sends) send(message, transfers_);
      for (const Message& message : receives) receive(message, transfers_);
    });
  }
  void advance() override {}
  void finish_transfers() override { gpu::order(transfers_, joined_, queue_.stream()); }

 private:
  void send(const Message& message, const gpu::Stream& stream) const {
    check(ncclSend(message.data, message.bytes, ncclUint8, message.peer, comm_.get(), stream.get()),
          "ncclSend");
  }
  void receive(const Message& message, const gpu::Stream& stream) const {
    check(ncclRecv(message.data, message.bytes, ncclUint8, message.peer, comm_.get(), stream.get()),
          "ncclRecv");
  }

  /// Sendrecv, alltoall, gather and scatter, which NCCL's manual builds from one group of messages.
  void run_as_messages(const Call& call) const {
    const std::size_t bytes = call.block_elements * call.type.bytes;
    const gpu::Stream& stream = queue_.stream();
    const bool gathers = call.operation == OperationId::gather;
    const bool scatters = call.operation == OperationId::scatter;
    const bool swaps = call.operation == OperationId::alltoall;
    check(ncclGroupStart(), "ncclGroupStart");
    if (call.operation == OperationId::sendrecv) {
      send({call.send, bytes, (rank_ + 1) % ranks_}, stream);
      receive({call.receive, bytes, (rank_ + ranks_ - 1) % ranks_}, stream);
    }
    if (gathers) send({call.send, bytes, call.root}, stream);
    if (scatters) receive({call.receive, bytes, call.root}, stream);
    for (int peer = 0; peer < ranks_ && (swaps || rank_ == call.root); ++peer) {
      if (swaps || scatters) send({call.send + peer * bytes, bytes, peer}, stream);
      if (swaps || gathers) receive({call.receive + peer * bytes, bytes, peer}, stream);
    }
    check(ncclGroupEnd(), "ncclGroupEnd");
  }

  /// A network error never reaches the stream, whose kernels would spin for ever.
  void throw_if_broken() const {
    ncclResult_t state = ncclSuccess;
    check(ncclCommGetAsyncError(comm_.get(), &state), "ncclCommGetAsyncError");
    check(state, "a transfer by NCCL");
  }

  gpu::Owned<ncclComm_t, ncclCommDestroy> comm_;
  int rank_;
  int ranks_;
  gpu::Queue& queue_;
  gpu::Stream transfers_;
  gpu::Event forked_;
  gpu::Event joined_;
};

}  // namespace

std::optional<std::string> nccl_version() {
  int code = 0;
  check(ncclGetVersion(&code), "ncclGetVersion");
  return fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100);
}

std::string nccl_lacks(const Call& call, int ranks, int gpu_major_version) {
  const Operation& operation = row_of(operations(), call.operation);
  if (operation.nccl_name.empty()) return std::string(operation.imb_name);
  const DataType& type = call.type;
  if (!nccl_type(type.id)) return fmt::format("the type {} before NCCL 2.24", type.name);
  if (type.bytes == 1 && type.exponent_bits > 0 && gpu_major_version < 9) {
    return fmt::format("the type {} on GPUs before sm_90", type.name);
  }
  // NCCL multiplies by 1/ranks in the type itself.
  if (call.reduction == Reduction::avg && type.exponent_bits > 0 && type.exponent_bits < 8 &&
      ranks > 1 << ((1 << (type.exponent_bits - 1)) - 2)) {
    return fmt::format("an exact avg of {} on {} ranks", type.name, ranks);
  }
  return "";
}

std::vector<std::unique_ptr<Transport>> make_nccl_transports(const Communicator& processes,
                                                             std::span<gpu::Queue> queues) {
  ncclUniqueId id{};
  if (processes.is_root()) check(ncclGetUniqueId(&id), "ncclGetUniqueId");
  processes.broadcast(id);
  const int locals = static_cast<int>(queues.size());
  const int first = processes.rank() * locals;
  const int ranks = processes.size() * locals;
  std::vector<ncclComm_t> comms(locals);
  run_as_nccl_group([&] {
    for (int local = 0; local < locals; ++local) {
      queues[local].activate();
      check(ncclCommInitRank(&comms[local], ranks, id, first + local), "ncclCommInitRank");
    }
  });
  std::vector<std::unique_ptr<Transport>> transports(locals);
  for (int local = 0; local < locals; ++local) {
    transports[local] =
        std::make_unique<NcclTransport>(comms[local], first + local, ranks, queues[local]);
  }
  return transports;
}

void run_as_nccl_group(const std::function<void()>& calls) {
  check(ncclGroupStart(), "ncclGroupStart");
  calls();
  check(ncclGroupEnd(), "ncclGroupEnd");
}

}  // namespace nbodymark
