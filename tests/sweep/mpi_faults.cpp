// Preloaded by tests, to plant faults through MPI's profiling interface. FAULT names one, and
// FAULT_RANK the rank that has it.

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

bool has(std::string_view fault) {
  const char* planted = std::getenv("FAULT");
  const char* victim = std::getenv("FAULT_RANK");
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return planted != nullptr && victim != nullptr && fault == planted &&
         std::to_string(rank) == victim;
}

std::size_t bytes_of(int count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return static_cast<std::size_t>(count) * size;
}

/// Runs `call` and then spoils what it received, if that is 256 bytes a block.
template <class Call>
int spoil(void* received, std::size_t block_bytes, const Call& call) {
  if (block_bytes != 256 || received == MPI_IN_PLACE || received == nullptr) return call();
  auto* bytes = static_cast<unsigned char*>(received);
  const std::vector<unsigned char> before(bytes, bytes + block_bytes);
  if (has("hang")) std::this_thread::sleep_for(std::chrono::hours(1));
  const int code = call();
  if (has("flip")) bytes[block_bytes - 4] ^= 1U;
  if (has("lose")) std::memcpy(bytes, before.data(), block_bytes);
  if (has("swap")) std::swap_ranges(bytes, bytes + 128, bytes + 128);
  return code;
}

}  // namespace

extern "C" {

int MPI_Barrier(MPI_Comm comm) {
  const int code = PMPI_Barrier(comm);
  if (has("late")) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return code;
}

int MPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  return spoil(receive, bytes_of(count, type),
               [&] { return PMPI_Allreduce(send, receive, count, type, op, comm); });
}

int MPI_Reduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm) {
  return spoil(receive, bytes_of(count, type),
               [&] { return PMPI_Reduce(send, receive, count, type, op, root, comm); });
}

int MPI_Reduce_scatter(const void* send, void* receive, const int* counts, MPI_Datatype type,
                       MPI_Op op, MPI_Comm comm) {
  return spoil(receive, bytes_of(counts[0], type),
               [&] { return PMPI_Reduce_scatter(send, receive, counts, type, op, comm); });
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  return spoil(data, bytes_of(count, type),
               [&] { return PMPI_Bcast(data, count, type, root, comm); });
}

int MPI_Allgather(const void* send, int sent, MPI_Datatype from, void* receive, int count,
                  MPI_Datatype type, MPI_Comm comm) {
  return spoil(receive, bytes_of(count, type),
               [&] { return PMPI_Allgather(send, sent, from, receive, count, type, comm); });
}

int MPI_Alltoall(const void* send, int sent, MPI_Datatype from, void* receive, int count,
                 MPI_Datatype type, MPI_Comm comm) {
  return spoil(receive, bytes_of(count, type),
               [&] { return PMPI_Alltoall(send, sent, from, receive, count, type, comm); });
}

int MPI_Gather(const void* send, int sent, MPI_Datatype from, void* receive, int count,
               MPI_Datatype type, int root, MPI_Comm comm) {
  return spoil(receive, bytes_of(count, type),
               [&] { return PMPI_Gather(send, sent, from, receive, count, type, root, comm); });
}

int MPI_Scatter(const void* send, int sent, MPI_Datatype from, void* receive, int count,
                MPI_Datatype type, int root, MPI_Comm comm) {
  return spoil(receive, bytes_of(count, type),
               [&] { return PMPI_Scatter(send, sent, from, receive, count, type, root, comm); });
}

int MPI_Sendrecv(const void* send, int sent, MPI_Datatype from, int to, int send_tag, void* receive,
                 int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                 MPI_Status* status) {
  return spoil(receive, bytes_of(count, type), [&] {
    return PMPI_Sendrecv(send, sent, from, to, send_tag, receive, count, type, source, tag, comm,
                         status);
  });
}

int MPI_Recv(void* receive, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status* status) {
  if (has("slow")) std::this_thread::sleep_for(std::chrono::milliseconds(200));
  return spoil(receive, bytes_of(count, type),
               [&] { return PMPI_Recv(receive, count, type, source, tag, comm, status); });
}
}
