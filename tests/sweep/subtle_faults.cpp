// Preloaded by tests. FAULT names a fault of the library that leaves most of the data right.

#include <mpi.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

namespace {

bool has(std::string_view fault) {
  const char* planted = std::getenv("FAULT");
  return planted != nullptr && fault == planted;
}

int own_rank() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

std::size_t bytes_of(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return static_cast<std::size_t>(count) * size;
}

MPI_Datatype with_other_sign(MPI_Datatype type) {
  if (type == MPI_UINT8_T) return MPI_INT8_T;
  if (type == MPI_UINT64_T) return MPI_INT64_T;
  if (type == MPI_INT32_T) return MPI_UINT32_T;
  return type == MPI_FLOAT ? MPI_INT32_T : type;
}

struct State {
  int allreduces = 0;
  int sends = 0;
  int receives = 0;  ///< since the last MPI_Waitall
  std::vector<char> memory;
};

State& state() {
  static State own;
  return own;
}

}  // namespace

extern "C" {

double MPI_Wtime() {
  const bool is_off =
      (has("slow-clock") && own_rank() == 1) || (has("clock-jumps") && state().allreduces > 5);
  return PMPI_Wtime() * (is_off ? 0.25 : (has("fast-clock") ? 1.1 : 1));
}

int MPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  const int code =
      PMPI_Allreduce(send, receive, count, has("sign") ? with_other_sign(type) : type, op, comm);
  auto* const bytes = static_cast<char*>(receive);
  const std::size_t length = bytes_of(count, type);
  const int call = ++state().allreduces;
  if (has("overrun")) std::memset(bytes + length, 0, 4);
  if (has("underrun")) std::memset(bytes - 4, 0, 4);
  if (has("spoils-input")) std::memcpy(const_cast<void*>(send), bytes, length);
  if (has("once") && call == 150) bytes[0] ^= 1;
  if (has("repeats") && call == 1) state().memory.assign(bytes, bytes + length);
  if (has("repeats")) std::memcpy(bytes, state().memory.data(), length);
  for (int at = 0; has("low-word") && at < count; ++at) std::memset(bytes + 8L * at + 4, 0, 4);
  for (int at = 0; has("whole-numbers") && at < count; ++at)
    static_cast<float*>(receive)[at] = std::trunc(static_cast<float*>(receive)[at]);
  return code;
}

int MPI_Barrier(MPI_Comm comm) { return has("no-barrier") ? MPI_SUCCESS : PMPI_Barrier(comm); }

int MPI_Isend(const void* send, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  const bool is_lost = has("one-empty-message") && count == 4096 && ++state().sends == 330;
  return PMPI_Isend(send, is_lost ? 0 : count, type, to, tag, comm, request);
}

/// Message 40 of each window goes astray.
int MPI_Irecv(void* receive, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (has("loses-one") && ++state().receives == 40) {
    state().memory.resize(bytes_of(count, type));
    receive = state().memory.data();
  }
  return PMPI_Irecv(receive, count, type, from, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  state().receives = 0;
  return PMPI_Waitall(count, requests, statuses);
}
}
