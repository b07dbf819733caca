// Preloaded by tests. RANKS_PER_HOST deals the ranks to hosts h0, h1 and so on. MPI's clock runs
// ten times as fast, to shorten the trials, and with HURRY the program's own does too. TROUBLE
// names a fault of the rank in TROUBLE_RANK:
//
//   slow-link   each window of messages takes 50 ms more
//   slow-send   each large message that it sends takes 20 ms more
//   bad-link    a bit flips in the last message of each window that it receives
//   bad-memory  a bit flips in its last large allocation
//   daemon      its main thread loses 9 ms in every 10
//   stop, die   it raises SIGSTOP or SIGKILL in the second round of pairs

#include <mpi.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <new>
#include <string>
#include <string_view>
#include <thread>

namespace {

using namespace std::chrono_literals;

struct State {
  int rank = -1;
  std::string trouble;
  bool has_had_window = false;
  bool is_past_first_round = false;
  unsigned char* large_allocation = nullptr;
  unsigned char* large_message = nullptr;
};

State& state() {
  static State own;
  return own;
}

bool has(std::string_view trouble) { return state().trouble == trouble; }

int number(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoi(text) : otherwise;
}

int host() { return state().rank / number("RANKS_PER_HOST", 1000); }

void start_daemon() {
  std::signal(SIGUSR2, [](int) {
    const timespec pause{.tv_nsec = 9'000'000};
    nanosleep(&pause, nullptr);  // NOLINT(bugprone-signal-handler)
  });
  std::thread([victim = pthread_self()] {
    for (;; std::this_thread::sleep_for(10ms)) pthread_kill(victim, SIGUSR2);
  }).detach();
}

}  // namespace

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  const auto real = [] {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
  };
  static const auto kStart = real();
  static const int kPace = std::getenv("HURRY") != nullptr ? 10 : 1;
  return time_point(kStart + kPace * (real() - kStart));
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  const int code = PMPI_Init_thread(argc, argv, required, provided);
  PMPI_Comm_rank(MPI_COMM_WORLD, &state().rank);
  const char* trouble = std::getenv("TROUBLE");
  if (trouble != nullptr && number("TROUBLE_RANK", -1) == state().rank) state().trouble = trouble;
  if (has("daemon")) start_daemon();
  return code;
}

double MPI_Wtime() { return 10 * PMPI_Wtime(); }

/// The programs check MPI_Wtime against CLOCK_BOOTTIME.
int clock_gettime(clockid_t clock, timespec* now) {
  const auto code = static_cast<int>(syscall(SYS_clock_gettime, clock, now));
  if (clock == CLOCK_BOOTTIME)
    *now = {10 * now->tv_sec + now->tv_nsec / 100'000'000, now->tv_nsec % 100'000'000 * 10};
  return code;
}

int MPI_Get_processor_name(char* name, int* length) {
  const std::string made_up = "h" + std::to_string(host());
  *length = static_cast<int>(made_up.copy(name, made_up.size()));
  name[*length] = '\0';
  return MPI_SUCCESS;
}

int MPI_Comm_split_type(MPI_Comm comm, int /*type*/, int key, MPI_Info /*info*/, MPI_Comm* part) {
  return PMPI_Comm_split(comm, host(), key, part);
}

int MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm* part) {
  state().is_past_first_round = state().has_had_window;
  return PMPI_Comm_split(comm, colour, key, part);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (count >= 1 << 20) state().large_message = static_cast<unsigned char*>(data);
  return PMPI_Irecv(data, count, type, source, tag, comm, request);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int target, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (has("slow-send") && count >= 1 << 20) std::this_thread::sleep_for(20ms);
  return PMPI_Isend(data, count, type, target, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  state().has_had_window = true;
  if (state().is_past_first_round && has("stop")) std::raise(SIGSTOP);
  if (state().is_past_first_round && has("die")) std::raise(SIGKILL);
  if (has("slow-link")) std::this_thread::sleep_for(50ms);
  const int code = PMPI_Waitall(count, requests, statuses);
  if (has("bad-link") && state().large_message != nullptr) state().large_message[77] ^= 1U;
  state().large_message = nullptr;
  return code;
}

int MPI_Barrier(MPI_Comm comm) {
  if (has("bad-memory") && state().large_allocation != nullptr) *state().large_allocation ^= 1U;
  state().large_allocation = nullptr;
  return PMPI_Barrier(comm);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// Not aligned_alloc, which only some releases of libstdc++ call.
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* data = nullptr;
  if (posix_memalign(&data, static_cast<std::size_t>(alignment), bytes) != 0)
    throw std::bad_alloc();
  if (bytes >= 1 << 24) state().large_allocation = static_cast<unsigned char*>(data) + bytes / 2;
  return data;
}
