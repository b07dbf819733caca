#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/gpu/stand_in.hpp"

namespace nbodymark::stand_in {
namespace {

struct Node {
  Work work;
  std::vector<std::shared_ptr<Node>> after;  ///< the one before it in its stream comes first
};
using NodePointer = std::shared_ptr<Node>;

/// The work that `last` depends on, and then its own, each once.
void run_up_to(const NodePointer& last, std::set<const Node*>& done) {
  if (!last || !done.insert(last.get()).second) return;
  std::vector<NodePointer> order = last->after;
  if (std::getenv("STAND_IN_EAGER") != nullptr) std::ranges::reverse(order);
  for (const NodePointer& earlier : order) run_up_to(earlier, done);
  if (last->work) last->work();
}

void finish(const NodePointer& last) {
  std::set<const Node*> done;
  run_up_to(last, done);
  std::vector<NodePointer> spent{last};
  for (std::size_t at = 0; at < spent.size(); ++at) {
    if (!spent[at]) continue;
    const Node node = std::exchange(*spent[at], {});
    spent.insert(spent.end(), node.after.begin(), node.after.end());
  }
}

struct Allocation {
  std::vector<double> memory;
  std::size_t bytes;
  int gpu;
  int registrations = 0;
};

using Clock = std::chrono::steady_clock;

/// CUDA keeps these for each thread.
struct Caller {
  int gpu = 0;
  int captures = 0;
  int kernels = 0;  ///< since the latest capture began
};

Caller& caller() {
  thread_local Caller state;
  return state;
}

struct Runtime {
  bool has_context = false;
  Clock::time_point busy_until;
  std::deque<std::pair<Clock::time_point, Work>> host_functions;  ///< and when each is due
  std::map<const void*, Allocation> allocations;
  std::set<std::pair<int, int>> peer_mappings;  ///< from one GPU to another
  double event_seconds = 0;
};

Runtime& runtime() {
  static Runtime state;
  return state;
}

unsigned& yields() {
  thread_local unsigned count = 0;
  return count;
}

bool sees_only_own_gpu() { return std::getenv("STAND_IN_OWN_GPU") != nullptr; }

int gpu_count() {
  if (sees_only_own_gpu()) return 1;
  const char* count = std::getenv("STAND_IN_GPUS");
  return count != nullptr ? std::stoi(count) : 4;
}

std::size_t memory_bytes() {
  const char* mib = std::getenv("STAND_IN_MEMORY_MIB");
  return (mib != nullptr ? std::stoul(mib) : 1088) << 20;
}

bool has_nvlink(int one, int other) {
  const char* paths = std::getenv("STAND_IN_PATHS");
  return paths == nullptr || (std::strcmp(paths, "bridges") == 0 && one / 2 == other / 2);
}

double peer_gbs(int from, int to) {
  if (!runtime().peer_mappings.contains({from, to})) return 5;  // through the host
  const double gbs = has_nvlink(from, to) ? 200 : ((from < 2) == (to < 2) ? 25 : 10);
  return has_fault("slow-peer", from) || has_fault("slow-peer", to) ? gbs / 2 : gbs;
}

void require_no_capture() {
  require(caller().captures == 0, "no allocation, copy or wait during a capture");
}

}  // namespace
}  // namespace nbodymark::stand_in

using namespace nbodymark::stand_in;

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
struct CUstream_st {
  int gpu;
  NodePointer last;
  NodePointer before_capture;
  CUstream_st* capture_origin = nullptr;
  std::vector<CUstream_st*> forked;
  bool polled = false;
  std::optional<unsigned> yields_when_busy;  ///< at the latest query, if that found it so
  bool stuck = false;
};
struct CUevent_st {
  NodePointer node;
  CUstream_st* capture_origin = nullptr;
  bool stuck = false;
  std::shared_ptr<std::optional<double>> seconds;  ///< null unless it is timed
};
struct CUgraph_st {
  NodePointer last;
};
struct CUgraphExec_st {
  NodePointer last;
};
// NOLINTEND(readability-identifier-naming)

