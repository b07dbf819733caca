// NCCL's algorithms and protocols, and the rows that our tuner plugin reads.

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "nbodymark/core/names.hpp"
#include "src/tune/libraries/library.hpp"
#include "src/tune/nccl_plugin/row.hpp"

namespace nbodymark {
namespace {

constexpr const char* kPluginVariable = "NCCL_TUNER_PLUGIN";

constexpr std::string_view kNcclHeading =
    "# For libnccl-tuner-nbodymark.so, by nbodymark.\n"
    "# collective,min bytes,max bytes,algorithm,protocol,channels,nodes,ranks\n";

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

/// A file that only this process sees, so that the hosts need share none.
class PrivateFile {
 public:
  explicit PrivateFile(std::string_view text) : descriptor_(memfd_create("rules", MFD_CLOEXEC)) {
    if (descriptor_ < 0 || write(descriptor_, text.data(), text.size()) != std::ssize(text))
      throw run_error("cannot pass the rules to NCCL: {}", errno_text());
  }
  ~PrivateFile() { close(descriptor_); }
  PrivateFile(const PrivateFile&) = delete;
  PrivateFile& operator=(const PrivateFile&) = delete;

  [[nodiscard]] std::string path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

 private:
  int descriptor_;
};

std::string own_plugin() {
  const std::filesystem::path path =
      std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() /
      "lib/libnccl-tuner-nbodymark.so";
  if (!std::filesystem::exists(path)) throw usage_error("the plugin {} is missing", path.string());
  return path;
}

/// NCCL loads one tuner. Unless told which, it takes the site's, or that of the network's plugin.
void refuse_other_tuners() {
  const std::optional<std::string> named = environment_variable(kPluginVariable);
  if (named && named != "none" && named != own_plugin())
    throw usage_error("nbodymark's tuner plugin would replace {}; set {}=none to tune without it",
                      *named, kPluginVariable);
  if (named) return;
  std::vector<std::string> libraries{"libnccl-tuner.so"};
  const std::string networks = environment_variable("NCCL_NET_PLUGIN").value_or("libnccl-net.so");
  for (const std::string_view name : split(networks, ','))
    libraries.insert(libraries.end(), {std::string(name), fmt::format("libnccl-net-{}.so", name)});
  constexpr int kVersionsToTry = 16;
  for (const std::string& library : libraries) {
    // It stays loaded, as NCCL is about to load it too.
    void* const handle = dlopen(library.c_str(), RTLD_LAZY);
    for (int version = 1; handle != nullptr && version <= kVersionsToTry; ++version) {
      if (dlsym(handle, fmt::format("ncclTunerPlugin_v{}", version).c_str()) == nullptr) continue;
      throw usage_error(
          "nbodymark's tuner plugin would replace the tuner in {}; set {}=none to tune without it",
          library, kPluginVariable);
    }
  }
}

std::string collective_name(const Operation& operation) {
  std::string name(operation.nccl_name);
  std::erase(name, '_');
  return name;
}

class Nccl final : public Library {
 public:
  Nccl() {
    for (const char* name : {"NCCL_ALGO", "NCCL_PROTO", nccl_plugin::kFileVariable}) {
      if (environment_variable(name))
        throw usage_error("its choice is forced by a variable; unset {}", name);
    }
    refuse_other_tuners();
    // NCCL looks for a tuner only once, at the first communicator. Without a file, ours is idle.
    plugin_.emplace(kPluginVariable, own_plugin());
  }

  [[nodiscard]] std::vector<Algorithm> algorithms(const Operation& operation,
                                                  int /*ranks*/) const override {
    std::vector<Algorithm> all;
    for (int number = 0; number < std::ssize(kAlgorithms); ++number) {
      const NcclAlgorithm& algorithm = kAlgorithms[number];
      if (!is_among(operation.name, algorithm.operations)) continue;
      for (const std::string_view protocol : split(algorithm.protocols, ' ')) {
        all.push_back({.name = fmt::format("{}/{}", algorithm.name, protocol), .number = number});
      }
    }
    return all;
  }

  [[nodiscard]] bool has_ranges(const Operation& /*operation*/) const override { return true; }

