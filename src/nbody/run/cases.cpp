#include "src/nbody/run/cases.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/cpu/kernels.hpp"
#include "nbodymark/core/quantity.hpp"
#include "nbodymark/nbody/precision.hpp"
#include "nbodymark/schema/isa_name.hpp"
#include "src/nbody/run/variants.hpp"

namespace nbodymark {
namespace {

template <class Value>
std::vector<Value> or_default(const std::vector<Value>& given,
                              const std::vector<Value>& otherwise) {
  return given.empty() ? otherwise : given;
}

/// Replaces each case by one for each of its values, which `set` applies.
template <class ValuesOf, class Set>
void multiply_each(CaseGroup& cases, const ValuesOf& values_of, const Set& set) {
  CaseGroup product;
  for (const Case& base : cases) {
    for (const auto& value : values_of(base)) {
      Case next = base;
      set(next, value);
      if (std::ranges::find(product, next) == product.end()) product.push_back(next);
    }
  }
  cases = std::move(product);
}

template <class Value, class Set>
void multiply(CaseGroup& cases, const std::vector<Value>& values, const Set& set) {
  multiply_each(cases, [&](const Case&) { return values; }, set);
}

std::vector<Backend*> named_backends(const Backends& backends,
                                     const std::vector<std::string>& names) {
  std::vector<Named<Backend*>> table;
  for (const auto& backend : backends) table.push_back({backend.get(), backend->kind().name});
  std::vector<Backend*> chosen;
  for (const auto& row : table) {
    if (names.empty()) chosen.push_back(row.id);
  }
  for (const std::string& name : names) chosen.push_back(row_named(table, name, "--backend").id);
  return chosen;
}

std::vector<std::string> named_isas(const std::vector<std::string>& available,
                                    const std::vector<std::string>& names) {
  std::vector<std::string> spoken(available.size());
  std::ranges::transform(available, spoken.begin(), isa_for_people);
  std::vector<Named<std::size_t>> table;
  for (const std::string& isa : spoken) table.push_back({table.size(), isa});
  std::vector<std::string> chosen;
  for (const std::string& name : or_default(names, {available.at(0)})) {
    const std::string wanted = isa_for_people(trim(name));
    chosen.push_back(available[row_named(table, wanted, "--isa (of those that run here)").id]);
  }
  return chosen;
}

struct DefaultThreads {
  int alone;  ///< for a backend that runs on rank 0 only
  int per_rank;
  bool is_asked = false;  ///< by OMP_NUM_THREADS
};

/// The same on every host, so that copies are alike.
DefaultThreads default_threads(const Job& job, Each each) {
  if (is_simulated()) return {1, 1};
  int asked = 0;
  job.world.agree([&] {
    const auto levels = environment_variable("OMP_NUM_THREADS");
    if (!levels) return;
    asked = static_cast<int>(
        parse_count(split(*levels, ',').front(), "OMP_NUM_THREADS", 1, kMostThreads));
  });
  const int per_rank = job.world.min(asked > 0 ? asked : job.cores.share(job.host.rank()));
  if (each == Each::rank) return {per_rank, per_rank};

  int alone = per_rank * job.host.size();
  if (asked == 0) alone = std::min(alone, job.cores.cores());
  if (job.cores.pinning() == Pinning::openmp)  // which keeps rank 0 off the others' cores
    alone = std::min(alone, std::max(per_rank, job.cores.topology().count(job.cores.binding(0))));
  if (each == Each::none) job.world.broadcast(alone);
  return {job.world.min(alone), per_rank, job.world.min(asked) > 0};
}

/// The threads that pay for their signals and for the cache lines that pass between them.
int useful_threads(const Case& shape) {
  // For each thread in one evaluation. It takes about 2 µs, which is what a second thread costs
  // where the two cores share no cache.
  constexpr std::size_t kFewestVectorsOfPairs = 1200;
  if (shape.threads == 1) return 1;
  const auto bodies = static_cast<double>(shape.partition().count(0));
  const double vectors = bodies * bodies / (shape.kernel == ForceKernel::symmetric ? 2 : 1) /
                         static_cast<double>(cpu::kernels_for(shape.isa, shape.precision).lanes);
  return static_cast<int>(std::clamp<double>(vectors / kFewestVectorsOfPairs, 1, shape.threads));
}

/// Collective. The ranks that every copy has.
int ranks_in_a_copy(const Job& job, Each each) {
  if (each == Each::none) return job.world.size();
  return each == Each::host ? job.world.min(job.host.size()) : 1;
}

void require_possible(const NbodyOptions& options, const std::vector<Backend*>& named,
                      int copy_ranks) {
  for (const int ranks : options.ranks) {
    if (ranks <= copy_ranks) continue;
    throw usage_error("--ranks {}: {} has only {}; start more with mpirun -n", ranks,
                      options.each == Each::none ? "this run" : "a copy of --each", copy_ranks);
  }
  for (const Backend* backend : named) {
    if (options.each != Each::rank || !backend->kind().distributed) continue;
    throw usage_error(
        "--each rank gives each copy one rank, but backend {} communicates between ranks; use "
        "--each host",
        backend->kind().name);
  }
  if (is_simulated() &&
      std::ranges::any_of(options.threads, [](int threads) { return threads > 1; }))
    throw usage_error("--threads: a simulated rank has one thread; leave out --threads");
}

/// The rank or thread counts to run on. A study doubles from 1 up to a count that stands alone.
std::vector<int> worker_counts(const NbodyOptions& options, const std::vector<int>& given,
                               int all) {
  if (options.scalings.empty() || given.size() > 1) return or_default(given, {all});
  const int most = or_default(given, {all}).front();
  std::vector<int> counts;
  for (int count = 1; count < most; count *= 2) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

/// The case's N, where -N says `bodies`. Weak scaling keeps N² for each rank, or for each thread of
/// a backend that has only one rank.
std::size_t scaled_size(const Case& shape, ScalingKind scaling, std::size_t bodies) {
  if (scaling == ScalingKind::strong) return bodies;
  const int workers = shape.backend->kind().distributed ? shape.ranks : shape.threads;
  return std::llround(static_cast<double>(bodies) * std::sqrt(workers));
}

void add_to_its_group(std::vector<CaseGroup>& groups, const Case& shape) {
  const auto group = std::ranges::find_if(groups, [&](const CaseGroup& cases) {
    return cases[0].bodies == shape.bodies && cases[0].precision == shape.precision;
  });
  if (group == groups.end()) {
    groups.push_back({shape});
  } else if (std::ranges::find(*group, shape) == group->end()) {
    group->push_back(shape);
  }
}

/// The backends that can run, each with its rank counts.
CaseGroup runnable(const Job& job, const std::vector<Backend*>& backends,
                   const NbodyOptions& options, int copy_ranks) {
  CaseGroup cases;
  for (Backend* backend : backends) {
    std::string last_reason;
    const bool distributed = backend->kind().distributed;
    if (distributed && options.each == Each::rank) continue;
    for (const int ranks :
         distributed ? worker_counts(options, options.ranks, copy_ranks) : std::vector{1}) {
      const std::string skip_reason =
          shared_skip_reason(job, *backend, CaseRanks(job, options.each, ranks).has_this_rank);
      if (skip_reason.empty()) {
        cases.push_back({.backend = backend, .ranks = ranks, .each = options.each});
      } else if (!options.backends.empty()) {
        throw SharedError(
            run_error("backend {} cannot run: {}", backend->kind().name, skip_reason));
      } else if (job.world.is_root() && std::exchange(last_reason, skip_reason) != skip_reason) {
        print_note(fmt::format("skipping {}: {}", backend->kind().name, skip_reason));
      }
    }
  }
  return cases;
}

void set_exchange(Case& shape, std::optional<ExchangeKind> exchange) {
  if (!shape.backend->kind().distributed) {
    shape.exchange = ExchangeKind::none;
  } else if (shape.kernel == ForceKernel::exact) {
    shape.exchange = ExchangeKind::allgather;
  } else {
    shape.exchange = exchange.value_or(ExchangeKind::ring);
  }
}

}  // namespace

std::string Case::describe(const std::string& copy) const {
  std::string text = fmt::format(
      "{} N={} {} {}", backend->kind().csv_name, bodies, row_of(kPrecisions, precision).name,
      kernel_is_open && variant.empty() ? "auto" : row_of(kKernels, kernel).name);
  if (backend->kind().distributed) {
    text += fmt::format(", {} of {}", row_of(kExchanges, exchange).name, counted(ranks, "rank"));
  }
  if (!backend->kind().on_gpu)
    text += fmt::format(", {}, {}", counted(threads, "thread"), isa_for_people(isa));
  return copy.empty() ? text : text + ", on " + copy;
}

std::vector<std::string> common_isas(const Communicator& world) {
  const std::vector<std::string> own = cpu::available_isas();
  std::string roots = join(own, ",");
  world.broadcast(roots);
  std::vector<std::string> common;
  for (const std::string_view isa : split(roots, ',')) {
    if (world.min(static_cast<int>(std::ranges::count(own, isa))) > 0) common.emplace_back(isa);
  }
  return common;
}

std::vector<CaseGroup> plan_cases(const Job& job, const Backends& backends,
                                  const NbodyOptions& options,
                                  std::optional<std::size_t> file_bodies) {
  const std::vector<std::string> available = common_isas(job.world);
  const int copy_ranks = ranks_in_a_copy(job, options.each);
  std::vector<Backend*> chosen;
  std::vector<std::string> isas;
  job.world.agree([&] {
    chosen = named_backends(backends, options.backends);
    isas = named_isas(available, options.isas);
    require_possible(options, options.backends.empty() ? std::vector<Backend*>() : chosen,
                     copy_ranks);
  });
  const DefaultThreads threads = default_threads(job, options.each);
  // Copies and studies are there to try every core.
  const bool fits_threads = options.threads.empty() && !threads.is_asked &&
                            options.each == Each::none && options.scalings.empty();

  CaseGroup cases = runnable(job, chosen, options, copy_ranks);
  if (options.only_saves && options.backends.empty())
    std::erase_if(
        cases, [last = cases.back().backend](const Case& shape) { return shape.backend != last; });
  multiply(cases, or_default(options.kernels, {std::nullopt}), [](Case& shape, auto kernel) {
    const bool on_gpu = shape.backend->kind().on_gpu;
    shape.kernel = kernel.value_or(on_gpu ? ForceKernel::direct : ForceKernel::symmetric);
    shape.kernel_is_open = on_gpu && !kernel;
  });
  multiply(cases, or_default(options.exchanges, {std::nullopt}), set_exchange);
  const auto thread_counts = [&](const Case& shape) {
    const BackendKind& kind = shape.backend->kind();
    if (kind.on_gpu) return std::vector{1};
    return kind.distributed ? or_default(options.threads, {threads.per_rank})
                            : worker_counts(options, options.threads, threads.alone);
  };
  multiply_each(cases, thread_counts, [](Case& shape, int count) { shape.threads = count; });
  multiply(cases, isas, [](Case& shape, const std::string& isa) {
    shape.isa = shape.backend->kind().on_gpu ? "" : isa;
  });

  std::vector<std::size_t> sizes{256, 512, 1024, 2048, 4096, 8192};
  if (options.only_saves || !options.scalings.empty()) sizes = {sizes.back()};
  std::vector<CaseGroup> groups;
  for (const std::size_t bodies :
       file_bodies ? std::vector{*file_bodies} : or_default(options.sizes, sizes)) {
    for (const ScalingKind scaling : or_default(options.scalings, {ScalingKind::strong})) {
      for (const Precision precision : or_default(options.precisions, {Precision::fp64})) {
        for (Case shape : cases) {
          shape.bodies = scaled_size(shape, scaling, bodies);
          shape.precision = precision;
          if (fits_threads) shape.threads = useful_threads(shape);
          add_to_its_group(groups, shape);
        }
      }
    }
  }
  if (options.variant) job.world.agree([&] { pin_variant(groups, *options.variant); });
  return groups;
}

}  // namespace nbodymark
