#include "nbodymark/schema/run_record.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <climits>
#include <fstream>
#include <set>

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/error.hpp"
#include "nbodymark/core/hash.hpp"
#include "nbodymark/core/text.hpp"
#include "nbodymark/schema/credentials.hpp"
#include "nbodymark/schema/osu_programs.hpp"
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
  Json written{{"name", host.name}, {"cpu", host.cpu},    {"cpu_ghz", or_null(host.cpu_ghz)},
               {"gpus", host.gpus}, {"binding", binding}, {"cache_bytes", host.cache_bytes}};
  if (!host.slurm_name.empty()) written["slurm_name"] = host.slurm_name;
  if (!host.switch_name.empty()) written["switch"] = host.switch_name;
  return written;
}

std::string json_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : "";
}

HostRecord host_from(Json& written) {
  HostRecord host{json_text(written["name"]), json_text(written["cpu"])};
  host.slurm_name = json_text(written["slurm_name"]);
  host.switch_name = json_text(written["switch"]);
  for (const Json& gpu : written["gpus"]) {
    if (gpu.is_string()) host.gpus.push_back(gpu.get<std::string>());
  }
  for (const auto& entry : written["binding"].items()) {
    const auto rank = parse_number(entry.key());
    if (rank && *rank >= 0 && *rank <= INT_MAX)
      host.binding[static_cast<int>(*rank)] = json_text(entry.value());
  }
  for (const Json& bytes : written["cache_bytes"]) {
    if (bytes.is_number_unsigned()) host.cache_bytes.push_back(bytes.get<std::uint64_t>());
  }
  return host;
}

/// What launchers tell their ranks, as beginnings of NAME=VALUE. No user chose these, and many
/// change with every run.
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

RunPurpose purpose_of(const std::vector<std::string>& command) {
  std::vector<std::string> words;  // with "--flag=value" as two
  for (const std::string& word : command) {
    const auto equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    words.push_back(word.substr(0, equals));
    if (equals != std::string::npos) words.push_back(word.substr(equals + 1));
  }
  RunPurpose purpose;
  const std::string program = words.empty() ? "" : std::filesystem::path(words[0]).filename();
  if (program.starts_with("osu_")) purpose.osu_program = program;
  bool has_osu_format = false;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string& word = words[at];
    purpose.resumes |= word == "--resume";
    purpose.has_limits |= word == "--limits";
    purpose.measures_hosts |= is_among(word, "--each --pairs");
    has_osu_format |= words[at - 1] == "--format" && lower_case(word) == "osu";
    if (words[at - 1] == "--label") purpose.label = word;
    if (purpose.work.empty() || word.starts_with("--")) purpose.work.emplace_back();
    purpose.work.back() += word + ' ';
  }
  for (const OsuProgram& osu : osu_programs()) {
    const std::string name = fmt::format("osu_{}", osu.name);
    if (has_osu_format && std::ranges::any_of(words, [&](const std::string& word) {
          return word != purpose.label &&
                 (lower_case(word) == name || lower_case(word) == osu.name);
        }))
      purpose.osu_program = name;
  }
  std::erase_if(purpose.work, [](const std::string& flag) {
    return is_among(split(flag, ' ').front(), "--resume --timeout --output");
  });
  std::ranges::sort(purpose.work);
  return purpose;
}

RunRecord record_from(Json& written) {
  const auto text = [&](const char* key) { return json_text(written[key]); };
  const auto optional_text = [&](const char* key) {
    return written[key].is_string() ? std::optional(text(key)) : std::nullopt;
  };
  RunRecord record{.run_id = text("run_id"),
                   .time = text("time"),
                   .build = {text("version"), text("commit"), text("compiler"), text("flags")},
                   .mpi_version = text("mpi"),
                   .cuda_version = optional_text("cuda"),
                   .nccl_version = optional_text("nccl"),
                   .job_id = optional_text("job_id"),
                   .trial_length = optional_text("trial_length")};
  for (const Json& word : written["command"]) {
    if (word.is_string()) record.command.push_back(word.get<std::string>());
  }
  for (const Json& name : written["files"]) record.files.push_back(json_text(name));
  for (const Json& rule : written["limits"]) record.limits.push_back(json_text(rule));
  record.purpose = purpose_of(record.command);
  if (written["ranks"].is_number_integer()) record.ranks = written["ranks"].get<int>();
  if (written["planned_rows"].is_number_unsigned())
    record.planned_rows = written["planned_rows"].get<std::uint64_t>();
  if (written["starts_csv"].is_boolean()) record.starts_csv = written["starts_csv"].get<bool>();
  for (Json& host : written["hosts"]) {
    if (host.is_object() && host["name"].is_string()) record.hosts.push_back(host_from(host));
  }
  std::vector<std::string> entries;
  for (const auto& entry : written["variables"].items())
    entries.push_back(entry.key() + '=' + json_text(entry.value()));
  record.tuning_variables = tuning_variables(entries);  // older records hold the launcher's too
  return record;
}

}  // namespace

BuildRecord BuildRecord::of_this_program() {
  const BuildInfo build = build_info();
  return {std::string(build.version), std::string(build.commit), std::string(build.compiler),
          std::string(build.flags)};
}

std::string json_line(const RunRecord& record) {
  Json hosts = Json::array();
  for (const HostRecord& host : record.hosts) hosts.push_back(to_json(host));
  const BuildRecord& build = record.build;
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
                  {"variant_times", record.variant_times},
                  {"files", record.files},
                  {"limits", record.limits}};
  return line.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string setup_id(const RunRecord& record) {
  std::set<std::string> parts{record.mpi_version, record.build.compiler, record.build.flags,
                              record.cuda_version.value_or(""), record.nccl_version.value_or("")};
  for (const HostRecord& host : record.hosts) parts.insert(host.cpu);
  for (const auto& [name, value] : record.tuning_variables) {
    if (!may_differ_in_repeats(name)) parts.insert(fmt::format("{}={}", name, value));
  }
  std::uint64_t hash = 0;
  for (const unsigned char c : join({parts.begin(), parts.end()}, "\n")) hash = mix(hash, c);
  return fmt::format("s{:08x}", hash >> 32);  // a letter first, or a spreadsheet may see a number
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

std::vector<RunRecord> read_run_records(const std::filesystem::path& path, Messages& messages) {
  std::vector<RunRecord> records;
  std::ifstream stream(path);
  std::size_t number = 0;
  for (std::string line; std::getline(stream, line);) {
    ++number;
    // A host that crashes may leave zero bytes where the data had not reached the disk.
    const std::vector<std::string_view> parts = split(line, '\0');
    bool is_damaged = false;
    for (const std::string_view part : parts) {
      if (trim(part).empty()) continue;
      Json written = Json::parse(part, nullptr, false);
      const bool is_record = written.is_object() && written["run_id"].is_string();
      if (is_record) records.push_back(record_from(written));
      is_damaged |= !is_record;
    }
    if (parts.size() > 1) {
      messages.warn(
          "{}:{}: skipped zero bytes (NULs), which a crash can leave; a record may be lost",
          path.string(), number);
    } else if (is_damaged) {
      messages.warn("{}:{}: skipped a damaged run record", path.string(), number);
    }
  }
  return records;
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
