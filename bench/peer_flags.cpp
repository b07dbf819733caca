#include "bench/peer_flags.hpp"

#include <unistd.h>

#include <algorithm>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

constexpr std::string_view kImbWords =
    "-npmin -msglog -msglen -iter -time -mem -off_cache -root_shift -sync -help";
constexpr std::string_view kOtherImbWords =
    "-msgsize -iter_policy -imb_barrier -warm_up -zero_size -msg_pause -multi -map -data_type "
    "-red_data_type -contig_type -window_size -include -exclude -input -list -thread_level "
    "-mem_alloc_type";
constexpr std::string_view kOtherNcclFlags =
    "-m -N -z -C -S -M -p -y -R -x -D -V -u -J -I -K --agg_iters --run_cycles --blocking "
    "--report_cputime "
    "--report_timestamps --memory --parallel_init --stream_null --local_register --cta_policy "
    "--device_implementation --device_cta_count --unalign --output_file --per_iter_timing "
    "--per_iter_skip";
constexpr std::string_view kFlagsBeforeText = "--label --output --msglen --tensors";

void refuse_variables() {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = split(*entry, '=').front();
    if (name.starts_with("NCCL_TESTS_") &&
        !is_among(name, "NCCL_TESTS_VERSION NCCL_TESTS_HOME NCCL_TESTS_PATH NCCL_TESTS_DIR")) {
      throw usage_error("nccl-tests' variable {} is not supported; unset it", name);
    }
  }
}

}  // namespace

std::vector<std::string> translate_peer_flags(std::span<const std::string> arguments) {
  std::vector<std::string> translated;
  for (const std::string& argument : arguments) {
    const bool is_text = !translated.empty() && is_among(translated.back(), kFlagsBeforeText);
    const std::string_view word = split(argument, '=').front();
    if (!is_text && is_among(word, kOtherImbWords))
      throw usage_error("IMB's {} is not supported; see --help", word);
    if (!is_text && is_among(word, kOtherNcclFlags))
      throw usage_error("nccl-tests' {} is not supported; see --help", word);
    translated.push_back(!is_text && is_among(word, kImbWords) ? '-' + argument : argument);
  }
  refuse_variables();
  return translated;
}

}  // namespace nbodymark
