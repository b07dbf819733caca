// Preloaded by the tests of --guidelines and --tune.
//
// With DELAYED_BYTES and DELAY_US, a Bcast of that size really waits so long. Otherwise the clock
// is a made-up one, on which every timed call takes 100 µs but an Allgather by the library's
// algorithm 1, which takes 25 for blocks of 64 to 256 bytes, and one by its algorithm 2, which
// takes 1 from 32 bytes and is wrong at 512.

#include <mpi.h>

#include <cstdlib>
#include <map>

namespace {

struct State {
  const char* delayed_bytes = std::getenv("DELAYED_BYTES");
  const char* delay_us = std::getenv("DELAY_US");
  double now_us = 0;
  double next_tick_us = 100;
  std::map<MPI_Comm, int> algorithms;  ///< that Open MPI's communicators were made with
};

State& state() {
  static State own;
  return own;
}

int control_variable(const char* name) {
  int index = 0;
  int count = 0;
  int value = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  if (MPI_T_cvar_get_index(name, &index) != MPI_SUCCESS) return 0;
  MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count);
  MPI_T_cvar_read(handle, &value);
  MPI_T_cvar_handle_free(&handle);
  return value;
}

}  // namespace

extern "C" {

double MPI_Wtime() {
  State& own = state();
  if (own.delayed_bytes != nullptr) return PMPI_Wtime();
  own.now_us += own.next_tick_us;
  own.next_tick_us = 100;
  return own.now_us / 1e6;
}

int MPI_Comm_split(MPI_Comm comm, int part, int place, MPI_Comm* made) {
  const int code = PMPI_Comm_split(comm, part, place, made);
  state().algorithms[*made] = control_variable("coll_tuned_allgather_algorithm");
  return code;
}

int MPI_Allgather(const void* send, int sent, MPI_Datatype from, void* receive, int count,
                  MPI_Datatype type, MPI_Comm comm) {
  const int algorithm =
      state().algorithms[comm] + control_variable("MPIR_CVAR_ALLGATHER_INTRA_ALGORITHM");
  const int code = PMPI_Allgather(send, sent, from, receive, count, type, comm);
  if (algorithm == 1 && count >= 64 && count <= 256) state().next_tick_us = 25;
  if (algorithm == 2 && count >= 32) state().next_tick_us = 1;
  if (algorithm == 2 && count == 512) ++*static_cast<unsigned char*>(receive);
  return code;
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  const State& own = state();
  if (own.delayed_bytes != nullptr && count == std::strtod(own.delayed_bytes, nullptr)) {
    const double end_seconds = PMPI_Wtime() + std::strtod(own.delay_us, nullptr) / 1e6;
    while (PMPI_Wtime() < end_seconds) {
    }
  }
  return PMPI_Bcast(data, count, type, root, comm);
}
}
