#include "src/nbody/backends/patch_plan.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/work.hpp"

namespace nbodymark {
namespace {

/// Each piece's share of the work.
std::vector<double> piece_shares(double pairs, int threads) {
  // Below about 50 µs of work, a piece costs more in accumulators than it wins in balance.
  constexpr double kFewestPairs = 2e5;
  std::vector<double> shares;
  double left = 1.0 / threads;
  for (int round = 0; round < 4 && left * pairs / 3 > kFewestPairs; ++round) {
    shares.insert(shares.end(), threads, left * 2 / 3);
    left /= 3;
  }
  shares.insert(shares.end(), threads, left);
  return shares;
}

/// Pairs between rows [top, bottom) and the columns before `column`, in the continuum.
double area_before(std::size_t top, std::size_t bottom, std::size_t column, bool triangular) {
  const auto height = static_cast<double>(bottom - top);
  if (!triangular) return height * static_cast<double>(column);
  const auto width = static_cast<double>(column - top);
  return width < height ? width * width / 2 : height * (width - height / 2);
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
  const std::vector<double> shares = piece_shares(pairs, threads);
  pieces.resize(shares.size());
  const auto side = [&](std::size_t begin, std::size_t end) {
    const Patch::Side made{begin, end, scratch_reals, array_stride(end - begin)};
    scratch_reals += 3 * made.stride;
    return made;
  };

  // Fewer, taller strips where the matrix is wide, so that patches come out near square.
  const double aspect = static_cast<double>(rows) / static_cast<double>(std::max(columns, rows));
  const double per_square = static_cast<double>(pieces.size()) * (triangular ? 2 : 1);
  const auto strips = static_cast<std::size_t>(std::max(1.0, std::sqrt(per_square * aspect)));
  std::size_t piece = 0;
  double piece_end = shares[0] * pairs;
  double done = 0;
  for (std::size_t strip = 0; strip < strips; ++strip) {
    const auto [top, bottom] = even_share(rows, strip, strips);
    if (top == bottom) continue;
    std::size_t begin = triangular ? top : 0;
    for (std::size_t end = begin; end < columns;) {
      end = std::min(end + kBodyQuantum, columns);
      const double reached = done + area_before(top, bottom, end, triangular);
      const double next = done + area_before(top, bottom, end + kBodyQuantum, triangular);
      const bool full = piece + 1 < pieces.size() && (reached + next) / 2 > piece_end;
      if (!full && end < columns) continue;
      pieces[piece].push_back(
          {side(top, triangular ? std::min(bottom, end) : bottom), side(begin, end)});
      begin = end;
      if (full) piece_end += shares[++piece] * pairs;
    }
    done += area_before(top, bottom, columns, triangular);
  }
}

}  // namespace nbodymark
