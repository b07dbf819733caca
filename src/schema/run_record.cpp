#include "nbodymark/schema/run_record.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <climits>
#include <fstream>

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/credentials.hpp"
#include "nbodymark/table/cells.hpp"

namespace nbodymark {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json(nullptr);
}

Json to_json(const HostRecord& host) {
  Json binding = Json::object();
  for (const auto& [rank, cpus] : host.binding) binding[std::to_string(rank)] = cpus;
  return {{"name", host.name}, {"cpu", host.cpu},    {"cpu_ghz", or_null(host.cpu_ghz)},
          {"gpus", host.gpus}, {"binding", binding}, {"cache_bytes", host.cache_bytes}};
}

std::string text_of(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

HostRecord host_from(Json& written) {
  HostRecord host{text_of(written["name"]), text_of(written["cpu"])};
  for (const Json& gpu : written["gpus"]) {
    if (gpu.is_string()) host.gpus.push_back(gpu.get<std::string>());
  }
  for (const auto& entry : written["binding"].items()) {
    const auto rank = parse_number(entry.key());
    if (rank && *rank >= 0 && *rank <= INT_MAX)
      host.binding[static_cast<int>(*rank)] = text_of(entry.value());
  }
  for (const Json& bytes : written["cache_bytes"]) {
    if (bytes.is_number_unsigned()) host.cache_bytes.push_back(bytes.get<std::uint64_t>());
  }
  return host;
}

/// What launchers tell their ranks, as beginnings of NAME=VALUE. No user chose these, and many
/// change with every launch.
bool is_launchers_own(const std::string& entry) {
  constexpr std::array kBeginnings{"OMPI_MCA_orte_",
                                   "OMPI_MCA_ess=",
                                   "OMPI_MCA_ess_",
                                   "OMPI_MCA_pmix=",
                                   "OMPI_MCA_initial_wdir=",
                                   "OMPI_MCA_shmem_RUNTIME_QUERY_hint=",
                                   "OMPI_MCA_mpi_oversubscribe=0",
                                   "OMPI_MCA_num_procs=",
                                   "OMPI_MCA_cpu_type=",
                                   "MPIR_CVAR_CH3_INTERFACE_HOSTNAME=",
                                   "I_MPI_HYDRA_UUID=",
                                   "MV2_COMM_WORLD_",
                                   "MV2_NODE_ID=",
                                   "MV2_NUM_NODES_IN_JOB=",
                                   "MVP_COMM_WORLD_",
                                   "MVP_NODE_ID=",
                                   "MVP_NUM_NODES_IN_JOB="};
  return std::ranges::any_of(kBeginnings, [&](const char* one) { return entry.starts_with(one); });
}

/// A host that crashes may leave zero bytes where the data had not reached the disk.
std::vector<Json> read_records(const std::filesystem::path& path) {
  std::vector<Json> records;
  std::ifstream stream(path);
  std::size_t number = 0;
  for (std::string line; std::getline(stream, line);) {
    ++number;
    const auto zeros = line.find('\0');
    if (zeros != std::string::npos) {
      print_warning(
          fmt::format("{}:{}: skipped zero bytes, as a crash leaves; a record may be lost",
                      path.string(), number));
    }
    const auto add = [&](const std::string& text) {
      Json record = Json::parse(text, nullptr, false);
      if (record.is_object() && record["run_id"].is_string()) records.push_back(std::move(record));
    };
    add(line.substr(0, zeros));
    if (zeros != std::string::npos) add(line.substr(line.rfind('\0') + 1));
  }
  return records;
}

}  // namespace

