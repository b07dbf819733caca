#include "nbodymark/schema/osu_programs.hpp"

#include <array>

namespace nbodymark {

std::span<const OsuProgram> osu_programs() {
  // Parsers look these titles up word for word, so their uneven capitals stay.
  static constexpr auto kPrograms = std::to_array<OsuProgram>({
      {"latency", "pingpong", " Latency"},
      {"multi_lat", "pingpong", " Multi Latency", true},
      {"latency_mt", "pingpong", " Multi-threaded Latency"},
      {"latency_mp", "pingpong", " Multi-process Latency"},
      {"bw", "uniband", " Bandwidth"},
      {"bibw", "biband", " Bi-Directional Bandwidth"},
      {"mbw_mr", "uniband", " Multiple Bandwidth / Message Rate", true},
      {"allgather", "allgather", " Allgather Latency"},
      {"allgatherv", "allgatherv", " Allgatherv Latency"},
      {"allreduce", "allreduce", " Allreduce Latency"},
      {"alltoall", "alltoall", " All-to-All Personalized Exchange Latency"},
      {"alltoallv", "alltoallv", " All-to-Allv Personalized Exchange Latency"},
      {"alltoallw", "alltoallw", " All-to-Allw Personalized Exchange Latency"},
      {"barrier", "barrier", " Barrier Latency"},
      {"bcast", "bcast", " Broadcast Latency"},
      {"gather", "gather", " Gather Latency"},
      {"gatherv", "gatherv", " Gatherv Latency"},
      {"reduce", "reduce", " Reduce Latency"},
      {"reduce_scatter", "reduce_scatter", " Reduce_scatter Latency"},
      {"reduce_scatter_block", "reduce_scatter_block", " Reduce_scatter_block Latency"},
      {"scatter", "scatter", " Scatter Latency"},
      {"scatterv", "scatterv", " Scatterv Latency"},
      {"iallgather", "iallgather", " Non-blocking Allgather Latency"},
      {"iallgatherv", "iallgatherv", " Non-blocking Allgatherv Latency"},
      {"iallreduce", "iallreduce", " Non-blocking Allreduce Latency"},
      {"ialltoall", "ialltoall", " Non-blocking All-to-All Latency"},
      {"ialltoallv", "ialltoallv", " Non-blocking All-to-Allv Personalized Exchange Latency"},
      {"ialltoallw", "ialltoallw", " Non-blocking All-to-Allw Personalized Exchange Latency"},
      {"ibarrier", "ibarrier", " Non-blocking Barrier Latency"},
      {"ibcast", "ibcast", " Non-Blocking Broadcast Latency"},
      {"igather", "igather", " Non-blocking Gather Latency"},
      {"igatherv", "igatherv", " Non-blocking Gatherv Latency"},
      {"ireduce", "ireduce", " Non-blocking Reduce Latency"},
      {"ireduce_scatter", "ireduce_scatter", " Non-blocking Reduce_scatter Latency"},
      {"ireduce_scatter_block", "ireduce_scatter_block",
       " Non-blocking Reduce_scatter_block Latency"},
      {"iscatter", "iscatter", " Non-blocking Scatter Latency"},
      {"iscatterv", "iscatterv", " Non-blocking Scatterv Latency"},
      {"put_latency", "put", "_Put Latency"},
      {"get_latency", "get", "_Get latency"},
      {"put_bw", "put_bw", "_Put Bandwidth"},
      {"get_bw", "get_bw", "_Get Bandwidth"},
      {"put_bibw", "put_bibw", "_Put Bi-directional Bandwidth"},
      {"acc_latency", "accumulate", "_Accumulate latency"},
      {"get_acc_latency", "get_accumulate", "_Get_accumulate latency"},
      {"fop_latency", "fetch_and_op", "_Fetch_and_op latency"},
      {"cas_latency", "compare_and_swap", "_Compare_and_swap latency"},
  });
  return kPrograms;
}

}  // namespace nbodymark
