#include "nbodymark/transport/nccl_transport.hpp"

#include <cstdlib>
#include <exception>
#include <utility>

#include "nbodymark/core/aborts.hpp"
#include "nbodymark/core/names.hpp"
#include "nbodymark/gpu/device_error.hpp"
#include "nbodymark/schema/encode.hpp"
#include "src/transport/nccl_library.hpp"

namespace nbodymark {
namespace {

void check(ncclResult_t result, const char* call) {
  if (result == ncclSuccess) return;
  throw gpu::DeviceError(fmt::format("{} failed: {} {}; NCCL_DEBUG=WARN tells more", call,
                                     nccl().ncclGetErrorString(result),
                                     quote_for_message(nccl().ncclGetLastError(nullptr))));
}

std::optional<ncclDataType_t> nccl_type(TypeId type) {
  using enum TypeId;
  // clang-format off
  constexpr auto kTypes = std::to_array<std::pair<TypeId, ncclDataType_t>>({
      {fp32, ncclFloat32}, {fp64, ncclFloat64}, {half, ncclFloat16}, {bfloat16, ncclBfloat16},
      {byte, ncclUint8}, {uint8, ncclUint8}, {int8, ncclInt8}, {int32, ncclInt32},
      {uint32, ncclUint32}, {int64, ncclInt64}, {uint64, ncclUint64},
      // Headers before 2.24 lack these names, and the library that runs may be newer.
      {f8e4m3, static_cast<ncclDataType_t>(ncclBfloat16 + 1)},
      {f8e5m2, static_cast<ncclDataType_t>(ncclBfloat16 + 2)},
  });
  // clang-format on
  for (const auto& [id, handle] : kTypes) {
    if (id == type) return handle;
  }
  return std::nullopt;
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
    check(nccl().ncclRedOpCreatePreMulSum(&handle_, &factor, nccl_type(call.type.id).value(),
                                          ncclScalarHostImmediate, comm),
          "ncclRedOpCreatePreMulSum");
    owner_ = comm;
  }
  ~Operator() {
    if (owner_ != nullptr) nccl().ncclRedOpDestroy(handle_, owner_);
  }
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;

  [[nodiscard]] ncclRedOp_t handle() const { return handle_; }

 private:
  ncclRedOp_t handle_ = ncclSum;
  ncclComm_t owner_ = nullptr;
};

/// After an error the communicator is left on the list, to be aborted once that has been printed.
void destroy(ncclComm_t comm) {
  nccl().ncclCommDestroy(comm);
  remove_abort(comm);
}

void free_memory(std::byte* data) { nccl().ncclMemFree(data); }

/// With nccl-tests' configuration, where both the header and the library have it.
ncclResult_t join_communicator(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank) {
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 28, 0)
  if (nccl().version >= NCCL_VERSION(2, 28, 0)) {
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.nvlinkCentricSched = 1;
    return nccl().ncclCommInitRankConfig(comm, ranks, id, rank, &config);
  }
#endif
  return nccl().ncclCommInitRank(comm, ranks, id, rank);
}

class Nccl final : public NcclTransport {
 public:
  Nccl(ncclComm_t comm, int rank, int ranks, gpu::Queue& queue)
      : comm_(comm), rank_(rank), ranks_(ranks), queue_(queue) {
    add_abort(comm, [comm] { nccl().ncclCommAbort(comm); });
    queue.activate();
    // Urgent, or a transfer's blocks would wait behind all those of the kernel that it overlaps.
    transfers_ = gpu::make_stream(true);
    forked_ = gpu::make_event();
    joined_ = gpu::make_event();
    queue.watchers[this] = [this] { throw_if_broken(); };
  }
  ~Nccl() override { queue_.watchers.erase(this); }

  void select(const Operation& operation) override {
    constexpr auto kCollectives =
        std::to_array<Named<Collective>>({{&Nccl::allreduce, "allreduce"},
                                          {&Nccl::reduce, "reduce"},
                                          {&Nccl::reduce_scatter, "reduce_scatter"},
                                          {&Nccl::bcast, "bcast"},
                                          {&Nccl::allgather, "allgather"},
                                          {&Nccl::sendrecv, "sendrecv"},
                                          {&Nccl::alltoall, "alltoall"},
                                          {&Nccl::alltoallv, "alltoallv"},
                                          {&Nccl::gather, "gather"},
                                          {&Nccl::scatter, "scatter"},
                                          {&Nccl::hypercube, "hypercube"}});
    selected_ = row_named(kCollectives, operation.name, "transport nccl").id;
  }
  void run(const Call& call) override { (this->*selected_)(call); }

