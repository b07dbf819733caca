#pragma once

#include <mpi.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "src/profile/protocol.hpp"

// The counters inside the application. MPI's functions take no context, so these are globals.
namespace nbodymark::pmpi {

/// The processor's own counter, which is several times quicker to read than the system's clock.
inline std::int64_t ticks() {
#if defined(__x86_64__)
  return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
#elif defined(__aarch64__)
  std::int64_t count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
#else
  return std::chrono::steady_clock::now().time_since_epoch().count();
#endif
}

/// What one call did.
struct Traffic {
  int ranks = 0;            ///< of its communicator; 0 if it has none
  std::uint64_t bytes = 0;  ///< that it sends; of a collective, one block
  bool is_remote = false;
  bool begins_transfer = false;
  bool keeps_transfer = false;  ///< it leaves an earlier call's transfer under way
};

struct CallKey {
  const char* function;
  int ranks;
  std::uint64_t bytes;

  bool operator==(const CallKey&) const = default;
  struct Hash {
    std::size_t operator()(const CallKey& key) const noexcept {
      return reinterpret_cast<std::uintptr_t>(key.function) + 1009 * key.bytes + key.ranks;
    }
  };
};

using CallMap = std::unordered_map<CallKey, CallTotals, CallKey::Hash>;

struct ThreadCounters;

struct ProcessCounters {
  std::mutex lock;
  std::set<const ThreadCounters*> threads;
  CallMap of_ended_threads;
  std::unordered_map<MPI_Request, Traffic> persistent_requests;
  std::vector<std::pair<const char*, const char*>> fortran_bindings;  ///< their code's addresses
  bool has_concurrent_calls = false;
  /// With concurrent calls, the time counts once while any thread is inside MPI.
  std::atomic<int> threads_inside = 0;
  std::atomic<std::int64_t> busy_ticks = 0;
};

/// It is never destroyed, since an application may call MPI from its own destructors.
inline ProcessCounters& process_counters() {
  static auto* const counters = new ProcessCounters;  // NOLINT(*-non-const-global-variables)
  return *counters;
}

struct ThreadCounters {
  void count(const char* function, const Traffic& traffic, std::int64_t begin, std::int64_t end) {
    if (transfer != nullptr) transfer->overlap += static_cast<double>(begin - last_end);
    last_end = end;
    CallTotals& totals = totals_for(calls, {function, traffic.ranks, traffic.bytes});
    totals += {1, traffic.is_remote ? 1U : 0U, traffic.bytes, static_cast<double>(end - begin)};
    if (!traffic.keeps_transfer) transfer = traffic.begins_transfer ? &totals : nullptr;
  }

  CallMap calls;
  bool is_inside = false;          ///< so that the calls that MPI makes of itself do not count
  CallTotals* transfer = nullptr;  ///< the last call that began one, until a call waits
  std::int64_t last_end = 0;
};

/// Makes this thread's counters. They join of_ended_threads when it ends.
ThreadCounters* add_thread();

inline ThreadCounters*& own_counters_if_any() {
  // NOLINTNEXTLINE(*-non-const-global-variables)
  [[gnu::tls_model("initial-exec")]] thread_local ThreadCounters* counters = nullptr;
  return counters;
}

/// The MPI library's own function of that name.
void* find_real(const char* name);
/// Whether the application, or another tool, defines that function in place of ours.
bool is_shadowed(const char* name);

}  // namespace nbodymark::pmpi
