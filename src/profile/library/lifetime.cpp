// MPI_Init and MPI_Finalize, between which the application is profiled.

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <sstream>

#include "src/profile/library/counters.hpp"

namespace nbodymark::pmpi {
namespace {

using Clock = std::chrono::steady_clock;

struct Start {
  int socket = -1;
  Clock::time_point time;
  std::int64_t ticks = 0;  ///< 0 before MPI_Init
};

Start& start() {
  static Start own;
  return own;
}

bool is_in_this_library(void* address) {
  Dl_info theirs{};
  Dl_info ours{};
  return dladdr(address, &theirs) != 0 && dladdr(&start(), &ours) != 0 &&
         theirs.dli_fbase == ours.dli_fbase;
}

struct Library {
  std::string path;
  const char* begin;
  const char* end;

  /// Whether this library itself, and not one that it needs, has that symbol.
  [[nodiscard]] bool defines(const char* name) const {
    const std::unique_ptr<void, int (*)(void*)> handle(
        dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD), dlclose);
    const auto* address = static_cast<const char*>(handle ? dlsym(handle.get(), name) : nullptr);
    return address >= begin && address < end;
  }
};

/// The loaded libraries that have "mpi" in their names, apart from this one.
std::vector<Library> mpi_libraries() {
  std::vector<Library> all;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* found) {
        std::size_t bytes = 0;
        for (int at = 0; at < info->dlpi_phnum; ++at)
          bytes = std::max<std::size_t>(bytes,
                                        info->dlpi_phdr[at].p_vaddr + info->dlpi_phdr[at].p_memsz);
        const auto* begin = reinterpret_cast<const char*>(info->dlpi_addr);  // NOLINT(*-int-to-ptr)
        static_cast<std::vector<Library>*>(found)->push_back(
            {info->dlpi_name, begin, begin + bytes});
        return 0;
      },
      &all);
  std::erase_if(all, [](const Library& library) {
    const auto* own = reinterpret_cast<const char*>(&start());
    return library.path.find("mpi", library.path.rfind('/') + 1) == std::string::npos ||
           (own >= library.begin && own < library.end);
  });
  return all;
}

/// MPI libraries disagree on their handles, so the wrappers would crash with another one. This runs
/// before main(), and again in MPI_Init for interpreters that load MPI later.
[[gnu::constructor]] void require_one_mpi() {
  std::vector<Library> found = mpi_libraries();
  std::erase_if(found, [](const Library& library) { return !library.defines("PMPI_Comm_size"); });
  if (found.size() < 2) return;
  std::fprintf(stderr,
               "nbodymark: error: the application and nbodymark-profile use different MPI "
               "libraries, %s and %s. Build nbodymark with the application's MPI\n",
               found[0].path.c_str(), found[1].path.c_str());
  _exit(2);
}

/// -1 if a script has closed the socket on its way here.
int inherited_socket() {
  const char* text = std::getenv(kSocketVariable);
  int socket = -1;
  pid_t launcher = 0;
  std::istringstream(text != nullptr ? text : "") >> socket >> launcher;
  ucred peer{};
  socklen_t length = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0 || peer.pid != launcher)
    return -1;
  fcntl(socket, F_SETFD, FD_CLOEXEC);  // NOLINT(*-vararg)
  return socket;
}

template <class... Arguments>
int initialise(const char* name, Arguments... arguments) {
  require_one_mpi();
  const int code = reinterpret_cast<int (*)(Arguments...)>(find_real(name))(arguments...);
  if (code != MPI_SUCCESS || start().ticks != 0) return code;
  ProcessCounters& process = process_counters();
  for (const Library& library : mpi_libraries()) {
    if (library.defines("mpi_init_") || library.defines("mpi_init_f08_"))
      process.fortran_bindings.emplace_back(library.begin, library.end);
  }
  int level = 0;
  PMPI_Query_thread(&level);
  process.has_concurrent_calls = level == MPI_THREAD_MULTIPLE;
  const int socket = inherited_socket();
  send_message(socket, "");
  start() = {socket, Clock::now(), ticks()};
  return code;
}

