#include "nbodymark/results/setups.hpp"

#include <algorithm>

#include "nbodymark/core/host_list.hpp"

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

/// A batch system chooses other hosts and cores for each repeat.
bool is_incidental(std::string_view name) {
  return name == "host names" || is_among(name, "binding nbodymark") || may_differ_in_repeats(name);
}

/// A run records a library or a GPU only if it used it.
bool is_unknown(const std::string& name, const std::string& value) {
  return value.empty() && is_among(name, "CUDA NCCL GPU CPU");
}

/// The names whose values differ among those runs.
SetupValues differences_among(const Results& results, const RunSet& runs) {
  SetupValues values = setup_values(results, runs);
  for (auto& [name, known] : values) {
    if (is_unknown(name, "")) known.erase("");
  }
  std::erase_if(values, [](const auto& entry) { return entry.second.size() < 2; });
  return values;
}

/// For each case that has runs of several setups: one run of each, and the case's first row.
std::map<RunSet, RowIndex> mixed_setups(const Results& results, const Groups& cases) {
  std::map<Setup, std::size_t> first_with;
  std::vector<std::size_t> example_of;  // by run
  for (const Run& run : results.runs)
    example_of.push_back(first_with.try_emplace(run.setup, example_of.size()).first->second);
  std::map<RunSet, RowIndex> mixed;
  if (first_with.size() < 2) return mixed;
  for (const RowSpan rows : cases) {
    RunSet examples;
    for (const RowIndex row : rows) examples.insert(example_of[results.run_of(row)]);
    if (examples.size() > 1) mixed.try_emplace(std::move(examples), rows.front());
  }
  return mixed;
}

bool varies(const DataColumn& column, RowSpan rows) {
  return !column.empty() && std::ranges::any_of(rows, [&](RowIndex row) {
    return column.code(row) != column.code(rows.front());
  });
}

/// Whether runs without a record differ from others among those rows, as their hashes show.
bool has_unrecorded_setups(const Results& results, RowSpan rows) {
  const DataColumn& ids = results["setup_id"];
  if (!varies(ids, rows)) return false;
  std::set<std::uint32_t> known;
  bool lacks_record = false;
  for (const RowIndex row : rows) {
    if (ids.code(row) == 0) continue;
    known.insert(ids.code(row));
    lacks_record |= !results.runs[results.run_of(row)].record;
  }
  return lacks_record && known.size() > 1;
}

std::string describe_setup(const Run& run, const std::set<std::string>& names,
                           const std::string& id, const std::string* program) {
  Cells parts;
  if (program != nullptr) parts.push_back(program->empty() ? "not OSU" : *program);
  if (!id.empty()) parts.push_back("setup_id=" + id);
  if (run.setup.empty() && !names.empty()) parts.emplace_back("no run record");
  for (const std::string& name : run.setup.empty() ? std::set<std::string>() : names) {
    const std::string value = run.setup.contains(name) ? run.setup.at(name) : "";
    parts.push_back(value.empty() ? name + " unset" : fmt::format("{}={}", name, value));
  }
  return join(parts, "; ");
}

}  // namespace

Setup setup_of(const RunRecord& record) {
  Cells names;
  std::set<std::string> cpus;
  std::set<std::string> gpus;
  std::set<std::string> bindings;
  for (const HostRecord& host : record.hosts) {
    names.push_back(host.name);
    cpus.insert(host.cpu);
    bindings.insert(binding_of(host));
    for (const std::string& gpu : host.gpus) gpus.insert(gpu.substr(0, gpu.find(" [")));
  }
  const BuildRecord& build = record.build;
  Setup setup{{"MPI library", library_name(record.mpi_version)},
              {"CUDA", record.cuda_version.value_or("")},
              {"NCCL", record.nccl_version.value_or("")},
              {"nbodymark", std::string(trim(build.version + ' ' + build.commit))},
              {"compiler", build.compiler},
              {"compiler flags", build.flags},
              {"host names", slurm_host_list(names)},
              {"CPU", listed(cpus, ", ")},
              {"GPU", listed(gpus, ", ")},
              {"binding", listed(bindings, "; ")}};
  setup.insert(record.tuning_variables.begin(), record.tuning_variables.end());
  return setup;
}

RunSet runs_of(const Results& results, RowSpan rows) {
  RunSet runs;
  for (const RowIndex row : rows) runs.insert(runs.end(), results.run_of(row));
  return runs;
}

SetupValues setup_values(const Results& results, const RunSet& runs) {
  SetupValues values;
  for (const std::size_t run : runs) {
    for (const auto& [name, value] : results.runs[run].setup) values[name].insert(value);
  }
  for (auto& [name, known] : values) {
    for (const std::size_t run : runs) {
      const Setup& setup = results.runs[run].setup;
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

DataColumn setup_column(const Results& results, const Groups& cases, bool by_program_only) {
  std::map<ResultKind, std::set<std::string>> telling;
  for (const auto& [runs, row] : mixed_setups(results, cases)) {
    for (const auto& [name, values] : differences_among(results, runs)) {
      if (!by_program_only && !is_incidental(name)) telling[results.file_of(row).kind].insert(name);
    }
  }
  const DataColumn& program = results["program"];
  bool mixes_programs = false;
  bool needs_ids = false;
  for (const RowSpan rows : cases) {
    mixes_programs |= varies(program, rows);
    needs_ids |= !by_program_only && has_unrecorded_setups(results, rows);
  }

  DataColumn setup("setup");
  if (telling.empty() && !mixes_programs && !needs_ids) return setup;
  for (const RowSpan rows :
       Groups(results.rows, {&results.run_column(), &results["file"], &program})) {
    const ResultKind kind = results.file_of(rows.front()).kind;
    const std::uint32_t code = setup.encode(describe_setup(
        results.runs[results.run_of(rows.front())], telling[kind],
        needs_ids ? results["setup_id"].text(rows.front()) : "",
        mixes_programs && kind == ResultKind::collective ? &program.text(rows.front()) : nullptr));
    for (const RowIndex row : rows) setup.set_code(row, code);
  }
  return setup;
}

void warn_of_pooled_differences(const Results& results, const Groups& cases,
                                std::string_view remedy, Messages& messages) {
  SetupValues differing;
  for (const auto& [runs, row] : mixed_setups(results, cases)) {
    for (auto& [name, values] : differences_among(results, runs)) differing[name].merge(values);
  }
  const DataColumn& variant = results["variant"];
  for (const RowSpan rows : cases) {
    std::set<std::string> variants;
    for (const RowIndex row : varies(variant, rows) ? rows : RowSpan())
      variants.insert(variant.text(row));
    variants.erase("");
    if (variants.size() > 1) differing["variant"].merge(variants);
  }
  Cells parts;
  for (const auto& [name, values] : differing) {
    std::set<std::string> quoted;
    for (const std::string& value : values)
      quoted.insert(value.empty() ? "" : quote_for_message(value));
    parts.push_back(fmt::format("{} ({})", name, alternatives(quoted)));
  }
  if (!parts.empty())
    messages.warn("runs that are pooled as one case differ in {}; {}", join(parts, ", "), remedy);
}

}  // namespace nbodymark
