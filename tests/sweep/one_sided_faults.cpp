// Preloaded by tests. FAULT names a one-sided call, or "fetch", which then goes wrong.

#include <mpi.h>

#include <array>
#include <cstdlib>
#include <string_view>

namespace {

bool has(std::string_view fault) {
  const char* planted = std::getenv("FAULT");
  return planted != nullptr && fault == planted;
}

/// A wrong fetch goes here, and leaves the caller's buffer as it was.
void* unless_lost(void* fetched) {
  static std::array<char, 4096> elsewhere;
  return has("fetch") ? elsewhere.data() : fetched;
}

MPI_Op unless_replacing(MPI_Op op) { return has("replace") ? MPI_REPLACE : op; }

}  // namespace

using Type = MPI_Datatype;

extern "C" {

int MPI_Put(const void* send, int m, Type u, int to, MPI_Aint at, int n, Type t, MPI_Win w) {
  const int lost = has("short") && m > 0 ? 1 : 0;
  return PMPI_Put(send, m - lost, u, to, at, n - lost, t, w);
}

int MPI_Get(void* receive, int m, Type u, int from, MPI_Aint at, int n, Type t, MPI_Win w) {
  const int lost = has("short") && m > 0 ? 1 : 0;
  return PMPI_Get(receive, m - lost, u, from, at, n - lost, t, w);
}

int MPI_Accumulate(const void* send, int m, Type u, int to, MPI_Aint at, int n, Type t, MPI_Op op,
                   MPI_Win w) {
  return PMPI_Accumulate(send, m, u, to, at, n, t, unless_replacing(op), w);
}

int MPI_Get_accumulate(const void* send, int m, Type u, void* fetched, int k, Type v, int to,
                       MPI_Aint at, int n, Type t, MPI_Op op, MPI_Win w) {
  return PMPI_Get_accumulate(send, m, u, unless_lost(fetched), k, v, to, at, n, t,
                             unless_replacing(op), w);
}

int MPI_Fetch_and_op(const void* send, void* fetched, Type t, int to, MPI_Aint at, MPI_Op op,
                     MPI_Win w) {
  return PMPI_Fetch_and_op(send, unless_lost(fetched), t, to, at, unless_replacing(op), w);
}

int MPI_Compare_and_swap(const void* send, const void* compared, void* fetched, Type t, int to,
                         MPI_Aint at, MPI_Win w) {
  if (has("replace") || has("keep"))
    return PMPI_Fetch_and_op(send, fetched, t, to, at, has("keep") ? MPI_NO_OP : MPI_REPLACE, w);
  return PMPI_Compare_and_swap(send, compared, unless_lost(fetched), t, to, at, w);
}
}
