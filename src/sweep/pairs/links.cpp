#include "nbodymark/sweep/links.hpp"

#include "src/sweep/pairs/round.hpp"

namespace nbodymark {
namespace {

Series link_series(std::string_view name, std::size_t bytes, std::uint64_t trial) {
  constexpr int kWindow = 8;
  // The first call may have to connect, so the second sets the number of repetitions.
  constexpr std::uint64_t kPasses = 2;
  const Operation& operation = *find_operation(name);
  Method method{.timing = "barrier",
                .messaging = Messaging::of(operation, kWindow),
                .samples_calls = true,
                .repetitions = {.most = is_simulated() ? 1U : 1000U, .seconds = 0.1},
                .check_passes = kPasses,
                .first_pass = kPasses * trial};
  // So that each message is checked. A simulator holds all its hosts' buffers in one memory.
  method.messaging.separate_buffers = operation.is_windowed() && !is_simulated();
  return {.benchmark = &benchmark_of(operation),
          .operation = &operation,
          .method = method,
          .processes = 2,
          .ranks = 2,
          .type = row_of(kDataTypes, TypeId::byte),
          .reduction = Reduction::none,
          .root = 0,
          .sizes = {{bytes, bytes}}};
}

}  // namespace

std::vector<CollectiveRow> time_links(Session& session, const Endpoints& ends,
                                      const std::vector<EndPair>& pairs, std::size_t rail,
                                      std::uint64_t trial) {
  const Series latency = link_series("pingpong", 8, trial);
  const Series bandwidth = link_series("uniband", 1 << 20, trial);
  const std::string transport = is_simulated() ? "simulated-mpi" : "mpi";
  std::vector<CollectiveRow> rows;
  const auto run = [&](const std::vector<EndPair>& directed, const std::vector<PairCase>& cases) {
    std::vector<Rail> rails;
    rails.reserve(directed.size());
    for (const EndPair& pair : directed) rails.push_back(rail_of(ends, pair, rail));
    time_round(
        session, *host_backend_kind(session.job), rails, cases,
        [&](std::size_t timed, const std::vector<RailResult>& by_rank) {
          for (std::size_t at = 0; at < directed.size(); ++at) {
            rows.push_back(pair_row(transport, cases[timed], ends, directed[at],
                                    result_of(session, cases[timed], rails[at], by_rank), trial));
            if (ends.rails > 1) rows.back().options.set(Option::rail, rail);
          }
        });
  };
  run(pairs, {{&latency, latency.sizes[0]}, {&bandwidth, bandwidth.sizes[0]}});
  std::vector<EndPair> reversed = pairs;
  for (auto& [a, b] : reversed) std::swap(a, b);
  run(reversed, {{&bandwidth, bandwidth.sizes[0]}});
  return rows;
}

}  // namespace nbodymark