  std::shared_ptr<void> register_buffer(std::span<std::byte> buffer, Registration kind) override {
    constexpr int kCollectiveSymmetric = 1;  // NCCL_WIN_COLL_SYMMETRIC, which old headers lack
    const bool is_window = kind == Registration::symmetric;
    const auto release = [comm = comm_.get(), is_window](void** handle) {
      // After an error, the communicator is aborted instead.
      if (*handle != nullptr && std::uncaught_exceptions() == 0)
        (is_window ? nccl().ncclCommWindowDeregister : nccl().ncclCommDeregister)(comm, *handle);
      std::default_delete<void*>()(handle);
    };
    const std::shared_ptr<void*> handle(new void*(nullptr), release);
    check(is_window
              ? nccl().ncclCommWindowRegister(comm_.get(), buffer.data(), buffer.size(),
                                              handle.get(), kCollectiveSymmetric)
              : nccl().ncclCommRegister(comm_.get(), buffer.data(), buffer.size(), handle.get()),
          is_window ? "ncclCommWindowRegister" : "ncclCommRegister");
    return handle;
  }

  void all_gather(const std::byte* part, std::byte* whole, std::size_t bytes) override {
    check(nccl().ncclAllGather(part, whole, bytes, ncclUint8, comm_.get(), stream()),
          "ncclAllGather");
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
  using Collective = void (Nccl::*)(const Call&) const;

  [[nodiscard]] cudaStream_t stream() const { return queue_.stream().get(); }
  static ncclDataType_t type_of(const Call& call) { return nccl_type(call.type.id).value(); }

  void send(const Message& message, const gpu::Stream& stream) const {
    check(nccl().ncclSend(message.data, message.bytes, ncclUint8, message.peer, comm_.get(),
                          stream.get()),
          "ncclSend");
  }
  void receive(const Message& message, const gpu::Stream& stream) const {
    check(nccl().ncclRecv(message.data, message.bytes, ncclUint8, message.peer, comm_.get(),
                          stream.get()),
          "ncclRecv");
  }

  void allreduce(const Call& call) const {
    check(nccl().ncclAllReduce(call.send, call.receive, call.block_elements, type_of(call),
                               Operator(call, comm_.get()).handle(), comm_.get(), stream()),
          "ncclAllReduce");
  }
  void reduce(const Call& call) const {
    check(nccl().ncclReduce(call.send, call.receive, call.block_elements, type_of(call),
                            Operator(call, comm_.get()).handle(), call.root, comm_.get(), stream()),
          "ncclReduce");
  }
  void reduce_scatter(const Call& call) const {
    check(nccl().ncclReduceScatter(call.send, call.receive, call.block_elements, type_of(call),
                                   Operator(call, comm_.get()).handle(), comm_.get(), stream()),
          "ncclReduceScatter");
  }
  void bcast(const Call& call) const { rooted(nccl().ncclBroadcast, "ncclBroadcast", call); }
  void allgather(const Call& call) const {
    check(nccl().ncclAllGather(call.send, call.receive, call.block_elements, type_of(call),
                               comm_.get(), stream()),
          "ncclAllGather");
  }

  /// Before 2.28, NCCL's manual builds the rest from one group of messages. `blocks` gets a peer,
  /// and gives the block that goes to it and the block that comes from it, or −1 for none.
  template <class BlocksOfPeer>
  void as_messages(const Call& call, const BlocksOfPeer& blocks) const {
    const std::size_t bytes = call.block_elements * call.type.bytes;
    check(nccl().ncclGroupStart(), "ncclGroupStart");
    for (int peer = 0; peer < ranks_; ++peer) {
      const auto [out, in] = blocks(peer);
      if (out >= 0) send({call.send + out * bytes, bytes, peer}, queue_.stream());
      if (in >= 0) receive({call.receive + in * bytes, bytes, peer}, queue_.stream());
    }
    check(nccl().ncclGroupEnd(), "ncclGroupEnd");
  }
  void sendrecv(const Call& call) const {
    as_messages(call, [&](int peer) {
      return std::pair(peer == (rank_ + 1) % ranks_ ? 0 : -1,
                       rank_ == (peer + 1) % ranks_ ? 0 : -1);
    });
  }
  void alltoall(const Call& call) const {
    if (nccl().ncclAlltoAll != nullptr) {
      return check(nccl().ncclAlltoAll(call.send, call.receive, call.block_elements, type_of(call),
                                       comm_.get(), stream()),
                   "ncclAlltoAll");
    }
    as_messages(call, [](int peer) { return std::pair(peer, peer); });
  }
  void alltoallv(const Call& call) const {
    Message out{call.send};
    Message in{call.receive};
    check(nccl().ncclGroupStart(), "ncclGroupStart");
    for (int peer = 0; peer < ranks_; ++peer) {
      out = {out.data + out.bytes, uneven_elements(call, rank_, peer, ranks_) * call.type.bytes,
             peer};
      in = {in.data + in.bytes, uneven_elements(call, peer, rank_, ranks_) * call.type.bytes, peer};
      if (out.bytes > 0) send(out, queue_.stream());
      if (in.bytes > 0) receive(in, queue_.stream());
    }
    check(nccl().ncclGroupEnd(), "ncclGroupEnd");
  }
  void rooted(NcclLibrary::Rooted function, const char* name, const Call& call) const {
    check(function(call.send, call.receive, call.block_elements, type_of(call), call.root,
                   comm_.get(), stream()),
          name);
  }
  void gather(const Call& call) const {
    if (nccl().ncclGather != nullptr) return rooted(nccl().ncclGather, "ncclGather", call);
    as_messages(call, [&](int peer) {
      return std::pair(peer == call.root ? 0 : -1, rank_ == call.root ? peer : -1);
    });
  }
  void scatter(const Call& call) const {
    if (nccl().ncclScatter != nullptr) return rooted(nccl().ncclScatter, "ncclScatter", call);
    as_messages(call, [&](int peer) {
      return std::pair(rank_ == call.root ? peer : -1, peer == call.root ? 0 : -1);
    });
  }

  /// An allgather in which the ranks swap all that they have along each dimension in turn.
  void hypercube(const Call& call) const {
    const std::size_t bytes = call.block_elements * call.type.bytes;
    if (!call.in_place) {
      queue_.activate();
      gpu::check(cudaMemcpyAsync(call.receive + rank_ * bytes, call.send, bytes,
                                 cudaMemcpyDeviceToDevice, stream()),
                 "cudaMemcpyAsync");
    }
    for (int blocks = 1; blocks < ranks_; blocks *= 2) {
      const int own = rank_ / blocks * blocks;
      check(nccl().ncclGroupStart(), "ncclGroupStart");
      send({call.receive + own * bytes, blocks * bytes, rank_ ^ blocks}, queue_.stream());
      receive({call.receive + (own ^ blocks) * bytes, blocks * bytes, rank_ ^ blocks},
              queue_.stream());
      check(nccl().ncclGroupEnd(), "ncclGroupEnd");
    }
  }

  /// A network error never reaches the stream, whose kernels would spin for ever.
  void throw_if_broken() const {
    if (aborts_are_requested()) {  // by the watchdog, which has said why
      run_aborts();
      end_job(ExitCode::failed);
    }
    ncclResult_t state = ncclSuccess;
    check(nccl().ncclCommGetAsyncError(comm_.get(), &state), "ncclCommGetAsyncError");
    check(state, "a transfer by NCCL");
  }

  gpu::Owned<ncclComm_t, destroy> comm_;
  int rank_;
  int ranks_;
  gpu::Queue& queue_;
  Collective selected_ = nullptr;
  gpu::Stream transfers_;
  gpu::Event forked_;
  gpu::Event joined_;
};

}  // namespace

