// Potential and virial, in fp64 whatever the bodies' precision. They check the force kernels, so
// they share neither their series nor their handling of edges.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

template <class T>
HWY_INLINE Vector<double> load_as_double(const T* from) {
  if constexpr (std::is_same_v<T, double>) {
    return hn::LoadU(Tag<double>(), from);
  } else {
    return hn::PromoteTo(Tag<double>(), hn::LoadU(hn::Rebind<float, Tag<double>>(), from));
  }
}

/// kRootScale / s. Where the estimate has fp64's range, two of Newton's steps make its 14 bits
/// whole, in half of the divider's time. They leave out their factors of 1/2.
inline constexpr double kRootScale = kEstimateBits == 14 ? 16 : 1;
HWY_INLINE Vector<double> scaled_inverse_root(Vector<double> s2) {
  const Tag<double> d;
  if constexpr (kEstimateBits != 14) return hn::Div(hn::Set(d, 1), hn::Sqrt(s2));
  auto y = estimate_inverse_root<double>(s2);
  y = hn::Mul(y, hn::NegMulAdd(hn::Mul(s2, y), y, hn::Set(d, 3)));
  return hn::Mul(y, hn::NegMulAdd(hn::Mul(s2, y), y, hn::Set(d, 12)));
}

template <class T>
PairSums sum_pairs(const Pairs& tile, double softening_squared) {
  const Tag<double> d;
  const std::size_t lanes = hn::Lanes(d);
  const Arrays<T> rows(tile.rows);
  const Arrays<T> columns(tile.columns);
  const std::size_t count = tile.columns.count;
  auto potential = hn::Zero(d);
  auto virial = hn::Zero(d);
  for (std::size_t i = 0; i < tile.rows.count; ++i) {
    const auto begin = static_cast<std::size_t>(own_column(tile, i) + 1);
    if (begin >= count) break;
    const auto square = [&](std::size_t j) NBODYMARK_INLINE {
      const auto dx = hn::Sub(load_as_double(columns.x + j), hn::Set(d, rows.x[i]));
      const auto dy = hn::Sub(load_as_double(columns.y + j), hn::Set(d, rows.y[i]));
      const auto dz = hn::Sub(load_as_double(columns.z + j), hn::Set(d, rows.z[i]));
      return softened_square(dx, dy, dz, hn::Zero(d));
    };
    const auto root = [&](Vector<double> r2) NBODYMARK_INLINE {
      return scaled_inverse_root(hn::Add(r2, hn::Set(d, softening_squared)));
    };
    auto row_potential = hn::Zero(d);
    auto row_virial = hn::Zero(d);
    const auto add = [&](std::size_t j, Vector<double> r2, Vector<double> y) NBODYMARK_INLINE {
      const auto share = hn::Mul(load_as_double(columns.mass + j), y);
      row_potential = hn::Add(row_potential, share);
      row_virial = hn::MulAdd(share, hn::Mul(hn::Mul(r2, y), y), row_virial);
    };
    const auto add_edge = [&](std::size_t j) NBODYMARK_INLINE {
      const auto wanted = hn::AndNot(hn::FirstN(d, begin - std::min(j, begin)),
                                     hn::FirstN(d, std::min(count - j, lanes)));
      const auto r2 = square(j);
      add(j, r2, hn::IfThenElseZero(wanted, root(r2)));
    };

    std::size_t j = begin / lanes * lanes;
    add_edge(j);
    for (j += lanes; j + 4 * lanes <= count;
         j += 4 * lanes) {  // four chains hide each other's latency
      const auto a = square(j), b = square(j + lanes), c = square(j + 2 * lanes),
                 e = square(j + 3 * lanes);
      const auto ya = root(a), yb = root(b), yc = root(c), ye = root(e);
      add(j, a, ya), add(j + lanes, b, yb), add(j + 2 * lanes, c, yc), add(j + 3 * lanes, e, ye);
    }
    for (; j < count; j += lanes) add_edge(j);
    potential = hn::NegMulAdd(hn::Set(d, rows.mass[i]), row_potential, potential);
    virial = hn::NegMulAdd(hn::Set(d, rows.mass[i]), row_virial, virial);
  }
  return {sum_of_lanes<double>(potential) / kRootScale,
          sum_of_lanes<double>(virial) / (kRootScale * kRootScale * kRootScale)};
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
