#include "src/diagnose/evidence.hpp"

#include <algorithm>
#include <tuple>

#include "nbodymark/stats/median.hpp"

namespace nbodymark {

std::string_view real_host(std::string_view name) {
  const std::size_t colon = name.find(':');  // an IPv6 address has more
  const bool has_rank = colon != std::string_view::npos && colon + 1 < name.size() &&
                        name.find_first_not_of("0123456789", colon + 1) == std::string_view::npos;
  return has_rank ? name.substr(0, colon) : name;
}

int Evidence::number_of(const std::string& name) {
  const auto [entry, is_new] = number_of_name.try_emplace(name, names.size());
  if (is_new) names.push_back(entry->first);
  return entry->second;
}

std::string Evidence::host(int number) const {
  return ranks_stand_in ? names[number] : std::string(real_host(names[number]));
}

Finding Evidence::finding(const std::string& check, Subject subject) const {
  Finding found{check, host(subject.first)};
  if (check == "links") {
    if (subject.second != subject.first) found.peer = host(subject.second);
    if (!found.peer.empty()) found.scope = Scope::link;
    if (!found.peer.empty() && found.peer < found.host) std::swap(found.host, found.peer);
    return found;
  }
  found.part = names[subject.second];
  if (const std::string& name = names[subject.first]; found.part.empty() && name != found.host)
    found.part = "rank " + name.substr(found.host.size() + 1);
  return found;
}

std::string Evidence::switch_of(int name) const {
  const std::string own(real_host(names[name]));
  const auto recorded = std::ranges::find(recorded_hosts, own, &HostRecord::name);
  const HostRecord record = recorded == recorded_hosts.end() ? HostRecord{own} : *recorded;
  return topology != nullptr ? topology->switch_of(record) : record.switch_name;
}

bool Evidence::is_soak(const SubjectTrials& all) const {
  constexpr std::size_t kFewestRounds = 6;
  constexpr std::size_t kMoreThanRepeats = 20;
  return inputs.size() >= kFewestRounds || all.fewest_trials >= kMoreThanRepeats;
}

std::set<Subject> Evidence::timed_pairs() const {
  std::set<Subject> pairs;
  for (const HostSeries& own : series) {
    if (own.check != "links") continue;
    for (const Sample& sample : own.samples) pairs.insert(sample.subject);
  }
  return pairs;
}

SubjectTrials::SubjectTrials(std::vector<Sample> samples) {
  std::ranges::sort(samples, {},
                    [](const Sample& one) { return std::tie(one.subject, one.trial, one.row); });
  for (const Sample& sample : samples) {
    if (subjects.empty() || subjects.back() != sample.subject) {
      subjects.push_back(sample.subject);
      trials.emplace_back();
      first_rows.push_back(sample.row);
      slow_senders.push_back(sample.sender);
    }
    trials.back().rates.push_back(sample.value);
  }
  for (const CopyTrials& own : trials) fewest_trials = std::min(fewest_trials, own.rates.size());
}

double SubjectTrials::median_for(const Condition& bound, std::size_t at) const {
  const std::vector<double>& values = trials[at].rates;
  const auto later = values.begin() + static_cast<std::ptrdiff_t>(fewest_trials);
  const double first = median({values.begin(), later});
  return bound.holds(first) || later == values.end() ? first : median({later, values.end()});
}

}  // namespace nbodymark