  /// NCCL reads both variables afresh for each new communicator.
  Candidate connect(SweepBackendKind& kind, const Communicator& team,
                    const Operation& /*operation*/, const Algorithm& algorithm) override {
    const VariableForAWhile choice("NCCL_ALGO", kAlgorithms.at(algorithm.number).variable_name);
    const VariableForAWhile protocol("NCCL_PROTO", std::string(split(algorithm.name, '/').back()));
    return connect_candidate(algorithm.name, kind, team);
  }

  std::optional<Candidate> connect_by_file(SweepBackendKind& kind, const Communicator& team,
                                           std::span<const TuningRule> rules) override {
    const PrivateFile file(file_text(rules));
    const VariableForAWhile path(nccl_plugin::kFileVariable, file.path());
    return connect_candidate("file", kind, team);
  }

  /// NCCL counts an NVLink domain as one node, so a row cannot go by the number of hosts.
  [[nodiscard]] std::string file_text(std::span<const TuningRule> rules) const override {
    std::string text(kNcclHeading);
    for (const TuningRule& rule : rules) {
      const std::uint64_t blocks = rule.operation->total_blocks(rule.ranks);
      const std::vector<std::string_view> pair = split(rule.algorithm.name, '/');
      text += fmt::format("{},{},{},{},{},0,{},{}\n", collective_name(*rule.operation),
                          blocks * rule.sizes.value().first_bytes,
                          blocks * rule.sizes.value().last_bytes, pair[0], pair[1],
                          nccl_plugin::kAnyNodes, rule.ranks);
    }
    return text;
  }

  [[nodiscard]] std::vector<TuningRule> rules_in(std::string_view text) const override {
    const std::vector<std::string_view> lines = filled_lines(text);
    // Version 0.1.0 named another plugin here, and wrote -1 channels and the number of hosts.
    if (!lines.front().ends_with(", by nbodymark.")) throw foreign_line(lines.front());
    std::vector<TuningRule> rules;
    for (const std::string_view line : std::span(lines).subspan(1)) {
      if (line != filled_lines(kNcclHeading).back()) rules.push_back(rule_in(line));
    }
    return rules;
  }

  [[nodiscard]] bool affects_algorithms(std::string_view variable) const override {
    return is_among(variable,
                    "NCCL_BUFFSIZE NCCL_COLLNET_ENABLE NCCL_CROSS_NIC NCCL_CTA_POLICY "
                    "NCCL_LL128_BUFFSIZE NCCL_LL128_NTHREADS NCCL_LL_BUFFSIZE NCCL_MAX_CTAS "
                    "NCCL_MAX_NCHANNELS NCCL_MIN_CTAS NCCL_MIN_NCHANNELS NCCL_MNNVL_ENABLE "
                    "NCCL_NTHREADS NCCL_NVLS_ENABLE NCCL_NVLS_NCHANNELS NCCL_P2P_DISABLE "
                    "NCCL_P2P_LEVEL NCCL_PAT_ENABLE NCCL_PXN_DISABLE NCCL_SHM_DISABLE "
                    "NCCL_THREAD_THRESHOLDS");
  }

  [[nodiscard]] Settings settings(const std::string& path,
                                  std::span<const TuningRule> /*rules*/) const override {
    return {{kPluginVariable, own_plugin()}, {nccl_plugin::kFileVariable, path}};
  }

 private:
  [[nodiscard]] TuningRule rule_in(std::string_view line) const {
    const auto row = nccl_plugin::parse_row(std::string(line).c_str());
    if (!row || !is_among(split(line, ',')[5], "0 -1")) throw foreign_line(line);
    const Operation& operation = *std::ranges::find(
        operations(), nccl_plugin::kCollectives[row->collective], collective_name);
    const std::vector<Algorithm> offered = algorithms(operation, row->ranks);
    const auto found =
        std::ranges::find(offered,
                          fmt::format("{}/{}", nccl_plugin::kAlgorithms[row->algorithm],
                                      nccl_plugin::kProtocols[row->protocol]),
                          &Algorithm::name);
    const std::uint64_t blocks = operation.total_blocks(row->ranks);
    if (found == offered.end() || row->first_bytes % blocks != 0 || row->last_bytes % blocks != 0)
      throw foreign_line(line);
    return {&operation, row->ranks, BlockSizes{row->first_bytes / blocks, row->last_bytes / blocks},
            *found};
  }

  std::optional<VariableForAWhile> plugin_;
};

}  // namespace

std::unique_ptr<Library> open_nccl() { return std::make_unique<Nccl>(); }

}  // namespace nbodymark
