#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstdio>
#include <ctime>

#include "nbodymark/core/build_info.hpp"
#include "nbodymark/core/quantity.hpp"
#include "src/sweep/frontends/nccl/report.hpp"
#include "src/sweep/run/rows.hpp"

namespace nbodymark {
namespace {

using Json = nlohmann::ordered_json;

const char* as_word(bool value) { return value ? "true" : "false"; }

/// 22809 for 2.28.9, and 0 without NCCL.
int version_code(const std::optional<std::string>& version) {
  int code = 0;
  if (!version) return code;
  for (const std::string_view part : split(*version, '.'))
    code = 100 * code + parse_int(part, "NCCL's version", 0);
  return code;
}

Json config_of(const NcclReport& report, const Series& series, const Choices& choices) {
  const SizeRange& range = report.range;
  const Method& method = series.method;
  Json devices = Json::array();
  for (const auto& [rank, group, device] : report.members) {
    devices.push_back({{"rank", rank},
                       {"group", group},
                       {"pid", device.pid},
                       {"hostname", device.host},
                       {"device", device.info.ordinal},
                       {"device_hex", device.info.bus_id},
                       {"device_info", device.info.name}});
  }
  return {{"nthreads", method.threads},
          {"ngpus", series.local_ranks() / method.threads},
          {"minimum_bytes", range.first_bytes},
          {"maximum_bytes", range.last_bytes},
          {range.factor > 1 ? "step_factor" : "step_bytes",
           range.factor > 1 ? range.factor : range.step_bytes},
          {"warmup_iters", method.warmup_calls.value_or(0)},
          {"iterations", method.iterations.value_or(0)},
          {"aggregated_iterations", method.batch_calls},
          {"validation", method.check_passes},
          {"graph", method.graph_launches},
          {"blocking_collectives", as_word(choices.blocking > 0)},
          {"per_iter_timing", "false"},
          {"per_iter_skip", 0},
          {"parallel_init", "false"},
          {"devices", devices}};
}

Json result_of(const NcclReport::Row& row) {
  Json result{{"size", row.size.named_bytes},
              {"count", row.size.block_elements},
              {"type", row.type},
              {"redop", row.redop},
              {"root", fmt::format("{:6}", row.root)}};
  for (const NcclReport::Half& half : row.halves) {
    result[&half == row.halves.data() ? "out_of_place" : "in_place"] = {
        {"time", half.time_us},
        {"alg_bw", half.rate.algorithm_gbs},
        {"bus_bw", half.rate.bus_gbs},
        {"nwrong", half.wrong ? Json(*half.wrong) : Json()}};
  }
  result["actual_iterations"] = row.iterations;
  result["experiment_name"] = "";
  return result;
}

}  // namespace

std::string reserve_json_file(const std::string& name) {
  std::string path = name;
  for (int suffix = 0;; path = fmt::format("{}.{}", name, suffix++)) {
    if (std::FILE* file = std::fopen(path.c_str(), "wxe")) {
      std::fclose(file);
      return path;
    }
    if (errno != EEXIST) throw usage_error("cannot write {}: {}", path, errno_text());
  }
}

std::string nccl_json(const NcclReport& report, const Series& series, const Choices& choices,
                      const RunDescription& run) {
  Json variables = Json::array();
  for (const auto& [name, value] : run.record.tuning_variables)
    variables.push_back(fmt::format("{}={}", name, value));
  Json results = Json::array();
  for (const NcclReport::Row& row : report.rows) results.push_back(result_of(row));
  const Json all{
      {"version", 3},
      {"nbodymark",
       {{"version", build_info().version},
        {"operation", series.operation->name},
        {"transport", run.transport},
        {"timing", series.method.timing},
        {"options", options_of(series).text()}}},
      {"start_time", run.record.time},
      {"args", run.record.command},
      {"env", variables},
      {"nccl_version", version_code(run.record.nccl_version)},
      {"config", config_of(report, series, choices)},
      {"results", results},
      {"out_of_bounds",
       {{"count", report.failed_checks}, {"okay", as_word(report.failed_checks == 0)}}},
      {"average_bus_bandwidth",
       {{"bandwidth", report.mean_bus_gbs},
        {"okay", report.is_fast_enough ? as_word(*report.is_fast_enough) : "unchecked"}}},
      {"errors", Json::array()},
      {"end_time", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))}};
  return all.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace nbodymark
