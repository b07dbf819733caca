#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "src/sweep/benchmarks/mpi_rank.hpp"

namespace nbodymark {

/// One rank's arguments for the calls that stand in for one collective, out of place and on the
/// host. Repeating a call allocates nothing.
struct Emulation {
  void prepare(const MpiRank& mpi, const Call& call);

  MPI_Comm comm = MPI_COMM_NULL;
  int rank = 0;
  int ranks = 0;
  int root = 0;
  MPI_Datatype type = MPI_BYTE;
  MPI_Op op = MPI_OP_NULL;
  std::byte* send = nullptr;
  std::byte* receive = nullptr;
  // Each holds the longer of those two, and an element for each rank.
  std::byte* spare = nullptr;
  std::byte* other_spare = nullptr;

  int count = 0;  ///< of a block
  std::size_t bytes = 0;
  std::size_t element_bytes = 0;
  // By rank: a block for each, one block shared out among them, and nothing.
  std::vector<int> counts, displacements;
  std::vector<int> shares, share_displacements;
  std::vector<int> zeros, lone_count;
};

/// Other calls that give an operation's result, so that its benchmark's checks hold for them.
struct Replacement {
  std::string_view operation;
  std::string_view name;
  void (*mpi_calls)(Emulation& with);
};

/// After the guidelines of Träff, Gropp and Thakur, as Hunold's PGMPI has them.
std::span<const Replacement> replacements();

/// Splits the call into that many shorter ones. An operation with a block for each rank needs
/// copies too.
void call_in_pieces(MpiRank& mpi, const Operation& operation, const Call& call, std::size_t pieces,
                    std::byte* spare, std::byte* other_spare);

}  // namespace nbodymark