namespace nbodymark::stand_in {

void require(bool rule_kept, const char* rule) {
  if (rule_kept) return;
  std::fprintf(stderr, "stand-in: this rule was broken: %s\n", rule);
  std::abort();
}

void trace(const std::string& event) {
  if (std::getenv("STAND_IN_TRACE") != nullptr)
    std::fprintf(stderr, "stand-in: %s\n", event.c_str());
}

void count_kernel() { ++caller().kernels; }
int current_gpu() { return caller().gpu; }
bool has_context() { return runtime().has_context; }
bool is_capturing() { return caller().captures > 0; }
int gpu_of(cudaStream_t stream) { return stream->gpu; }
void never_finish(cudaStream_t stream) { stream->stuck = true; }

void count_registration(const void* data, int change) {
  std::prev(runtime().allocations.upper_bound(data))->second.registrations += change;
}

void spend(std::size_t bytes, double gbs) {
  runtime().event_seconds += static_cast<double>(bytes) / gbs / 1e9;
}

void end_kernel(int gpu, std::size_t threads) {
  spend(64 * threads, has_fault("slow-memory", gpu) ? 500 : 1000);
  if (!has_fault("bad-memory", gpu)) return;
  for (auto& [data, allocation] : runtime().allocations) {
    if (allocation.gpu == gpu && allocation.bytes > memory_bytes() / 2)
      reinterpret_cast<std::byte*>(allocation.memory.data())[allocation.bytes - 3] |= std::byte{4};
  }
}

void keep_busy(double seconds) {
  runtime().busy_until = std::max(runtime().busy_until, Clock::now()) +
                         std::chrono::microseconds(static_cast<long>(1e6 * seconds));
}

bool on_gpu(const void* data, std::size_t bytes, int gpu) {
  auto found = runtime().allocations.upper_bound(data);
  if (found == runtime().allocations.begin()) return false;
  --found;
  const auto offset = static_cast<std::size_t>(static_cast<const char*>(data) -
                                               static_cast<const char*>(found->first));
  return found->second.gpu == gpu && offset + bytes <= found->second.bytes;
}

void enqueue(std::span<const cudaStream_t> streams, Work work) {
  const auto node = std::make_shared<Node>(Node{std::move(work), {}});
  for (cudaStream_t stream : streams) {
    require((caller().captures > 0) == (stream->capture_origin != nullptr),
            "work during a capture is captured");
    node->after.push_back(std::exchange(stream->last, node));
    stream->polled = false;
  }
}

}  // namespace nbodymark::stand_in

// Starts each function that may fail on a GPU.
#define STAND_IN_CALL_ON(gpu)       \
  const auto lock = lock_runtime(); \
  if (const cudaError_t error = planted_error(__func__, gpu); error != cudaSuccess) return error