std::vector<std::unique_ptr<NcclTransport>> make_nccl_transports(const Communicator& processes,
                                                                 std::span<gpu::Queue> queues) {
  ncclUniqueId id{};
  ncclResult_t result = processes.is_root() ? nccl().ncclGetUniqueId(&id) : ncclSuccess;
  processes.broadcast(result);  // so that none is left waiting for the id
  check(result, "ncclGetUniqueId");
  processes.broadcast(id);
  const int locals = static_cast<int>(queues.size());
  const int first = processes.rank() * locals;
  const int ranks = processes.size() * locals;
  std::vector<ncclComm_t> comms(locals);
  run_as_nccl_group([&] {
    for (int local = 0; local < locals; ++local) {
      queues[local].activate();
      check(join_communicator(&comms[local], ranks, id, first + local), "ncclCommInitRank");
    }
  });
  std::vector<std::unique_ptr<NcclTransport>> transports(locals);
  for (int local = 0; local < locals; ++local) {
    transports[local] = std::make_unique<Nccl>(comms[local], first + local, ranks, queues[local]);
  }
  return transports;
}

Buffer allocate_for_nccl(const gpu::Queue& queue, std::size_t bytes) {
  if (nccl().ncclMemAlloc == nullptr) return queue.allocate(bytes);
  queue.activate();
  void* data = nullptr;
  check(nccl().ncclMemAlloc(&data, bytes), "ncclMemAlloc");
  return {static_cast<std::byte*>(data), gpu::Release<free_memory>()};
}

void run_as_nccl_group(const std::function<void()>& calls) {
  check(nccl().ncclGroupStart(), "ncclGroupStart");
  try {
    calls();
  } catch (const gpu::DeviceError&) {
    nccl().ncclGroupEnd();  // which discards a group that had an error, so that a new one can start
    throw;
  }
  check(nccl().ncclGroupEnd(), "ncclGroupEnd");
}

}  // namespace nbodymark