std::string json_line(const RunRecord& record) {
  Json hosts = Json::array();
  for (const HostRecord& host : record.hosts) hosts.push_back(to_json(host));
  const BuildInfo build = build_info();
  const Json line{{"format_version", kFormatVersion},
                  {"run_id", record.run_id},
                  {"time", record.time},
                  {"command", record.command},
                  {"version", build.version},
                  {"commit", build.commit},
                  {"compiler", build.compiler},
                  {"flags", build.flags},
                  {"mpi", record.mpi_version},
                  {"cuda", or_null(record.cuda_version)},
                  {"nccl", or_null(record.nccl_version)},
                  {"ranks", record.ranks},
                  {"hosts", hosts},
                  {"job_id", or_null(record.job_id)},
                  {"trial_length", or_null(record.trial_length)},
                  {"variables", record.tuning_variables},
                  {"planned_rows", or_null(record.planned_rows)},
                  {"starts_csv", or_null(record.starts_csv)},
                  {"variant_times", record.variant_times}};
  return line.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::filesystem::path run_record_path(const std::filesystem::path& csv) {
  std::filesystem::path path = csv;
  if (lower_case(path.extension().string()) == ".csv") path.replace_extension();
  return path += ".runs.jsonl";
}

std::filesystem::path find_run_records(const std::filesystem::path& csv) {
  std::error_code ignored;
  const bool is_beside = std::filesystem::exists(run_record_path(csv), ignored);
  return run_record_path(is_beside ? csv : std::filesystem::canonical(csv, ignored));
}

std::map<std::string, EarlierLaunch> read_earlier_launches(const std::filesystem::path& records) {
  const Json own = Json::parse(json_line({}));
  std::map<std::string, EarlierLaunch> launches;
  for (Json& record : read_records(records)) {
    if (!record["trial_length"].is_string()) continue;
    const auto same = [&](const char* key) { return record[key] == own[key]; };
    launches[record["run_id"].get<std::string>()] = {
        record["trial_length"].get<std::string>(),
        same("version") && same("commit") && same("compiler") && same("flags")};
  }
  return launches;
}

std::vector<LaunchPlan> read_launch_plans(const std::filesystem::path& records) {
  std::vector<LaunchPlan> plans;
  for (Json& record : read_records(records)) {
    LaunchPlan& plan = plans.emplace_back(LaunchPlan{record["run_id"].get<std::string>()});
    for (const Json& word : record["command"]) {
      if (word.is_string()) plan.command.push_back(word.get<std::string>());
    }
    if (record["ranks"].is_number_integer()) plan.ranks = record["ranks"].get<int>();
    if (record["planned_rows"].is_number_unsigned())
      plan.planned_rows = record["planned_rows"].get<std::uint64_t>();
    if (record["starts_csv"].is_boolean()) plan.starts_csv = record["starts_csv"].get<bool>();
    for (Json& host : record["hosts"]) {
      if (host.is_object() && host["name"].is_string()) plan.hosts.push_back(host_from(host));
    }
    plan.time = text_of(record["time"]);
    for (const char* key : {"mpi", "cuda", "nccl", "version", "commit", "compiler", "flags"})
      plan.software[key] = text_of(record[key]);
    std::vector<std::string> entries;
    for (const auto& entry : record["variables"].items())
      entries.push_back(entry.key() + '=' + text_of(entry.value()));
    plan.tuning_variables = tuning_variables(entries);  // older records hold the launcher's too
  }
  return plans;
}

std::map<std::string, std::string> tuning_variables(const std::vector<std::string>& environment) {
  constexpr std::array kPrefixes{"OMP_",       "NCCL_",  "UCX_",   "FI_",   "OMPI_MCA_",
                                 "MPIR_CVAR_", "MPICH_", "I_MPI_", "MV2_",  "MVP_",
                                 "HCOLL_",     "UCC_",   "SHARP_", "PSM2_", "PSM3_"};
  std::map<std::string, std::string> variables;
  for (const std::string& entry : environment) {
    const auto equals = entry.find('=');
    if (equals == std::string::npos || is_launchers_own(entry) ||
        std::ranges::none_of(kPrefixes,
                             [&](const char* prefix) { return entry.starts_with(prefix); }))
      continue;
    const std::string name = entry.substr(0, equals);
    if (const auto value = storable_value(name, entry.substr(equals + 1))) variables[name] = *value;
  }
  return variables;
}

}  // namespace nbodymark
