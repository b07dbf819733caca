// NCCL's calls as nccl.h describes them, over MPI. Numbers are converted by CUDA's own headers.

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <dlfcn.h>
#include <mpi.h>
#include <nccl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/gpu/stand_in.hpp"

using namespace nbodymark::stand_in;

/// One of the processes that share a communicator.
struct Member {
  int first_rank;
  int process;  ///< in MPI_COMM_WORLD
  bool is_slow;
  bool is_dead;
};

/// What an ncclUniqueId holds.
struct Rendezvous {
  std::array<char, 9> mark{"stand-in"};
  int process;
  int tag;
};

struct ncclComm {  // NOLINT(readability-identifier-naming): the name is NCCL's
  int rank;
  int ranks;
  int gpu;
  Rendezvous root;
  std::vector<Member> members;  ///< in the order of their ranks
  int ranks_per_process = 0;
  int handles = 0;  ///< of registered buffers
  double premultiplier = 1;
  std::string algorithm = variable("NCCL_ALGO");  // as they were when it was made
  std::string protocol = variable("NCCL_PROTO");
  void* tuner_context = nullptr;
  /// NCCL registers the buffers of a captured call, and may use that registration again whenever
  /// the address recurs (net.cc). It releases them only in every 11th group (group.cc).
  std::set<const void*> registered;

  [[nodiscard]] int process_of(int peer) const {
    return members.at(peer / ranks_per_process).process;
  }
  [[nodiscard]] bool network_is(bool Member::* state) const {
    return members.size() > 1 && std::ranges::any_of(members, state);
  }

  static std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  }
};

namespace {

using Bytes = std::vector<char>;

/// Sends a copy of one buffer to some ranks, and hands what some ranks sent to `deliver`.
struct Step {
  ncclComm_t comm;
  cudaStream_t stream;
  const void* send;
  std::size_t bytes;
  std::vector<int> to;
  std::vector<int> from;
  std::function<void(const std::vector<Bytes>&)> deliver;
  int collective = -1;  ///< as ncclFunc_t, for those that a tuner is asked about
};

/// ncclTuner_v4_t of NCCL's tuner_v4.h.
struct Tuner {
  const char* name;
  ncclResult_t (*init)(std::size_t ranks, std::size_t nodes, void* logger, void** context);
  ncclResult_t (*get_coll_info)(void* context, int collective, std::size_t bytes, int operations,
                                float** costs, int algorithms, int protocols, int is_registered,
                                int* channels);
  ncclResult_t (*destroy)(void* context);
};

/// NCCL looks for one only once (plugin/tuner.cc).
const Tuner* tuner() {
  static const Tuner* const loaded = [] {
    const char* path = std::getenv("NCCL_TUNER_PLUGIN");
    void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
    return static_cast<Tuner*>(library != nullptr ? dlsym(library, "ncclTunerPlugin_v4") : nullptr);
  }();
  return loaded;
}

/// As enqueue.cc does, it takes the cheapest pair in the table that the tuner has seen. The default
/// is Ring/simple, and LL128 is off unless a variable forces it, as on a GPU without NVLink.
std::string chosen_pair(const Step& step) {
  ncclComm_t comm = step.comm;
  if (!comm->algorithm.empty()) return comm->algorithm + '/' + comm->protocol;
  std::array<float, 21> costs{};  // 7 algorithms, by 3 protocols
  costs.fill(-1);
  std::ranges::copy(std::array{9.F, -1.F, 8.F, 7.F, -1.F, 6.F}, costs.begin());
  int channels = 0;
  if (tuner() != nullptr && step.collective >= 0) {
    tuner()->get_coll_info(comm->tuner_context, step.collective,
                           step.bytes * (step.collective == 2 ? comm->ranks : 1), 1,
                           reinterpret_cast<float**>(costs.data()), 7, 3, 0, &channels);
  }
  require(channels == 0, "a tuner leaves the number of channels to NCCL");
  const auto cheapest =
      std::ranges::min_element(costs, {}, [](float cost) { return cost < 0 ? 1e9F : cost; }) -
      costs.begin();
  return std::array{"Tree/ll", "Tree/ll128", "Tree/simple", "Ring/ll", "Ring/ll128", "Ring/simple"}
      .at(cheapest);
}

struct Group {
  int depth = 0;
  std::vector<Step> steps;
  std::vector<ncclComm_t> new_comms;
};

Group& group() {
  thread_local Group open;
  return open;
}

bool is_main_thread() { return gettid() == getpid(); }

/// Threads queue the calls of their own GPUs, and a call runs once every GPU has queued it. Returns
/// the steps that are complete.
std::vector<Step> join_other_threads(std::vector<Step> steps) {
  static std::map<int, std::deque<std::vector<Step>>> waiting;  // by a thread's first GPU
  const std::size_t local_gpus = steps.front().comm->ranks_per_process;
  trace("call from a thread");
  waiting[steps.front().comm->gpu].push_back(std::move(steps));
  std::vector<Step> joined;
  std::set<int> gpus;
  for (const auto& [first_gpu, groups] : waiting) {
    if (groups.empty()) return {};
    for (const Step& step : groups.front()) gpus.insert(joined.emplace_back(step).comm->gpu);
  }
  if (gpus.size() < local_gpus) return {};
  for (auto& [first_gpu, groups] : waiting) groups.pop_front();
  return joined;
}

bool breaks() { return std::getenv("STAND_IN_NCCL_BREAKS") != nullptr; }

int version() {
  const char* code = std::getenv("STAND_IN_NCCL_VERSION");
  return code != nullptr ? std::stoi(code) : NCCL_VERSION_CODE;
}

int own_process() {
  int process = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &process);
  return process;
}