extern "C" {

int sched_yield() noexcept {
  ++yields();
  return static_cast<int>(syscall(SYS_sched_yield));
}

const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorECCUncorrectable ? "uncorrectable ECC error encountered"
                                            : "refused by the stand-in";
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = gpu_count();
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaSetDevice(int gpu) {
  STAND_IN_CALL_ON(gpu);
  if (has_fault("exclusive", gpu) && launched_rank() != gpu) return cudaErrorDevicesUnavailable;
  caller().gpu = gpu;
  runtime().has_context = true;
  return gpu < gpu_count() ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*gpu*/) {
  const std::map<cudaDeviceAttr, int> values{
      {cudaDevAttrMultiProcessorCount, std::getenv("STAND_IN_SMALL") != nullptr ? 1 : 2},
      {cudaDevAttrComputeCapabilityMajor, 9},
      {cudaDevAttrComputeCapabilityMinor, 0},
      {cudaDevAttrIntegrated, 0},
      {cudaDevAttrSingleToDoublePrecisionPerfRatio, 2}};
  if (!values.contains(attribute)) return cudaErrorInvalidValue;
  *value = values.at(attribute);
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* /*kernel*/,
                                                          int threads, size_t /*shared_bytes*/) {
  STAND_IN_CALL_ON(current_gpu());
  *blocks = 512 / threads;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int gpu) {
  STAND_IN_CALL_ON(gpu);
  *properties = {.name = "CPU stand-in, not a GPU"};
  properties->uuid.bytes[0] = static_cast<char>(gpu + 1);
  if (const pid_t own = getpid(); sees_only_own_gpu())
    std::memcpy(properties->uuid.bytes, &own, sizeof own);
  properties->pciBusID = gpu;
  properties->major = 9;
  properties->totalGlobalMem = memory_bytes();
  return cudaDeviceGetAttribute(&properties->multiProcessorCount, cudaDevAttrMultiProcessorCount,
                                gpu);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, const void* /*kernel*/) {
  return has_fault("unbuilt", current_gpu()) ? cudaErrorNoKernelImageForDevice : cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  STAND_IN_CALL_ON(current_gpu());
  *free = *total = memory_bytes();
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** data, size_t bytes) {
  STAND_IN_CALL_ON(current_gpu());
  require_no_capture();
  std::vector<double> memory((bytes + 7) / 8);
  *data = std::memset(memory.data(), 0xff, bytes);  // NaN in either precision
  runtime().allocations[*data] = {std::move(memory), bytes, current_gpu()};
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  const auto lock = lock_runtime();
  require_no_capture();
  require(runtime().allocations.contains(data), "only what was allocated is freed");
  require(runtime().allocations.at(data).registrations == 0,
          "a buffer that NCCL used in a graph lives as long as its communicator");
  runtime().allocations.erase(data);
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** data, size_t bytes) {
  STAND_IN_CALL_ON(current_gpu());
  *data = new std::byte[bytes];
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* data) {
  delete[] static_cast<std::byte*>(data);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* data, int value, size_t bytes, cudaStream_t stream) {
  STAND_IN_CALL_ON(stream->gpu);
  require(on_gpu(data, bytes, stream->gpu), "a memset lies within an allocation");
  enqueue({&stream, 1}, [=] { std::memset(data, value, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  STAND_IN_CALL_ON(stream->gpu);
  require_no_capture();
  require(on_gpu(kind == cudaMemcpyHostToDevice ? to : from, bytes, stream->gpu),
          "a copy lies within an allocation");
  const bool flips = has_fault("bad-link", stream->gpu) && bytes > (1 << 18);
  enqueue({&stream, 1}, [=] {
    std::memcpy(to, from, bytes);
    spend(bytes, 25);
    if (flips && kind == cudaMemcpyHostToDevice) static_cast<std::byte*>(to)[99] ^= std::byte{1};
  });
  return cudaSuccess;
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int from, int to) {
  *value = attribute == cudaDevP2PAttrAccessSupported || has_nvlink(from, to) ? 1 : 0;
  return from != to ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  STAND_IN_CALL_ON(current_gpu());
  return runtime().peer_mappings.emplace(current_gpu(), peer).second
             ? cudaSuccess
             : cudaErrorPeerAccessAlreadyEnabled;
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  STAND_IN_CALL_ON(current_gpu());
  return runtime().peer_mappings.erase({current_gpu(), peer}) > 0 ? cudaSuccess
                                                                  : cudaErrorPeerAccessNotEnabled;
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_gpu, const void* from, int from_gpu, size_t bytes,
                                cudaStream_t stream) {
  STAND_IN_CALL_ON(stream->gpu);
  require(on_gpu(to, bytes, to_gpu) && on_gpu(from, bytes, from_gpu),
          "a copy lies within allocations");
  const bool flips = has_fault("bad-peer", to_gpu) ||
                     (has_fault("bad-bridge", to_gpu) && from_gpu == (to_gpu ^ 1));
  enqueue({&stream, 1}, [=] {
    std::memcpy(to, from, bytes);
    spend(bytes, peer_gbs(from_gpu, to_gpu));
    if (flips) static_cast<std::byte*>(to)[bytes - 1] ^= std::byte{1};
  });
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned /*flags*/,
                                         int /*priority*/) {
  STAND_IN_CALL_ON(current_gpu());
  *stream = new CUstream_st{.gpu = current_gpu()};
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

/// The first query after new work says that it is not done.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  STAND_IN_CALL_ON(stream->gpu);
  require_no_capture();
  require(std::exchange(stream->yields_when_busy, std::nullopt) != yields(),
          "a thread that polls yields, as NCCL's proxy may share its CPU");
  if (stream->stuck || !std::exchange(stream->polled, true)) {
    stream->yields_when_busy = yields();
    return cudaErrorNotReady;
  }
  finish(stream->last);
  const Clock::time_point now = Clock::now();
  for (auto& due = runtime().host_functions; !due.empty() && due.front().first <= now;
       due.pop_front())
    due.front().second();
  return now < runtime().busy_until ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  enqueue({&stream, 1}, [=] {
    runtime().host_functions.emplace_back(runtime().busy_until, [=] { function(data); });
  });
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  *event = new CUevent_st;
  if ((flags & cudaEventDisableTiming) == 0)
    (*event)->seconds = std::make_shared<std::optional<double>>();
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  STAND_IN_CALL_ON(stream->gpu);
  if (event->seconds)
    enqueue({&stream, 1}, [seconds = event->seconds] { *seconds = runtime().event_seconds; });
  *event = {stream->last, stream->capture_origin, stream->stuck, event->seconds};
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start->seconds || !end->seconds) return cudaErrorInvalidResourceHandle;
  const std::optional<double> from = *start->seconds;
  const std::optional<double> to = *end->seconds;
  if (!from || !to) return cudaErrorNotReady;
  *milliseconds = static_cast<float>(1e3 * (*to - *from));
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  if (event->capture_origin != nullptr && stream->capture_origin == nullptr) {
    stream->before_capture = std::exchange(stream->last, nullptr);
    stream->capture_origin = event->capture_origin;
    event->capture_origin->forked.push_back(stream);
  }
  if (event->capture_origin != stream->capture_origin) return cudaErrorStreamCaptureIsolation;
  enqueue({&stream, 1}, nullptr);
  stream->last->after.push_back(event->node);
  stream->stuck = stream->stuck || event->stuck;
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  ++caller().captures;
  caller().kernels = 0;
  stream->before_capture = std::exchange(stream->last, nullptr);
  stream->capture_origin = stream;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  --caller().captures;
  trace("graph of " + std::to_string(caller().kernels) + " kernel(s)");
  std::set<const Node*> reached;
  for (std::vector<const Node*> next{stream->last.get()}; !next.empty();) {
    const Node* node = next.back();
    next.pop_back();
    if (node == nullptr || !reached.insert(node).second) continue;
    for (const NodePointer& earlier : node->after) next.push_back(earlier.get());
  }
  *graph = new CUgraph_st{stream->last};
  stream->forked.push_back(stream);
  for (CUstream_st* member : std::exchange(stream->forked, {})) {
    require(!member->last || reached.contains(member->last.get()),
            "a forked stream is joined before the capture ends");
    member->last = std::exchange(member->before_capture, nullptr);
    member->capture_origin = nullptr;
  }
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  STAND_IN_CALL_ON(current_gpu());
  *executable = new CUgraphExec_st{graph->last};
  return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t /*executable*/, cudaStream_t /*stream*/) {
  trace("graph upload");
  return cudaSuccess;
}

/// Graphs that were captured as one NCCL group share their nodes, which run for the first of them.
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  STAND_IN_CALL_ON(stream->gpu);
  trace("graph launch");
  static std::pair<std::weak_ptr<Node>, cudaStream_t> previous;
  if (previous.first.lock() == executable->last && previous.second != stream) {
    enqueue({&stream, 1}, nullptr);
    stream->last->after.push_back(previous.second->last);
    return cudaSuccess;
  }
  previous = {executable->last, stream};
  enqueue({&stream, 1}, [last = executable->last] {
    std::set<const Node*> done;
    run_up_to(last, done);
  });
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  delete executable;
  return cudaSuccess;
}
}
