// Potential and virial, in fp64 whatever the bodies' precision. They check the force kernels, so
// they share neither their estimate nor their handling of edges.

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
    auto row_potential = hn::Zero(d);
    auto row_virial = hn::Zero(d);
    for (std::size_t j = begin / lanes * lanes; j < count; j += lanes) {
      const auto dx = hn::Sub(load_as_double(columns.x + j), hn::Set(d, rows.x[i]));
      const auto dy = hn::Sub(load_as_double(columns.y + j), hn::Set(d, rows.y[i]));
      const auto dz = hn::Sub(load_as_double(columns.z + j), hn::Set(d, rows.z[i]));
      const auto r2 = softened_square(dx, dy, dz, hn::Zero(d));
      const auto s2 = hn::Add(r2, hn::Set(d, softening_squared));
      auto weight = hn::Div(load_as_double(columns.mass + j), hn::Mul(s2, hn::Sqrt(s2)));
      if (j < begin) weight = hn::IfThenZeroElse(hn::FirstN(d, begin - j), weight);
      if (j + lanes > count) weight = hn::IfThenElseZero(hn::FirstN(d, count - j), weight);
      row_potential = hn::MulAdd(weight, s2, row_potential);
      row_virial = hn::MulAdd(weight, r2, row_virial);
    }
    potential = hn::NegMulAdd(hn::Set(d, rows.mass[i]), row_potential, potential);
    virial = hn::NegMulAdd(hn::Set(d, rows.mass[i]), row_virial, virial);
  }
  return {sum_of_lanes<double>(potential), sum_of_lanes<double>(virial)};
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
