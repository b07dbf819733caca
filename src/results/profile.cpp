#include "nbodymark/results/profile.hpp"

#include <algorithm>

#include "nbodymark/table/text_file.hpp"

namespace nbodymark {

std::map<std::string, std::vector<CallsRow>> read_calls(const std::string& path,
                                                        Messages& messages) {
  constexpr std::size_t kLargestBytes = std::size_t{1} << 30;
  std::map<std::string, std::vector<CallsRow>> by_run;
  if (!std::filesystem::exists(path)) return by_run;
  std::string text = read_text_file(path, kLargestBytes);
  if (kind_of_csv(text, {}) != ResultKind::calls)
    throw usage_error("{} lacks the header that nbodymark-profile wrote. Restore that file", path);
  ResultReader csv(std::move(text), path, ResultKind::calls, messages);
  const auto place = [&](std::string_view name) {
    if (const auto column = csv.column(name)) return *column;
    throw usage_error("{} has no column named {}", path, name);
  };
  const auto real = [&](std::string_view name) {
    const double value = csv.number(place(name)).value_or(-1);
    if (value < 0 || value > 1e19)
      throw csv.error(fmt::format("{} must be a number of 0 or more", name));
    return value;
  };
  const auto whole = [&](std::string_view name) { return static_cast<std::uint64_t>(real(name)); };
  while (csv.next()) {
    if (!lower_case(csv.text(place("function"))).starts_with("mpi_"))
      throw csv.error("function must be the name of an MPI function, such as MPI_Send");
    const std::string run_id(csv.text(place("run_id")));
    by_run[run_id].push_back({run_id, std::string(csv.text(place("function"))),
                              static_cast<int>(std::min(real("ranks"), 1e9)), whole("bytes"),
                              whole("calls"), real("seconds"), whole("total_bytes"),
                              whole("remote_calls"), real("overlap_seconds")});
  }
  return by_run;
}

Cells profile_columns() { return {"mpi_seconds", "busiest_seconds", "busiest_rank", "calls"}; }

std::vector<ProfiledRun> profiled_runs(const Results& results, Messages& messages) {
  std::vector<ProfiledRun> runs;
  for (const ResultFile& file : results.files) {
    if (file.kind != ResultKind::profile) continue;
    const std::string path = calls_path(file.path);
    auto calls = read_calls(path, messages);
    for (const RowIndex row : results.selected_in(file)) {
      if (!is_usable(results.status(row))) continue;
      const auto number = [&](std::string_view name, double least) {
        const double value = results[name].number(row).value_or(-1);
        if (value < least)
          throw results.error_at(row, fmt::format("{} is missing or too small", name));
        return value;
      };
      const ProfiledRun& run = runs.emplace_back(
          ProfiledRun{row, results["application"].text(row),
                      static_cast<int>(std::min(number("ranks", 1), 1e9)), number("runtime", 1e-12),
                      number("mpi_seconds", 0), number("busiest_seconds", 0),
                      calls[results["run_id"].text(row)]});
      double found = 0;
      for (const CallsRow& one : run.calls) found += static_cast<double>(one.calls);
      if (found != number("calls", 0)) {
        throw usage_error(
            "{} has {:.0f} of the {:.0f} calls of run {}. Keep that file, whole, beside {}", path,
            found, number("calls", 0), results["run_id"].text(row), file.path);
      }
    }
  }
  return runs;
}

std::optional<TimedAs> timed_as(const CallsRow& calls, int world_ranks) {
  const std::string name = lower_case(calls.function.substr(calls.function.find('_') + 1));
  if (is_among(name, "test testall testany testsome iprobe improbe")) {
    if (world_ranks < 2) return std::nullopt;
    return TimedAs{find_operation("poll"), world_ranks, 0, calls.calls};
  }
  if (calls.remote_calls == 0 || world_ranks < 2) return std::nullopt;
  const std::string blocking = name.substr(name.starts_with('i') ? 1 : 0);
  const int ranks = calls.ranks > 1 ? calls.ranks : world_ranks;
  // Sendrecv loads both directions, as an application's exchange does.
  if (is_among(blocking,
               "send ssend bsend rsend sendrecv sendrecv_replace start startall put get "
               "accumulate get_accumulate rput rget raccumulate rget_accumulate fetch_and_op "
               "compare_and_swap"))
    return TimedAs{find_operation("sendrecv"), ranks, calls.bytes, calls.remote_calls};
  const Operation* operation =
      find_operation(is_among(blocking, "scan exscan") ? "reduce" : blocking);
  if (operation == nullptr) return std::nullopt;
  return TimedAs{operation, ranks, calls.bytes, calls.remote_calls, operation->name == name};
}

bool completes_transfers(std::string_view function) {
  const std::string name = lower_case(function.substr(function.find('_') + 1));
  return name.starts_with("wait") || name.ends_with("recv") || name.ends_with("probe") ||
         name.starts_with("win_flush") ||
         is_among(name, "win_fence win_wait win_complete win_unlock win_unlock_all");
}

}  // namespace nbodymark
