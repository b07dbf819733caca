#pragma once

#include <array>

#include "src/tune/libraries/library.hpp"

// MPICH 4's tuning file, which is a JSON tree of tests.
namespace nbodymark {

struct MpichCollective {
  std::string_view name;
  std::string_view size_key;  ///< empty if ranks may see different sizes, or none
};

// clang-format off
inline constexpr auto kMpichCollectives = std::to_array<MpichCollective>({
    {"allgather", "total_msg_size"}, {"allgatherv", "total_msg_size"}, {"allreduce", "avg_msg_size"},
    {"alltoall", "avg_msg_size"}, {"alltoallv", ""}, {"barrier", ""}, {"bcast", "avg_msg_size"},
    {"gather", ""}, {"reduce", "avg_msg_size"}, {"reduce_scatter", "total_msg_size"},
    {"reduce_scatter_block", "total_msg_size"}, {"scatter", ""}});

/// What a file must test before it names an algorithm: MPICH checks only one that is forced.
struct MpichAlgorithm {
  std::string_view name;
  std::string_view needs;  ///< blank-separated; "commutative" counts for reductions alone
};

inline constexpr auto kMpichAlgorithms = std::to_array<MpichAlgorithm>({
    {"auto", ""}, {"nb", ""}, {"binomial", ""}, {"brucks", ""}, {"dissemination", ""},
    {"scattered", ""}, {"recursive_doubling", ""}, {"scatter_ring_allgather", ""},
    {"scatter_recursive_doubling_allgather", ""}, {"smp", "parent commutative"},
    {"ring", "commutative"}, {"pairwise", "commutative"}, {"recursive_halving", "commutative"},
    {"reduce_scatter_allgather", "built_in count"}, {"reduce_scatter_gather", "built_in count"},
    {"noncommutative", "regular"}, {"pairwise_sendrecv_replace", "in_place"},
    {"tree", "parameters"}, {"pipelined_tree", "parameters"}, {"recexch", "parameters"},
    {"recexch_doubling", "parameters"}, {"recexch_halving", "parameters"},
    {"k_brucks", "parameters"}, {"k_dissemination", "parameters"},
    {"k_reduce_scatter_allgather", "parameters"}, {"recursive_multiplying", "parameters"}});
// clang-format on

/// Null if the file cannot have rules for that operation.
const MpichCollective* find_mpich_collective(const Operation& operation);

/// The JSON of the library that is running. A file replaces all of it, so ours starts from it.
std::string mpich_built_in_choices();

std::string mpich_file_text(const std::string& built_in, std::span<const TuningRule> rules);

/// The inverse. An algorithm gets only its name, and whether it is the fallback.
std::vector<TuningRule> read_mpich_file(const std::string& built_in, std::string_view text);

}  // namespace nbodymark
