#include "src/nbody/backends/patch_plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/work.hpp"

namespace nbodymark {
namespace {

/// Each piece's fraction of the work.
std::vector<double> piece_fractions(double pairs, int threads) {
  // Below about 50 µs of work, a piece costs more in accumulators than it wins in balance.
  constexpr double kFewestPairs = 2e5;
  std::vector<double> fractions;
  double left = 1.0 / threads;
  for (int round = 0; round < 4 && left * pairs / 3 > kFewestPairs; ++round) {
    fractions.insert(fractions.end(), threads, left * 2 / 3);
    left /= 3;
  }
  fractions.insert(fractions.end(), threads, left);

  // The caller, whose piece is the first, has the positions in its cache, and
  // works while the others hear of the task and fetch them.
  constexpr double kHeadStartPairs = 2000;
  const double head_start = std::min(kHeadStartPairs / pairs, fractions[0] / 2);
  for (int piece = 0; piece < threads; ++piece) fractions[piece] -= head_start / threads;
  fractions[0] += head_start;
  return fractions;
}

/// Pairs between rows [top, bottom) and the columns before `column`, in the continuum.
double area_before(std::size_t top, std::size_t bottom, std::size_t column, bool triangular) {
  const auto height = static_cast<double>(bottom - top);
  if (!triangular) return height * static_cast<double>(column);
  const auto width = static_cast<double>(column - top);
  return width < height ? width * width / 2 : height * (width - height / 2);
}

/// One cut for both sides, because rows and columns may be the same bodies.
std::vector<std::vector<PatchPlan::Share>> deal_sums(const std::vector<std::vector<Patch>>& pieces,
                                                     std::size_t bodies, std::size_t threads) {
  std::vector<std::vector<PatchPlan::Share>> shares(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    const auto cut = even_share(bodies, thread, threads);
    const auto add = [&](const Patch::Side& side, bool of_rows) {
      const std::size_t begin = std::max(cut[0], side.begin);
      const std::size_t end = std::min(cut[1], side.end);
      if (begin >= end) return;
      shares[thread].push_back(
          {{begin, end, side.offset + begin - side.begin, side.stride}, of_rows});
    };
    for (const auto& piece : pieces) {
      for (const Patch& patch : piece) {
        if (patch.rows_have_own_sums()) add(patch.rows, true);
        add(patch.columns, false);
      }
    }
  }
  return shares;
}

}  // namespace

std::array<std::size_t, 2> even_share(std::size_t count, std::size_t part, std::size_t parts) {
  const std::size_t quanta = round_up(count, kBodyQuantum) / kBodyQuantum;
  const auto edge = [&](std::size_t at) {
    return std::min(count, quanta * at / parts * kBodyQuantum);
  };
  return {edge(part), edge(part + 1)};
}

PatchPlan::PatchPlan(std::size_t rows, std::size_t columns, bool triangular, int threads) {
  const double pairs = area_before(0, rows, columns, triangular);
  const std::vector<double> fractions = piece_fractions(pairs, threads);
  pieces.resize(fractions.size());
  const auto side = [&](std::size_t begin, std::size_t end) {
    const Patch::Side made{begin, end, scratch_reals, array_stride(end - begin)};
    scratch_reals += 3 * made.stride;
    return made;
  };

  const auto patch = [&](std::size_t top, std::size_t bottom, std::size_t begin, std::size_t end) {
    const Patch::Side across = side(begin, end);
    if (!triangular || begin != top)
      return Patch{side(top, triangular ? std::min(bottom, end) : bottom), across};
    return Patch{{top, std::min(bottom, end), across.offset, across.stride}, across};
  };

  // The tip has the fewest bodies for its pairs, so its thread fetches and returns the least.
  std::size_t strip_rows = rows;
  std::size_t strip_pieces = pieces.size();
  if (triangular && rows == columns && threads > 1) {
    const double tip_top = static_cast<double>(rows) * (1 - std::sqrt(fractions.back()));
    strip_rows = std::min<std::size_t>(rows, std::lround(tip_top / kBodyQuantum) * kBodyQuantum);
    if (strip_rows < rows) pieces[--strip_pieces] = {patch(strip_rows, rows, strip_rows, rows)};
  }
  const double strip_pairs =
      area_before(0, strip_rows, columns, triangular) /
      std::accumulate(fractions.begin(),
                      fractions.begin() + static_cast<std::ptrdiff_t>(strip_pieces), 0.0);

  // As tall as a square of one piece's area.
  const double height = std::sqrt(pairs / static_cast<double>(pieces.size()));
  const auto strips =
      static_cast<std::size_t>(std::max(1.0, static_cast<double>(strip_rows) / height));
  std::size_t piece = 0;
  double piece_end = fractions[0] * strip_pairs;
  double done = 0;
  for (std::size_t strip = 0; strip < strips; ++strip) {
    const auto [top, bottom] = even_share(strip_rows, strip, strips);
    if (top == bottom) continue;
    std::size_t begin = triangular ? top : 0;
    for (std::size_t end = begin; end < columns;) {
      end = std::min(end + kBodyQuantum, columns);
      const double reached = done + area_before(top, bottom, end, triangular);
      const double next = done + area_before(top, bottom, end + kBodyQuantum, triangular);
      const bool full = piece + 1 < strip_pieces && (reached + next) / 2 > piece_end;
      if (!full && end < columns) continue;
      pieces[piece].push_back(patch(top, bottom, begin, end));
      begin = end;
      if (full) piece_end += fractions[++piece] * strip_pairs;
    }
    done += area_before(top, bottom, columns, triangular);
  }
  const std::size_t bodies = std::max(rows, columns);
  shares = deal_sums(pieces, bodies, 3 * bodies < kFewestRealsForThreads ? 1 : threads);
}

}  // namespace nbodymark
