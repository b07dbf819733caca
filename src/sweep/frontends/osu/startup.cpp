#include <algorithm>
#include <numeric>

#include "nbodymark/schema/collective_row.hpp"
#include "src/sweep/frontends/osu/table.hpp"

namespace nbodymark {

void run_osu_init(Session& session) {
  const Job& job = session.job;
  const std::vector<double> times_us = job.world.all_gather(1e6 * session.init_seconds);
  session.record.planned_rows = 1;
  session.open(ResultKind::collective, 0);
  if (!job.world.is_root()) return;
  const auto [least_us, most_us] = std::ranges::minmax(times_us);
  const double mean_us = std::accumulate(times_us.begin(), times_us.end(), 0.0) / job.world.size();
  session.print(osu_heading(" Init", "") +
                fmt::format("nprocs: {}, min: {:.0f} ms, max: {:.0f} ms, avg: {:.0f} ms\n",
                            job.world.size(), least_us / 1e3, most_us / 1e3, mean_us / 1e3));
  CollectiveRow row{.operation = "init",
                    .transport = "mpi",
                    .timing = "barrier",
                    .ranks = job.world.size(),
                    .hosts = job.hosts_of_first(job.world.size()),
                    .bytes = 0,
                    .total_bytes = 0,
                    .trial = 1,
                    .iterations = 1,
                    .t_min_us = least_us,
                    .t_max_us = most_us,
                    .t_avg_us = mean_us,
                    .status = Status::unchecked};
  session.append(row);
}

void run_osu_hello(Session& session) {
  const Communicator& world = session.job.world;
  session.record.planned_rows = 0;
  session.open(ResultKind::collective, 0);
  if (world.is_root())
    session.print(osu_heading(" Hello World", "") +
                  fmt::format("This is a test with {} processes\n", world.size()));
}

}  // namespace nbodymark
