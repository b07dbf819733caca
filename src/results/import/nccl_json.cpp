#include "src/results/import/nccl_json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>

#include "nbodymark/core/error.hpp"
#include "nbodymark/core/text.hpp"
#include "src/results/import/log_line.hpp"
#include "src/results/import/nccl_run.hpp"

namespace nbodymark {
namespace {

using Json = nlohmann::json;

/// nccl-tests writes its booleans as strings.
bool is_boolean(const Json& value, bool word) {
  return value == word || value == (word ? "true" : "false");
}

void read_config(Json& config, NcclRun& run) {
  const int threads = std::clamp(config.value("nthreads", 1), 1, 256);
  const int gpus = threads * std::clamp(config.value("ngpus", 1), 1, 256);
  run.add_parameters(threads, gpus / threads, config.value("graph", 0U),
                     config.value("aggregated_iterations", 1U));
  if (is_boolean(config["blocking_collectives"], true)) run.common.options.set(Option::blocking);
  if (config.value("iterations", 0U) > 0)
    run.common.iterations = config["iterations"].get<std::uint64_t>();
  // A process with several GPUs lists only its first.
  const Json& devices = config["devices"];
  const bool lists_first = std::ranges::all_of(
      devices, [&](const Json& device) { return device.at("rank").get<int>() % gpus == 0; });
  for (const Json& device : devices) {
    const int rank = std::clamp(device.at("rank").get<int>(), 0, 1 << 30);
    for (int gpu = 0; gpu < (lists_first ? gpus : 1); ++gpu)
      run.add_device(rank + gpu, device.value("group", 0U), device.value("hostname", ""));
  }
}

void read_result(Json& result, NcclRun& run, LogOutput& output) {
  NcclRow row{.total_bytes = result.at("size").get<std::uint64_t>(),
              .count = result.at("count").get<std::uint64_t>(),
              .type = result.at("type").get<std::string>(),
              .redop = std::string(trim(result.value("redop", "")))};
  const Json& root = result["root"];
  row.root =
      small_number(trim(root.is_string() ? root.get<std::string>() : root.dump())).value_or(-1);
  for (const bool in_place : {false, true}) {
    Json& half = result[in_place ? "in_place" : "out_of_place"];
    if (half.is_null()) continue;
    const bool on_cpu = half.contains("cpu_time");
    if (on_cpu) run.common.options.set(Option::cpu_time);
    const Json& wrong = half["nwrong"];
    // The bandwidths of an empty message may be "nan".
    const auto rate = [&](const char* key) {
      return half[key].is_number() ? half[key].get<double>() : 0;
    };
    row.halves.push_back({in_place, half.at(on_cpu ? "cpu_time" : "time").get<double>(),
                          rate("alg_bw"), rate("bus_bw"),
                          wrong.is_null() ? std::nullopt : std::optional(wrong.get<double>())});
  }
  if (row.halves.empty() || !nccl_type_bytes(row.type)) {
    output.warn(run.line, "skipped a result that has no times, or an unknown type");
    output.has_incomplete_run = true;
  } else {
    run.rows.push_back(std::move(row));
  }
}

void read_run(Json& document, std::size_t line, LogOutput& output) {
  NcclRun run{
      .line = line,
      .common = {.transport = "nccl", .timing = "pipelined"},
      .headings = NcclRun::Headings{.has_redop = true, .has_root = true, .counts_wrong = true}};
  if (const Json& program = document["args"][0];
      program.is_string() && program.get<std::string>().find("_perf") != std::string::npos)
    run.named = nccl_program_name(program.get<std::string>());
  if (const Json& own = document["nbodymark"]; own.is_object()) {
    run.named = own.value("operation", run.named);
    run.common.transport = own.value("transport", run.common.transport);
    run.common.options = CaseOptions(own.value("options", ""));
    run.common.timing = own.value("timing", run.common.timing);
  }
  if (document["config"].is_object()) read_config(document["config"], run);
  for (Json& result : document["results"]) read_result(result, run, output);
  Json& verdict = document["out_of_bounds"];
  run.failed = is_boolean(verdict["okay"], false);
  if (run.rows.empty() || verdict["okay"].is_null()) {
    output.warn(line, run.rows.empty() ? "this run of nccl-tests has no rows"
                                       : "this run of nccl-tests is incomplete");
    output.has_incomplete_run = true;
  }
  if (!run.rows.empty()) write_rows(run, output);
}

}  // namespace

bool read_nccl_json(std::string_view text, LogOutput& output) {
  if (!trim(text).starts_with('{') || text.find("\"nccl_version\"") == std::string_view::npos)
    return false;
  // Several files may have been joined.
  std::istringstream stream{std::string(text)};
  for (std::size_t line = 0; !(stream >> std::ws).eof();) {
    line = std::max<std::size_t>(line + 1,
                                 1 + std::ranges::count(text.substr(0, stream.tellg()), '\n'));
    try {
      Json document;
      stream >> document;
      read_run(document, line, output);
    } catch (const Json::exception&) {
      // The parser's message could quote the environment, which the file holds.
      output.warn(
          line,
          "skipped this JSON of nccl-tests, which is truncated or damaged; import the run's log");
      output.has_incomplete_run = true;
      break;
    }
  }
  return true;
}

}  // namespace nbodymark
