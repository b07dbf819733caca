#include <algorithm>
#include <cmath>

#include "nbodymark/core/quantity.hpp"
#include "nbodymark/core/text.hpp"
#include "src/report/model/study.hpp"

namespace nbodymark {
namespace {

using Index = std::optional<std::size_t>;

/// "timesteps_per_s" is no time, and "samples/joules" no energy.
bool is_rate(const std::string& name) {
  std::string words = lower_case(name);
  std::ranges::replace_if(
      words, [](char c) { return std::string_view("_-()[]").find(c) != std::string::npos; }, ' ');
  std::size_t per = words.find(" per ");
  const std::size_t length = per != std::string::npos ? 5 : 1;
  if (per == std::string::npos) per = words.find('/');
  return per != std::string::npos &&
         is_among(trim(std::string_view(words).substr(per + length)),
                  "s sec second seconds us ms min minute h hour day j joule joules w watt watts");
}

/// The first of the names that has one of the `units`. Those that are not our columns have none, so
/// there the first of the `parts` that a name holds decides.
Index first_with(const Cells& names, std::string_view units, std::string_view parts) {
  for (const std::string_view part : split(parts, ' ')) {
    const auto found = std::ranges::find_if(names, [&](const std::string& name) {
      const Column* column = find_column(name);
      if (column != nullptr && !units.empty()) return is_among(column->unit, units);
      return lower_case(name).find(part) != std::string::npos && !is_rate(name);
    });
    if (found != names.end()) return found - names.begin();
  }
  return std::nullopt;
}

std::size_t parameter_named(const Cells& parameters, std::string_view name, std::string_view flag) {
  const auto found = std::ranges::find(parameters, lower_case(trim(name)), lower_case);
  if (found == parameters.end())
    throw usage_error("{}: {} is not one of {}", flag, quote_for_message(name),
                      join(parameters, ", "));
  return found - parameters.begin();
}

/// The product of the values given; a parameter that is not named takes those that were measured.
std::vector<Configuration> requested(const std::string& request, const GroupModels& group,
                                     const Cells& parameters) {
  std::vector<std::vector<double>> values(parameters.size());
  Index parameter;
  for (std::string_view item : split(request, ',')) {
    if (const auto equals = item.find('='); equals != std::string_view::npos) {
      parameter = parameter_named(parameters, item.substr(0, equals), "--predict");
      item.remove_prefix(equals + 1);
    }
    if (!parameter)
      throw usage_error("--predict: {} is not of the form proc=768,1536,batch=100",
                        quote_for_message(request));
    values[*parameter].push_back(parse_number(trim(item))
                                     ? parse_positive(item, "--predict")
                                     : static_cast<double>(parse_size(item, "--predict")));
  }
  std::vector<Configuration> product{{}};
  for (std::size_t at = 0; at < parameters.size(); ++at) {
    std::vector<Configuration> longer;
    for (const Configuration& start : product) {
      for (const double value : values[at].empty() ? group.measured[at] : values[at])
        longer.emplace_back(start).push_back(value);
    }
    if (longer.size() > 100'000)
      throw usage_error("--predict gives over 100000 configurations; name more parameters");
    product = std::move(longer);
  }
  return product;
}

/// Counts a configuration's hosts, by a parameter or else as the profiles filled them.
class HostCount {
 public:
  HostCount(const GroupModels& group, const ModelColumns& columns, const ModelOptions& options) {
    const Index ranks = first_with(columns.parameters, "", "ranks");
    if (options.hosts_parameter) {
      parameter_ = parameter_named(columns.parameters, *options.hosts_parameter, "--hosts");
    } else if (ranks && group.ranks_per_host) {
      parameter_ = ranks;
      per_host_ = *group.ranks_per_host;
    } else {
      parameter_ = first_with(columns.parameters, "", "host node proc");
    }
    if (parameter_) name = columns.parameters[*parameter_];
    if (per_host_ > 1) name = fmt::format("hosts of {} ranks", per_host_);
  }
  [[nodiscard]] double of(const Configuration& configuration) const {
    return parameter_ ? std::ceil(configuration[*parameter_] / per_host_) : 1;
  }

  std::string name;  ///< empty if nothing counts them

 private:
  Index parameter_;
  double per_host_ = 1;
};

void add_costs(const GroupModels& group, const ModelColumns& columns, const HostCount& hosts,
               GroupModels::Row& row) {
  const auto named = std::ranges::find(columns.metrics, "runtime", lower_case);
  const auto runtime_in = [&](const GroupModels::Row& one) {
    const auto& predicted = one.predicted[named - columns.metrics.begin()];
    return predicted ? Number(predicted->value) : Number();
  };
  const Number runtime = named != columns.metrics.end() ? runtime_in(row) : Number();
  if (!runtime || hosts.name.empty()) return;
  row.node_hours = *runtime * hosts.of(row.configuration) / 3600;
  const Index workers = first_with(columns.parameters, "", "ranks proc node host");
  if (!workers) return;
  Configuration fewest = row.configuration;
  fewest[*workers] = group.measured[*workers].front();
  if (const Number base = runtime_in(group.predict(fewest)))
    row.efficiency = *base * fewest[*workers] / (*runtime * row.configuration[*workers]);
}

}  // namespace

void require_within_reach(const GroupModels& group, const Configuration& configuration,
                          const Cells& parameters) {
  std::size_t at = 0;
  for (const auto& model : group.models) {
    if (!model) continue;
    const Index unknown = group.unknown_parameter(*model, configuration);
    if (!unknown) return;
    at = *unknown;
  }
  throw usage_error(
      "{} is {} in every row that was fitted, so the model cannot predict for {}; measure more "
      "values, {}or choose rows with --where",
      parameters[at], group.measured[at].front(), configuration[at],
      parameters[at] == "mpi_ranks"
          ? "name a sweep of sendrecv or allgather too and give --where backend=MPI, "
          : "");
}

std::string add_requested_rows(GroupModels& group, const ModelColumns& columns,
                               const ModelOptions& options) {
  const auto first = static_cast<std::ptrdiff_t>(group.rows.size());
  const HostCount hosts(group, columns, options);
  for (const std::string& request : options.predictions) {
    for (const Configuration& configuration : requested(request, group, columns.parameters)) {
      require_within_reach(group, configuration, columns.parameters);
      add_costs(group, columns, hosts, group.rows.emplace_back(group.predict(configuration)));
    }
  }
  const auto value_of = [](const GroupModels::Row& row, std::size_t metric) {
    return row.predicted[metric] ? row.predicted[metric]->value : INFINITY;
  };
  const auto mark = [&](const char* word, const auto& cost) {
    GroupModels::Row& best =
        *std::ranges::min_element(group.rows.begin() + first, group.rows.end(), {}, cost);
    if (std::isfinite(cost(best)))
      best.best += (best.best.empty() ? "" : " and ") + std::string(word);
  };
  const Index time =
      first_with(columns.metrics, "s µs", "time seconds _us elapsed wall latency duration");
  const Index energy = first_with(columns.metrics, "J", "energy joules");
  const auto system = std::ranges::find(columns.metrics, "power_sys", lower_case);
  const Index power = system != columns.metrics.end()
                          ? system - columns.metrics.begin()
                          : first_with(columns.metrics, "W", "power_sys power watts");

  if (time) mark("time", [&](const GroupModels::Row& row) { return value_of(row, *time); });
  if (energy) {
    mark("energy", [&](const GroupModels::Row& row) { return value_of(row, *energy); });
    return columns.metrics[*energy];
  }
  if (!time || !power) return "";
  mark("energy", [&](const GroupModels::Row& row) {
    return value_of(row, *time) * value_of(row, *power) * hosts.of(row.configuration);
  });
  return fmt::format("{} * {}{}", columns.metrics[*time], columns.metrics[*power],
                     hosts.name.empty() ? ", on one host" : " * " + hosts.name);
}

}  // namespace nbodymark
