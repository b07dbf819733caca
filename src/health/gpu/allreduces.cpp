// One wrong term of an allreduce spoils every rank's sum, and one slow host slows all. So hosts are
// tested in pairs, each with two partners, which shows whose fault it is.

#include "src/health/gpu/allreduces.hpp"

#include <algorithm>
#include <array>

#include "nbodymark/core/text.hpp"
#include "nbodymark/diagnose/health_metrics.hpp"
#include "src/health/gpu/pair_faults.hpp"

namespace nbodymark {
namespace {

/// Each host's partner in three rounds, or -1. The hosts of one kind form a ring, in this `order`,
/// and each meets both its neighbours. Only a ring of odd length needs the third round.
std::array<std::vector<int>, 3> ring_partners(const std::vector<int>& order, const Cells& kinds) {
  std::map<std::string, std::vector<int>> rings;
  for (const int host : order) {
    if (!kinds[host].empty()) rings[kinds[host]].push_back(host);
  }
  std::array<std::vector<int>, 3> rounds;
  rounds.fill(std::vector(kinds.size(), -1));
  for (const auto& [kind, ring] : rings) {
    const std::size_t links = ring.size() > 2 ? ring.size() : ring.size() - 1;
    for (std::size_t at = 0; at < links; ++at) {
      const std::size_t next = (at + 1) % ring.size();
      std::vector<int>& partners = rounds.at(next == 0 && at % 2 == 0 ? 2 : at % 2);
      partners[ring[at]] = ring[next];
      partners[ring[next]] = ring[at];
    }
  }
  return rounds;
}

/// Hosts in their own order, which tends to follow the switches. But where there are suspects, each
/// is put between hosts that have no finding, in case its neighbours were what slowed it.
std::vector<int> ring_order(const Cells& kinds, const Suspects& suspects) {
  std::vector<int> order;
  std::vector<int> doubted;
  for (int host = 0; host < std::ssize(kinds); ++host)
    (suspects.hosts.contains(host) ? doubted : order).push_back(host);
  for (std::size_t at = 0; at < doubted.size(); ++at) {
    const auto place = static_cast<std::ptrdiff_t>(std::min(2 * at + 1, order.size()));
    order.insert(order.begin() + place, doubted[at]);
  }
  return order;
}

class Allreduces {
 public:
  Allreduces(const CheckContext& context, const Workers& leaders, GpuRoster& roster,
             const std::vector<HostGpu>& gpus)
      : leaders_(leaders),
        hosts_(leaders.ranks()),
        roster_(roster),
        names_(hosts_.all_gather(roster.row_for("", "").host)),
        // There is then time to abort it before the watchdog would end the job.
        setup_{gpus, roster.seed(), context.options.session.timeout_seconds / 3,
               [&context] { context.session.watchdog.beat(); }} {
    Cells models;
    for (const HostGpu& gpu : gpus) {
      if (std::ranges::count(models, gpu.name) == 0) models.push_back(gpu.name);
    }
    if (!gpus.empty()) kind_ = fmt::format("{} x {}", gpus.size(), join(models, " and "));
  }

  void within_hosts() {
    const Communicator alone = hosts_.split(hosts_.rank()).value();
    const bool takes_part = setup_.gpus.size() > 1;
    const GpuTrials trials = takes_part ? run(alone) : GpuTrials();
    const bool has_failed = !trials.fault.empty() && roster_.is_whole();
    const std::uint64_t failures = hosts_.sum(std::uint64_t{has_failed ? 1U : 0U});
    const std::uint64_t passes =
        hosts_.sum(std::uint64_t{takes_part && trials.fault.empty() ? 1U : 0U});
    const int first_failure = hosts_.first_rank_where(has_failed);
    const ProbeRow blank = roster_.row_for("allreduce in the host", kind_);
    if (failures > 1 && passes == 0) {  // which suggests NCCL's installation or settings
      if (hosts_.rank() == first_failure)
        add_shared_fault(
            fmt::format("NCCL failed within all {} hosts: {}", failures, trials.fault));
    } else if (has_failed) {
      roster_.add_wrong(blank, trials.fault);
    } else if (takes_part && trials.fault.empty()) {
      add_rates(blank, trials.gbs);
    }
    if (!trials.fault.empty()) kind_.clear();
  }

