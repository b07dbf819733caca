// What the symmetric and direct kernels sum within a tile, and how that becomes accelerations.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

/// Adds a vector of sums to the accelerations from body `first` on, of which `count` exist.
template <class T, Form kForm>
HWY_INLINE void add_sums(const Arrays<T>& bodies, std::size_t first, std::size_t count,
                         const T* sums, std::size_t sum_stride) {
  const Tag<T> d;
  auto scale = hn::Set(d, kWeightScale<T>);
  if constexpr (kForm == Form::forces) scale = hn::Div(scale, hn::Load(d, bodies.mass + first));
  const auto real = hn::FirstN(d, std::min(count, hn::Lanes(d)));
  for (T* axis : {bodies.ax, bodies.ay, bodies.az}) {
    const auto part = hn::IfThenElseZero(real, hn::Mul(scale, hn::Load(d, sums)));
    hn::Store(hn::Add(hn::Load(d, axis + first), part), d, axis + first);
    sums += sum_stride;
  }
}

/// The columns' sums stay on this thread's stack, so that no other core holds their cache lines.
template <class T>
class ColumnSums {
 public:
  static constexpr std::size_t kStride = kTileColumns<T> + 3 * kBodyQuantum;  // not 4 KiB apart

  explicit ColumnSums(std::size_t count) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      std::fill_n(x() + axis * kStride, round_up(count, kBodyQuantum), T{0});
  }
  T* x() { return sums_.data(); }

  template <Form kForm>
  HWY_INLINE void add_to(const Arrays<T>& columns, std::size_t count) {
    for (std::size_t j = 0; j < count; j += hn::Lanes(Tag<T>()))
      add_sums<T, kForm>(columns, j, count - j, x() + j, kStride);
  }

 private:
  alignas(kBodyQuantum * sizeof(T)) std::array<T, 3 * kStride> sums_;
};

/// The one-sided form has no sums for the columns.
template <class T, Form kForm>
HWY_INLINE void load_column_sums(const T* sums, std::size_t j, Vector<T>& x, Vector<T>& y,
                                 Vector<T>& z) {
  const Tag<T> d;
  x = y = z = hn::Zero(d);
  if constexpr (kForm == Form::one_sided) return;
  x = hn::Load(d, sums + j);
  y = hn::Load(d, sums + ColumnSums<T>::kStride + j);
  z = hn::Load(d, sums + 2 * ColumnSums<T>::kStride + j);
}

template <class T, Form kForm>
HWY_INLINE void store_column_sums(T* sums, std::size_t j, Vector<T> x, Vector<T> y, Vector<T> z) {
  const Tag<T> d;
  if constexpr (kForm == Form::one_sided) return;
  hn::Store(x, d, sums + j);
  hn::Store(y, d, sums + ColumnSums<T>::kStride + j);
  hn::Store(z, d, sums + 2 * ColumnSums<T>::kStride + j);
}

/// A vector for each axis of kBodyQuantum rows, whose lanes are still to be added. Adding those of
/// many rows at once takes a third of the instructions.
template <class T>
class RowSums {
 public:
  HWY_INLINE void set(std::size_t row, Vector<T> x, Vector<T> y, Vector<T> z) {
    const Tag<T> d;
    T* const at = sums_.data() + row % kBodyQuantum * hn::Lanes(d);
    hn::Store(x, d, at);
    hn::Store(y, d, at + kStride);
    hn::Store(z, d, at + 2 * kStride);
  }

  template <Form kForm>
  HWY_INLINE void add_to(const Arrays<T>& rows, std::size_t first, std::size_t count) {
    const Tag<T> d;
    const std::size_t lanes = hn::Lanes(d);
#if HWY_TARGET != HWY_SCALAR
    for (std::size_t reals = kBodyQuantum * lanes / 2; reals >= kBodyQuantum; reals /= 2) {
      for (T* axis = sums_.data(); axis < sums_.data() + 3 * kStride; axis += kStride) {
        for (std::size_t at = 0; at < reals; at += lanes) {
          const auto low = hn::Load(d, axis + 2 * at);
          const auto high = hn::Load(d, axis + 2 * at + lanes);
          hn::Store(hn::Add(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low)), d,
                    axis + at);
        }
      }
    }
#endif
    for (std::size_t at = 0; at < count; at += lanes)
      add_sums<T, kForm>(rows, first + at, count - at, sums_.data() + at, kStride);
  }

 private:
  static constexpr std::size_t kStride = kBodyQuantum * hn::MaxLanes(Tag<T>());
  alignas(kBodyQuantum * sizeof(T)) std::array<T, 3 * kStride> sums_{};
};

/// Under the third law, the rows from the last column's on have no pairs left.
template <Form kForm>
HWY_INLINE std::size_t rows_with_pairs(const Pairs& tile) {
  if (kForm == Form::one_sided) return tile.rows.count;
  return static_cast<std::size_t>(
      std::clamp<std::int64_t>(static_cast<std::int64_t>(tile.columns.count) - 1 - tile.diagonal, 0,
                               static_cast<std::int64_t>(tile.rows.count)));
}

/// Calls `add_group` with the first row of each group in turn, and adds its sums to the bodies.
template <class T, Form kForm, class AddGroup>
HWY_INLINE void sum_groups(const Pairs& tile, std::size_t rows, const AddGroup& add_group) {
  const std::size_t reacting_columns = kForm == Form::one_sided ? 0 : tile.columns.count;
  const Arrays<T> targets(tile.rows);
  RowSums<T> row_sums;
  ColumnSums<T> column_sums(reacting_columns);
  for (std::size_t top = 0; top < rows; top += kBodyQuantum) {
    const std::size_t bottom = std::min(top + kBodyQuantum, rows);
    for (std::size_t i = top; i < bottom; i += kGroupRows) add_group(i, row_sums, column_sums.x());
    row_sums.template add_to<kForm>(targets, top, bottom - top);
  }
  column_sums.template add_to<kForm>(Arrays<T>(tile.columns), reacting_columns);
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