/// The processes of a new communicator meet at the one that made its id.
std::vector<Member> meet(const ncclComm& first, int count) {
  std::vector<Member> members(count, {first.rank, own_process(), has_fault("slow-network", 0),
                                      has_fault("dead-network", 0)});
  constexpr int kBytes = sizeof(Member);
  const auto [mark, root, tag] = first.root;
  if (own_process() != root) {
    MPI_Send(members.data(), kBytes, MPI_BYTE, root, tag, MPI_COMM_WORLD);
    MPI_Recv(members.data(), count * kBytes, MPI_BYTE, root, tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return members;
  }
  for (int at = 1; at < count; ++at)
    MPI_Recv(&members[at], kBytes, MPI_BYTE, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
  std::ranges::sort(members, {}, &Member::first_rank);
  for (const Member& member : members) {
    if (member.process != root)
      MPI_Send(members.data(), count * kBytes, MPI_BYTE, member.process, tag, MPI_COMM_WORLD);
  }
  return members;
}

void run_together(const std::vector<Step>& steps) {
  const auto tag = [](int from, int to) { return 1000 + 64 * from + to; };
  std::deque<Bytes> copies;
  std::vector<MPI_Request> requests;
  for (const Step& step : steps) {
    for (const int peer : step.to) {
      const auto* data = static_cast<const char*>(step.send);
      Bytes& copy = copies.emplace_back(data, data + step.bytes);
      if (has_fault("bad-sum", step.comm->gpu) ||
          (step.comm->members.size() > 1 && has_fault("bad-network", step.comm->gpu)))
        copy.back() ^= 1;
      MPI_Issend(copy.data(), static_cast<int>(step.bytes), MPI_BYTE, step.comm->process_of(peer),
                 tag(step.comm->rank, peer), MPI_COMM_WORLD, &requests.emplace_back());
    }
  }
  for (const Step& step : steps) {
    std::vector<Bytes> received;
    for (const int peer : step.from) {
      MPI_Status status;
      int bytes = 0;
      MPI_Recv(received.emplace_back(step.bytes).data(), static_cast<int>(step.bytes), MPI_BYTE,
               step.comm->process_of(peer), tag(peer, step.comm->rank), MPI_COMM_WORLD, &status);
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      require(std::cmp_equal(bytes, step.bytes), "ranks agree on the count");
    }
    if (!received.empty()) step.deliver(received);
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void require_buffer(const void* data, std::size_t bytes, ncclComm_t comm) {
  require(on_gpu(data, bytes, comm->gpu), "NCCL's buffers lie within allocations on its GPU");
  if (is_capturing() && comm->registered.insert(data).second) count_registration(data, 1);
}

ncclResult_t submit(Step step, int collective = -1) {
  step.collective = collective;
  require(gpu_of(step.stream) == step.comm->gpu, "the stream is on the communicator's GPU");
  require(group().depth > 0 || step.comm->ranks_per_process == 1 || !is_main_thread(),
          "one thread groups its calls on several GPUs");
  if (!step.to.empty()) require_buffer(step.send, step.bytes, step.comm);
  ncclGroupStart();
  group().steps.push_back(std::move(step));
  return ncclGroupEnd();
}

/// Calls `work` with a value of the type, and one of the type that it is converted through.
template <class Work>
auto with_type(ncclDataType_t type, const Work& work) {
  switch (static_cast<int>(type)) {
    case ncclInt8:
      return work(std::int8_t{}, std::int64_t{});
    case ncclUint8:
      return work(std::uint8_t{}, std::uint64_t{});
    case ncclInt32:
      return work(std::int32_t{}, std::int64_t{});
    case ncclUint32:
      return work(std::uint32_t{}, std::uint64_t{});
    case ncclInt64:
      return work(std::int64_t{}, std::int64_t{});
    case ncclUint64:
      return work(std::uint64_t{}, std::uint64_t{});
    case ncclFloat16:
      return work(__half{}, float{});
    case ncclFloat32:
      return work(float{}, float{});
    case ncclFloat64:
      return work(double{}, double{});
    case ncclBfloat16:
      return work(__nv_bfloat16{}, float{});
    case ncclBfloat16 + 1:
      return work(__nv_fp8_e4m3{}, float{});
    default:
      return work(__nv_fp8_e5m2{}, float{});
  }
}

std::size_t bytes_of(std::size_t count, ncclDataType_t type) {
  return count * with_type(type, [](auto value, auto) { return sizeof value; });
}

std::vector<int> everyone(ncclComm_t comm) {
  std::vector<int> ranks(comm->ranks);
  for (int rank = 0; rank < comm->ranks; ++rank) ranks[rank] = rank;
  return ranks;
}

/// The buffers are apart, or `part` is this rank's block of `whole`.
void require_placement(const void* part, const void* whole, std::size_t bytes, int blocks,
                       int own) {
  const auto offset = static_cast<const char*>(part) - static_cast<const char*>(whole);
  const auto length = static_cast<std::ptrdiff_t>(bytes);
  require(offset == own * length || offset <= -length || offset >= blocks * length,
          "in place, the shorter buffer is the rank's own block");
}

bool is_fp8(ncclDataType_t type) { return type > ncclBfloat16; }

bool premultiplies_alone(ncclDataType_t type, ncclRedOp_t op, ncclComm_t comm) {
  return comm->ranks == 1 && (op == ncclNumOps || (op == ncclAvg && type >= ncclFloat16));
}

/// On one rank NCCL has a kernel of its own (onerank.cu), which lacks fp8.
bool refuses(ncclDataType_t type, ncclRedOp_t op, ncclComm_t comm) {
  return is_fp8(type) && (version() < 22400 || premultiplies_alone(type, op, comm));
}

/// Before 2.29.7 that kernel rounds each block's share down, and then up to 16 bytes.
std::size_t elements_written(std::size_t count, ncclDataType_t type, ncclRedOp_t op,
                             ncclComm_t comm) {
  if (count == 0 || version() >= 22907 || !premultiplies_alone(type, op, comm)) return count;
  const std::size_t blocks = std::min<std::size_t>(32, (bytes_of(count, type) + 16383) / 16384);
  const std::size_t pack = 16 / bytes_of(1, type);
  return std::min(count, blocks * ((count / blocks + pack - 1) / pack * pack));
}

/// Every partial result is rounded to the type, and a float's avg multiplies first, as in NCCL.
auto reducer(void* out, std::size_t first, std::size_t count, ncclDataType_t type, ncclRedOp_t op,
             ncclComm_t comm) {
  count = elements_written(count, type, op, comm);
  const double factor = op == ncclNumOps ? comm->premultiplier : 1;
  return [=](const std::vector<Bytes>& parts) {
    with_type(type, [&]<class T, class Wide>(T, Wide) {
      const auto rounded = [](auto value) {
        return static_cast<Wide>(static_cast<T>(static_cast<Wide>(value)));
      };
      constexpr bool kReal = std::is_floating_point_v<Wide>;
      const Wide scale = rounded(kReal && op == ncclAvg ? 1.0 / comm->ranks : factor);
      for (std::size_t at = 0; at < count; ++at) {
        Wide result = 0;
        for (const Bytes& part : parts) {
          const Wide value = rounded(
              scale * static_cast<Wide>(reinterpret_cast<const T*>(part.data())[first + at]));
          if (&part == parts.data()) {
            result = value;
          } else if (op == ncclMax || op == ncclMin) {
            result = op == ncclMax ? std::max(result, value) : std::min(result, value);
          } else {
            result = rounded(op == ncclProd ? result * value : result + value);
          }
        }
        static_cast<T*>(out)[at] = static_cast<T>(
            !kReal && op == ncclAvg ? result / static_cast<Wide>(comm->ranks) : result);
      }
    });
  };
}

void begin_new_collective(const char* name) {
  require(version() >= 22800, "ncclAlltoAll, ncclGather and ncclScatter came in NCCL 2.28");
  trace(name);
  ncclGroupStart();
}

auto copier(void* out) {
  return [=](const std::vector<Bytes>& parts) {
    char* next = static_cast<char*>(out);
    for (const Bytes& part : parts) next = std::ranges::copy(part, next).out;
  };
}

}  // namespace

extern "C" {

const char* ncclGetErrorString(ncclResult_t /*result*/) { return "the stand-in's network broke"; }
const char* ncclGetLastError(ncclComm_t /*comm*/) { return ""; }
ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  static int made = 0;
  const Rendezvous root{.process = own_process(), .tag = 20'000 + ++made % 10'000};
  std::memcpy(id->internal, &root, sizeof root);
  return ncclSuccess;
}
ncclResult_t ncclGetVersion(int* code) {
  *code = version();
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank) {
  require(std::strcmp(id.internal, "stand-in") == 0 && rank < ranks,
          "every rank has the root's id");
  ncclGroupStart();
  *comm = group().new_comms.emplace_back(new ncclComm{rank, ranks, current_gpu()});
  std::memcpy(&(*comm)->root, id.internal, sizeof(Rendezvous));
  ncclGroupEnd();
  return tuner() != nullptr ? tuner()->init(ranks, 1, nullptr, &(*comm)->tuner_context)
                            : ncclSuccess;
}

#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 28, 0)
ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int ranks, ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  require(config->magic == 0xcafebeef, "a configuration starts as NCCL_CONFIG_INITIALIZER");
  trace("nvlinkCentricSched=" + std::to_string(config->nvlinkCentricSched));
  return ncclCommInitRank(comm, ranks, id, rank);
}
#endif

ncclResult_t ncclMemAlloc(void** data, size_t bytes) {
  require(version() >= 21900, "ncclMemAlloc came in NCCL 2.19");
  trace("ncclMemAlloc");
  return cudaMalloc(data, bytes) == cudaSuccess ? ncclSuccess : ncclUnhandledCudaError;
}

ncclResult_t ncclMemFree(void* data) {
  return cudaFree(data) == cudaSuccess ? ncclSuccess : ncclUnhandledCudaError;
}

ncclResult_t ncclCommRegister(ncclComm_t comm, void* data, size_t bytes, void** handle) {
  require(version() >= 21900, "ncclCommRegister came in NCCL 2.19");
  require_buffer(data, bytes, comm);
  trace("registers");
  count_registration(*handle = data, 1);
  ++comm->handles;
  return ncclSuccess;
}

ncclResult_t ncclCommDeregister(ncclComm_t comm, void* handle) {
  count_registration(handle, -1);
  --comm->handles;
  return ncclSuccess;
}

#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 27, 0)
ncclResult_t ncclCommWindowRegister(ncclComm_t comm, void* data, size_t bytes, ncclWindow_t* window,
                                    int flags) {
  require(version() >= 22700, "ncclCommWindowRegister came in NCCL 2.27");
  require(flags == NCCL_WIN_COLL_SYMMETRIC, "nccl-tests asks for a symmetric window");
  require(group().depth > 0 || comm->ranks_per_process == 1, "a window is collective");
  trace("makes a window");
  return ncclCommRegister(comm, data, bytes, reinterpret_cast<void**>(window));
}

ncclResult_t ncclCommWindowDeregister(ncclComm_t comm, ncclWindow_t window) {
  return ncclCommDeregister(comm, window);
}
#endif

ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  require(comm->handles == 0, "buffers are deregistered before their communicator goes");
  for (const void* data : comm->registered) count_registration(data, -1);
  if (tuner() != nullptr) tuner()->destroy(comm->tuner_context);
  delete comm;
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  require(is_main_thread(), "the thread that uses a communicator aborts it");
  trace("abort");
  while (std::getenv("STAND_IN_ABORT_HANGS") != nullptr) pause();
  comm->handles = 0;
  return ncclCommDestroy(comm);
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t /*comm*/, ncclResult_t* state) {
  const char* how = std::getenv("STAND_IN_NCCL_BREAKS");
  *state = how != nullptr && std::strcmp(how, "silently") != 0 ? ncclRemoteError : ncclSuccess;
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
  ++group().depth;
  return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
  if (--group().depth > 0) return ncclSuccess;
  Group closed = std::exchange(group(), {});
  for (ncclComm_t comm : closed.new_comms) {
    const ncclComm* first = closed.new_comms.front();
    comm->ranks_per_process = static_cast<int>(closed.new_comms.size());
    comm->members =
        comm == first ? meet(*comm, comm->ranks / comm->ranks_per_process) : first->members;
  }
  const auto lock = lock_runtime();
  if (!is_main_thread() && !closed.steps.empty())
    closed.steps = join_other_threads(std::move(closed.steps));
  std::vector<cudaStream_t> streams;
  const std::string fast = ncclComm::variable("STAND_IN_NCCL_FAST");
  for (const Step& step : closed.steps) {
    const std::string& algorithm = step.comm->algorithm;
    if (!algorithm.empty() && algorithm != "Ring" && algorithm != "Tree") return ncclInvalidUsage;
    const std::string pair = chosen_pair(step);
    trace((is_capturing() ? "captured call by " : "call by ") + pair);
    if (!fast.empty() && fast != pair) usleep(1000);
    if (std::ranges::count(streams, step.stream) == 0) streams.push_back(step.stream);
    if (breaks() || step.comm->network_is(&Member::is_dead)) never_finish(step.stream);
  }
  enqueue(streams, [steps = std::move(closed.steps)] {
    run_together(steps);
    if (!steps.empty())
      spend(steps[0].bytes, steps[0].comm->network_is(&Member::is_slow) ? 20 : 40);
    if (const char* seconds = std::getenv("STAND_IN_NCCL_SECONDS")) keep_busy(std::stod(seconds));
  });
  return ncclSuccess;
}

ncclResult_t ncclRedOpCreatePreMulSum(ncclRedOp_t* op, void* scalar, ncclDataType_t type,
                                      ncclScalarResidence_t /*residence*/, ncclComm_t comm) {
  *op = ncclNumOps;
  comm->premultiplier = with_type(type, [&]<class T, class Wide>(T, Wide) {
    return static_cast<double>(static_cast<Wide>(*static_cast<T*>(scalar)));
  });
  return ncclSuccess;
}

ncclResult_t ncclRedOpDestroy(ncclRedOp_t /*op*/, ncclComm_t comm) {
  comm->premultiplier = 0;
  return ncclSuccess;
}

ncclResult_t ncclSend(const void* send, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, cudaStream_t stream) {
  return submit({comm, stream, send, bytes_of(count, type), {peer}, {}, nullptr});
}

ncclResult_t ncclRecv(void* receive, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  require_buffer(receive, bytes_of(count, type), comm);
  return submit({comm, stream, nullptr, bytes_of(count, type), {}, {peer}, copier(receive)});
}

ncclResult_t ncclBroadcast(const void* send, void* receive, size_t count, ncclDataType_t type,
                           int root, ncclComm_t comm, cudaStream_t stream) {
  require_buffer(receive, bytes_of(count, type), comm);
  return submit({comm,
                 stream,
                 send,
                 bytes_of(count, type),
                 comm->rank == root ? everyone(comm) : std::vector<int>{},
                 {root},
                 copier(receive)},
                0);
}

ncclResult_t ncclAllGather(const void* send, void* receive, size_t count, ncclDataType_t type,
                           ncclComm_t comm, cudaStream_t stream) {
  require_buffer(receive, bytes_of(count, type) * comm->ranks, comm);
  require_placement(send, receive, bytes_of(count, type), comm->ranks, comm->rank);
  return submit(
      {comm, stream, send, bytes_of(count, type), everyone(comm), everyone(comm), copier(receive)},
      2);
}

ncclResult_t ncclAllReduce(const void* send, void* receive, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  if (refuses(type, op, comm)) return ncclInvalidArgument;
  if (has_fault("nccl-refuses", comm->gpu)) return ncclSystemError;
  require_buffer(receive, bytes_of(count, type), comm);
  require_placement(send, receive, bytes_of(count, type), 1, 0);
  return submit({comm, stream, send, bytes_of(count, type), everyone(comm), everyone(comm),
                 reducer(receive, 0, count, type, op, comm)},
                4);
}

ncclResult_t ncclReduce(const void* send, void* receive, size_t count, ncclDataType_t type,
                        ncclRedOp_t op, int root, ncclComm_t comm, cudaStream_t stream) {
  if (refuses(type, op, comm)) return ncclInvalidArgument;
  require_buffer(receive, bytes_of(count, type), comm);
  return submit({comm,
                 stream,
                 send,
                 bytes_of(count, type),
                 {root},
                 comm->rank == root ? everyone(comm) : std::vector<int>{},
                 reducer(receive, 0, count, type, op, comm)},
                1);
}

ncclResult_t ncclReduceScatter(const void* send, void* receive, size_t count, ncclDataType_t type,
                               ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  if (refuses(type, op, comm)) return ncclInvalidArgument;
  require_buffer(receive, bytes_of(count, type), comm);
  require_placement(receive, send, bytes_of(count, type), comm->ranks, comm->rank);
  return submit({comm, stream, send, bytes_of(count, type) * comm->ranks, everyone(comm),
                 everyone(comm), reducer(receive, comm->rank * count, count, type, op, comm)},
                3);
}

ncclResult_t ncclAlltoAll(const void* send, void* receive, size_t count, ncclDataType_t type,
                          ncclComm_t comm, cudaStream_t stream) {
  begin_new_collective("ncclAlltoAll");
  const std::size_t bytes = bytes_of(count, type);
  for (const int peer : everyone(comm)) {
    ncclSend(static_cast<const char*>(send) + peer * bytes, count, type, peer, comm, stream);
    ncclRecv(static_cast<char*>(receive) + peer * bytes, count, type, peer, comm, stream);
  }
  return ncclGroupEnd();
}

ncclResult_t ncclGather(const void* send, void* receive, size_t count, ncclDataType_t type,
                        int root, ncclComm_t comm, cudaStream_t stream) {
  begin_new_collective("ncclGather");
  ncclSend(send, count, type, root, comm, stream);
  for (int peer = 0; comm->rank == root && peer < comm->ranks; ++peer)
    ncclRecv(static_cast<char*>(receive) + peer * bytes_of(count, type), count, type, peer, comm,
             stream);
  return ncclGroupEnd();
}

ncclResult_t ncclScatter(const void* send, void* receive, size_t count, ncclDataType_t type,
                         int root, ncclComm_t comm, cudaStream_t stream) {
  begin_new_collective("ncclScatter");
  for (int peer = 0; comm->rank == root && peer < comm->ranks; ++peer)
    ncclSend(static_cast<const char*>(send) + peer * bytes_of(count, type), count, type, peer, comm,
             stream);
  ncclRecv(receive, count, type, root, comm, stream);
  return ncclGroupEnd();
}
}