template <class Plain>
void append(std::string& message, const Plain& value) {
  message.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string own_counts() {
  RankTimes times{.runtime = std::chrono::duration<double>(Clock::now() - start().time).count()};
  const double tick_seconds = times.runtime / static_cast<double>(ticks() - start().ticks);
  PMPI_Comm_rank(MPI_COMM_WORLD, &times.rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &times.ranks);
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
  std::string_view(version.data()).copy(times.mpi_version.data(), times.mpi_version.size() - 1);

  ProcessCounters& process = process_counters();
  const std::scoped_lock locked(process.lock);
  std::string counts;
  const auto add = [&](const CallMap& calls) {
    for (const auto& [key, totals] : calls) {
      CallCount count{{}, key.ranks, totals};
      std::string_view(key.function).copy(count.function.data(), count.function.size() - 1);
      times.mpi_seconds += count.totals.time *= tick_seconds;
      count.totals.overlap *= tick_seconds;
      append(counts, count);
    }
  };
  add(process.of_ended_threads);
  for (const ThreadCounters* thread : process.threads) add(thread->calls);
  if (process.has_concurrent_calls)
    times.mpi_seconds = static_cast<double>(process.busy_ticks) * tick_seconds;
  std::string message;
  append(message, times);
  return message + counts;
}

/// Rank 0 takes one report at a time, so its memory does not grow with the number of ranks.
void pass_to_first_rank(std::string report, int socket) {
  int rank = 0;
  int ranks = 0;
  MPI_Comm own = MPI_COMM_NULL;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  PMPI_Comm_split(MPI_COMM_WORLD, 0, rank, &own);
  if (rank > 0) PMPI_Ssend(report.data(), static_cast<int>(report.size()), MPI_CHAR, 0, 0, own);
  for (int sender = 0; rank == 0 && sender < ranks; ++sender) {
    if (sender > 0) {
      MPI_Status status;
      int bytes = 0;
      PMPI_Probe(sender, 0, own, &status);
      PMPI_Get_count(&status, MPI_CHAR, &bytes);
      report.resize(bytes);
      PMPI_Recv(report.data(), bytes, MPI_CHAR, sender, 0, own, MPI_STATUS_IGNORE);
    }
    send_message(socket, report);
  }
  // The others wait here, since one that exits with an error would end the job before the writing.
  std::array<char, 64> run_id{};
  if (rank == 0) receive_message(socket).value_or("").copy(run_id.data(), run_id.size() - 1);
  PMPI_Bcast(run_id.data(), static_cast<int>(run_id.size()), MPI_CHAR, 0, own);
  if (rank > 0) send_message(socket, run_id.data());
  PMPI_Comm_free(&own);
}

int finalise() {
  if (start().ticks != 0) {
    const int socket = start().socket;
    send_message(socket, own_counts());
    start().ticks = 0;
    pass_to_first_rank(receive_message(socket).value_or(""), socket);
  }
  return reinterpret_cast<int (*)()>(find_real("PMPI_Finalize"))();
}

}  // namespace

void* find_real(const char* name) { return dlsym(RTLD_NEXT, name); }

bool is_shadowed(const char* name) { return !is_in_this_library(dlsym(RTLD_DEFAULT, name)); }

ThreadCounters* add_thread() {
  // Unlike a thread_local's destructor, a key's does not run in exit(), which may still call MPI.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* address) {
      const std::unique_ptr<ThreadCounters> ended(static_cast<ThreadCounters*>(address));
      ProcessCounters& process = process_counters();
      const std::scoped_lock locked(process.lock);
      for (const auto& [call, totals] : ended->calls)
        totals_for(process.of_ended_threads, call) += totals;
      process.threads.erase(ended.get());
      own_counters_if_any() = nullptr;
    });
    return made;
  }();
  ThreadCounters* counters = own_counters_if_any() = std::make_unique<ThreadCounters>().release();
  pthread_setspecific(key, counters);
  const std::scoped_lock locked(process_counters().lock);
  process_counters().threads.insert(counters);
  return counters;
}

}  // namespace nbodymark::pmpi

// Fortran's bindings call the PMPI names.
extern "C" {
using nbodymark::pmpi::finalise;
using nbodymark::pmpi::initialise;

[[gnu::visibility("default")]] int PMPI_Init(int* argc, char*** argv) {
  return initialise("PMPI_Init", argc, argv);
}
[[gnu::visibility("default")]] int MPI_Init(int* argc, char*** argv) {
  return PMPI_Init(argc, argv);
}
[[gnu::visibility("default")]] int PMPI_Init_thread(int* argc, char*** argv, int required,
                                                    int* provided) {
  return initialise("PMPI_Init_thread", argc, argv, required, provided);
}
[[gnu::visibility("default")]] int MPI_Init_thread(int* argc, char*** argv, int required,
                                                   int* provided) {
  return PMPI_Init_thread(argc, argv, required, provided);
}
[[gnu::visibility("default")]] int PMPI_Finalize() { return finalise(); }
[[gnu::visibility("default")]] int MPI_Finalize() { return finalise(); }
}
