// The exact kernel. Each lane is one row and adds its columns in ascending order with correctly
// rounded operations only, so the bits depend on neither the vector length nor the tiling.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

template <class T>
HWY_INLINE Vector<T> fused_multiply_add(Vector<T> a, Vector<T> b, Vector<T> c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  const Tag<T> d;
  std::array<T, kBodyQuantum> as, bs, cs;
  hn::StoreU(a, d, as.data());
  hn::StoreU(b, d, bs.data());
  hn::StoreU(c, d, cs.data());
  for (std::size_t lane = 0; lane < hn::Lanes(d); ++lane) {
    cs[lane] = std::fma(as[lane], bs[lane], cs[lane]);
  }
  return hn::LoadU(d, cs.data());
#endif
}

template <class T>
void add_exact_forces(const Pairs& tile, double softening_squared) {
  const Tag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  const Arrays<T> rows(tile.rows);
  const Arrays<T> columns(tile.columns);
  const auto softening = hn::Set(d, static_cast<T>(softening_squared));
  for (std::size_t i = 0; i < tile.rows.count; i += lanes) {
    const auto x = hn::Load(d, rows.x + i);
    const auto y = hn::Load(d, rows.y + i);
    const auto z = hn::Load(d, rows.z + i);
    auto ax = hn::Load(d, rows.ax + i);
    auto ay = hn::Load(d, rows.ay + i);
    auto az = hn::Load(d, rows.az + i);
    const auto first_own = static_cast<std::size_t>(static_cast<std::int64_t>(i) + tile.diagonal);
    for (std::size_t j = 0; j < tile.columns.count; ++j) {
      const auto dx = hn::Sub(hn::Set(d, columns.x[j]), x);
      const auto dy = hn::Sub(hn::Set(d, columns.y[j]), y);
      const auto dz = hn::Sub(hn::Set(d, columns.z[j]), z);
      auto r2 = fused_multiply_add<T>(dx, dx, softening);
      r2 = fused_multiply_add<T>(dy, dy, r2);
      r2 = fused_multiply_add<T>(dz, dz, r2);
      auto pull = hn::Div(hn::Set(d, columns.mass[j]), hn::Mul(r2, hn::Sqrt(r2)));
      if (const std::size_t own_lane = j - first_own; HWY_UNLIKELY(own_lane < lanes)) {
        pull =
            hn::IfThenZeroElse(hn::Eq(hn::Iota(d, 0), hn::Set(d, static_cast<T>(own_lane))), pull);
      }
      ax = fused_multiply_add<T>(pull, dx, ax);
      ay = fused_multiply_add<T>(pull, dy, ay);
      az = fused_multiply_add<T>(pull, dz, az);
    }
    const auto real = hn::FirstN(d, std::min(lanes, tile.rows.count - i));  // padding stays zero
    hn::Store(hn::IfThenElseZero(real, ax), d, rows.ax + i);
    hn::Store(hn::IfThenElseZero(real, ay), d, rows.ay + i);
    hn::Store(hn::IfThenElseZero(real, az), d, rows.az + i);
  }
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
