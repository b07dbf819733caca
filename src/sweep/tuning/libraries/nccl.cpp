// NCCL's algorithms and protocols, and the rows that its example tuner plugin reads.

#include <array>
#include <cstdlib>

#include "nbodymark/core/names.hpp"
#include "src/sweep/tuning/libraries/library.hpp"

namespace nbodymark {
namespace {

struct NcclAlgorithm {
  std::string_view name;  ///< the plugin's
  const char* variable_name;
  std::string_view protocols;
  std::string_view operations;
};

// clang-format off
constexpr auto kAlgorithms = std::to_array<NcclAlgorithm>({
    {"ring", "Ring", "ll ll128 simple", "allreduce reduce bcast allgather reduce_scatter"},
    {"tree", "Tree", "ll ll128 simple", "allreduce"},
    {"collnet_direct", "CollNetDirect", "simple", "allreduce allgather reduce_scatter"},
    {"collnet_chain", "CollNetChain", "simple", "allreduce"},
    {"nvls", "NVLS", "simple", "allreduce allgather reduce_scatter"},
    {"nvls_tree", "NVLSTree", "simple", "allreduce"},
    {"pat", "PAT", "simple", "allgather reduce_scatter"},
});
// clang-format on

class VariableForAWhile {
 public:
  VariableForAWhile(const char* name, const std::string& value)
      : name_(name), before_(environment_variable(name)) {
    setenv(name, value.c_str(), 1);
  }
  ~VariableForAWhile() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }
  VariableForAWhile(const VariableForAWhile&) = delete;
  VariableForAWhile& operator=(const VariableForAWhile&) = delete;

 private:
  const char* name_;
  std::optional<std::string> before_;  ///< which NCCL may have taken from nccl.conf
};

class Nccl final : public Library {
 public:
  Nccl() {
    for (const char* name : {"NCCL_ALGO", "NCCL_PROTO", "NCCL_TUNER_CONFIG_FILE"}) {
      if (environment_variable(name)) throw usage_error("its choice is forced; unset {}", name);
    }
  }

  [[nodiscard]] std::vector<Algorithm> algorithms(const Operation& operation,
                                                  int /*ranks*/) const override {
    std::vector<Algorithm> all;
    for (int number = 0; number < std::ssize(kAlgorithms); ++number) {
      const NcclAlgorithm& algorithm = kAlgorithms[number];
      if (!is_among(operation.name, algorithm.operations)) continue;
      for (const std::string_view protocol : split(algorithm.protocols, ' ')) {
        all.push_back({.name = fmt::format("{}/{}", algorithm.name, protocol),
                       .number = number,
                       .warning = protocol == "ll128"
                                      ? "takes effect only where NCCL itself finds LL128 safe"
                                      : ""});
      }
    }
    return all;
  }

  [[nodiscard]] bool has_ranges(const Operation& /*operation*/) const override { return true; }

  /// NCCL reads both variables afresh for each new communicator.
  Candidate connect(FabricKind& kind, const Communicator& team, const Operation& /*operation*/,
                    const Algorithm& algorithm) override {
    const VariableForAWhile choice("NCCL_ALGO", kAlgorithms.at(algorithm.number).variable_name);
    const VariableForAWhile protocol("NCCL_PROTO", std::string(split(algorithm.name, '/').back()));
    return connect_candidate(algorithm.name, kind, team);
  }

  [[nodiscard]] std::string file_text(std::span<const Rule> rules) const override {
    std::string text =
        "# For NCCL's example tuner plugin, by nbodymark.\n"
        "# collective,min bytes,max bytes,algorithm,protocol,channels,nodes,ranks\n";
    for (const Rule& rule : rules) {
      const std::uint64_t blocks = rule.operation->total_blocks(rule.ranks);
      const std::vector<std::string_view> pair = split(rule.algorithm.name, '/');
      std::string collective(rule.operation->nccl_name);
      std::erase(collective, '_');
      text += fmt::format(
          "{},{},{},{},{},-1,{},{}\n", collective, blocks * rule.sizes.value().first_bytes,
          blocks * rule.sizes.value().last_bytes, pair[0], pair[1], rule.hosts, rule.ranks);
    }
    return text;
  }

  [[nodiscard]] Settings settings(const std::string& path,
                                  std::span<const Rule> /*rules*/) const override {
    return {{"NCCL_TUNER_PLUGIN", "libnccl-tuner-example.so"}, {"NCCL_TUNER_CONFIG_FILE", path}};
  }
};

}  // namespace

std::unique_ptr<Library> open_nccl() { return std::make_unique<Nccl>(); }

}  // namespace nbodymark
