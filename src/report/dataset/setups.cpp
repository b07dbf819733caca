#include "src/report/dataset/setups.hpp"

#include <algorithm>

#include "nbodymark/core/text.hpp"
#include "src/report/health/host_list.hpp"

namespace nbodymark {
namespace {

std::string listed(const std::set<std::string>& values, std::string_view separator) {
  return join({values.begin(), values.end()}, separator);
}

/// The CPUs of each of the host's ranks.
std::string binding_of(const HostRecord& host) {
  Cells cpus;
  for (const auto& [rank, list] : host.binding) cpus.push_back(list);
  return cpus.empty() ? "" : "CPUs " + join(cpus, " | ");
}

/// Open MPI's banner goes on about its package, and MPICH's has a line for each build option.
std::string library_name(const std::string& banner) {
  std::string name;
  for (const char c : banner.substr(0, std::min(banner.find(", package"), banner.find('\n')))) {
    const bool is_blank = c == ' ' || c == '\t';
    if (!is_blank || !name.ends_with(' ')) name += is_blank ? ' ' : c;
  }
  return name;
}

}  // namespace

Setup setup_of(const LaunchPlan& plan) {
  Cells names;
  std::set<std::string> cpus;
  std::set<std::string> gpus;
  std::set<std::string> bindings;
  for (const HostRecord& host : plan.hosts) {
    names.push_back(host.name);
    cpus.insert(host.cpu);
    bindings.insert(binding_of(host));
    for (const std::string& gpu : host.gpus) gpus.insert(gpu.substr(0, gpu.find(" [")));
  }
  const auto& software = plan.software;
  Setup setup{
      {"MPI library", library_name(software.at("mpi"))},
      {"CUDA", software.at("cuda")},
      {"NCCL", software.at("nccl")},
      {"nbodymark", std::string(trim(software.at("version") + ' ' + software.at("commit")))},
      {"compiler", software.at("compiler")},
      {"compiler flags", software.at("flags")},
      {"host names", slurm_host_list(names)},
      {"CPU", listed(cpus, ", ")},
      {"GPU", listed(gpus, ", ")},
      {"binding", listed(bindings, "; ")}};
  setup.insert(plan.tuning_variables.begin(), plan.tuning_variables.end());
  return setup;
}

std::string time_in_run_id(const std::string& run_id) {
  constexpr std::string_view kLayout = "00000000T000000Z-";
  const auto fits = [](char wanted, char c) {
    return wanted == '0' ? c >= '0' && c <= '9' : c == wanted;
  };
  if (!std::ranges::equal(kLayout, run_id.substr(0, kLayout.size()), fits)) return "";
  return fmt::format("{}-{}-{}:{}:{}", run_id.substr(0, 4), run_id.substr(4, 2),
                     run_id.substr(6, 5), run_id.substr(11, 2), run_id.substr(13, 3));
}

SetupValues setup_values(std::span<const LaunchFacts> all, const std::set<int>& launches) {
  SetupValues values;
  for (const int launch : launches) {
    for (const auto& [name, value] : all[launch].setup) values[name].insert(value);
  }
  for (auto& [name, known] : values) {
    for (const int launch : launches) {
      const Setup& setup = all[launch].setup;
      if (!setup.empty() && !setup.contains(name)) known.insert("");
    }
  }
  return values;
}

std::string alternatives(const std::set<std::string>& values) {
  constexpr std::size_t kMostShown = 3;
  Cells shown;
  for (const std::string& value : values) {
    if (shown.size() < kMostShown) shown.push_back(value.empty() ? "unset" : value);
  }
  if (values.size() > kMostShown)
    shown.push_back(fmt::format("{} more", values.size() - kMostShown));
  return shown.empty() ? "unset" : join(shown, " or ");
}

void PooledLaunches::warn_if_unlike(std::span<const LaunchFacts> all,
                                    std::string_view remedy) const {
  SetupValues differing;
  if (!variants.empty()) differing["variant"] = variants;
  for (const std::set<int>& pool : pools) {
    for (const auto& [name, values] : setup_values(all, pool)) {
      if (values.size() > 1) differing[name].insert(values.begin(), values.end());
    }
  }
  Cells parts;
  for (const auto& [name, values] : differing) {
    std::set<std::string> quoted;
    for (const std::string& value : values)
      quoted.insert(value.empty() ? "" : quote_for_message(value));
    parts.push_back(fmt::format("{} ({})", name, alternatives(quoted)));
  }
  if (parts.empty()) return;
  print_warning(fmt::format("launches that are pooled as one case differ in {}; {}",
                            join(parts, ", "), remedy));
}

}  // namespace nbodymark