  void across_hosts(const Suspects& suspects) {
    if (hosts_.size() == 1) return;
    const Cells kinds = hosts_.all_gather(kind_);
    note_lone_hosts(kinds);
    std::vector<int> order = ring_order(kinds, suspects);
    hosts_.broadcast(order);
    std::vector<PairOutcome> outcomes;
    for (const std::vector<int>& partners : ring_partners(order, kinds))
      run_round(partners, outcomes);

    const auto [culprits, unexplained] = assign_faults(outcomes);
    const ProbeRow blank = roster_.row_for("allreduce across hosts", "2 hosts of " + kind_);
    if (culprits.contains(hosts_.rank())) {
      roster_.add_wrong(blank, "NCCL failed with both its partners: " + culprits.at(hosts_.rank()));
    } else if (!best_gbs_.empty()) {
      add_rates(blank, best_gbs_);
    }
    if (!hosts_.is_root() || unexplained.empty()) return;
    const auto& [one, other, fault] = unexplained.front();
    add_shared_fault(
        fmt::format("NCCL failed on {}, and no one host explains it. Between {} and {}: {}",
                    counted(unexplained.size(), "pair of hosts", "pairs of hosts"), names_[one],
                    names_[other], fault));
  }

 private:
  /// After a failure, it names each GPU that no longer works.
  GpuTrials run(const Communicator& processes) {
    GpuTrials trials = time_allreduce(processes, setup_);
    if (trials.fault.empty()) return trials;
    for (const HostGpu& gpu : setup_.gpus) roster_.attempt(gpu, [&] { require_working(gpu); });
    return trials;
  }

  void run_round(const std::vector<int>& partners, std::vector<PairOutcome>& outcomes) {
    const int partner = partners[hosts_.rank()];
    const auto pair = hosts_.split(std::min(partner, hosts_.rank()));
    const GpuTrials trials = pair ? run(*pair) : GpuTrials();
    leaders_.meet();
    const Cells faults = hosts_.all_gather(trials.fault);
    // A GPU that has been named explains the failure, and says nothing of its host's partner.
    const std::vector<int> is_whole = hosts_.all_gather(roster_.is_whole() ? 1 : 0);
    for (int one = 0; one < hosts_.size(); ++one) {
      const int other = partners[one];
      if (other > one && is_whole[one] != 0 && is_whole[other] != 0)
        outcomes.push_back({one, other, faults[one].empty() ? faults[other] : faults[one]});
    }
    if (!pair || !trials.fault.empty() || !faults[partner].empty()) return;
    best_gbs_.resize(kGpuTrials);
    for (int trial = 0; trial < kGpuTrials; ++trial)
      best_gbs_[trial] = std::max(best_gbs_[trial], trials.gbs[trial]);
  }

  void note_lone_hosts(const Cells& kinds) const {
    if (!kind_.empty() && std::ranges::count(kinds, kind_) == 1 && roster_.is_first_measurement()) {
      print_note(fmt::format("skipping NCCL across hosts on {}: no other host is ready with {}",
                             names_[hosts_.rank()], kind_));
    }
  }

  void add_rates(const ProbeRow& blank, const std::vector<double>& gbs) {
    roster_.add_trials(blank, [&](ProbeRow& row, int trial) { row.allreduce_gbs = gbs[trial]; });
  }

  void add_shared_fault(const std::string& fault) {
    roster_.add_wrong(roster_.row_for(std::string(kClusterPart), ""), fault);
  }

  const Workers& leaders_;
  const Communicator& hosts_;
  GpuRoster& roster_;
  Cells names_;
  AllreduceSetup setup_;
  std::string kind_;              ///< "8 x NVIDIA H100"; empty once this host takes no part
  std::vector<double> best_gbs_;  ///< with either partner, by trial
};

}  // namespace

void check_allreduces(const CheckContext& context, const Workers& leaders, GpuRoster& roster,
                      const std::vector<HostGpu>& gpus, const Suspects& suspects) {
  Allreduces allreduces(context, leaders, roster, gpus);
  allreduces.within_hosts();
  allreduces.across_hosts(suspects);
}

}  // namespace nbodymark
