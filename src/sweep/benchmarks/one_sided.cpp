// Puts and gets, which the first of two ranks begins.

#include <array>

#include "src/sweep/benchmarks/origins.hpp"
#include "src/sweep/benchmarks/window.hpp"

namespace nbodymark {
namespace {

using namespace origins;

enum class Way { put, get };
enum class Turns { first_only, back_if_active, both_at_once };

template <Way kWay, Turns kTurns>
void transfer(MpiRank& mpi, const Call& call) {
  Window& window = *mpi.window;
  const auto transfers = [&] {
    for (int message = 0; message < mpi.messaging.window; ++message) {
      const std::size_t offset_bytes = mpi.offset_bytes(message);
      if (kWay == Way::put) window.put(call.send + offset_bytes, call.receive + offset_bytes);
      if (kWay == Way::get) window.get(call.receive + offset_bytes, call.send + offset_bytes);
    }
  };
  const bool is_first = mpi.rank < mpi.partner;
  window.begin_iteration();
  if (kTurns == Turns::both_at_once) return window.epoch(true, true, transfers);
  window.epoch(is_first, !is_first, transfers);
  if (kTurns == Turns::back_if_active && is_active(mpi.messaging.sync))
    window.epoch(!is_first, is_first, transfers);
}

constexpr From to_first(To to) { return to.rank == 0 ? from_partner(to) : std::nullopt; }
constexpr int turns(const Messaging& messaging, int /*ranks*/) {
  return is_active(messaging.sync) ? 2 : 1;
}
constexpr int one_window(const Messaging& messaging, int /*ranks*/) { return messaging.window; }

// clang-format off
constexpr auto kOneSidedBenchmarks = std::to_array<Benchmark>({
    {.name = "put", .mpi_calls = transfer<Way::put, Turns::back_if_active>,
     .origin = [](To to) { return is_active(to.sync) ? from_partner(to) : from_first_half(to); },
     .ranks = RankRule::two, .legs = turns, .has_in_place = false, .exposed = Exposed::receive},
    {.name = "get", .mpi_calls = transfer<Way::get, Turns::back_if_active>,
     .origin = [](To to) { return is_active(to.sync) ? from_partner(to) : to_first(to); },
     .ranks = RankRule::two, .legs = turns, .has_in_place = false, .exposed = Exposed::send},
    {.name = "put_bw", .mpi_calls = transfer<Way::put, Turns::first_only>, .origin = from_first_half,
     .ranks = RankRule::two, .legs = one_window, .has_in_place = false, .exposed = Exposed::receive},
    {.name = "get_bw", .mpi_calls = transfer<Way::get, Turns::first_only>, .origin = to_first,
     .ranks = RankRule::two, .legs = one_window, .has_in_place = false, .exposed = Exposed::send},
    {.name = "put_bibw", .mpi_calls = transfer<Way::put, Turns::both_at_once>, .origin = from_partner,
     .ranks = RankRule::two, .legs = [](const Messaging& chosen, int) { return 2 * chosen.window; },
     .has_in_place = false, .exposed = Exposed::receive},
});
// clang-format on

}  // namespace

std::span<const Benchmark> one_sided_benchmarks() { return kOneSidedBenchmarks; }

}  // namespace nbodymark
