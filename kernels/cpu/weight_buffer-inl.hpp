// The first loop of Schedule::weights_first, and what it leaves for the second.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

/// Values for each row and column of a group, interleaved vector by vector.
template <class T>
class WeightBuffer {
 public:
  /// There is at least one column.
  HWY_INLINE void fill(const RowGroup<T>& rows, const Arrays<T>& columns, std::size_t begin,
                       std::size_t end, Vector<T> softening_squared) {
    if constexpr (kFewRegisters) {
      fill_staggered(rows, columns, begin, end, softening_squared);
    } else {
      Vector<T> dx, dy, dz;
      for (std::size_t j = begin; j < end; j += hn::Lanes(Tag<T>())) {
        HWY_UNROLL(2)
        for (std::size_t r = 0; r < kGroupRows; r += 2) {
          const auto first = separate(rows[r], columns, j, softening_squared, dx, dy, dz);
          const auto second = separate(rows[r + 1], columns, j, softening_squared, dx, dy, dz);
          hn::Store(inverse_cube<T>(first), Tag<T>(), at(j, r));
          hn::Store(inverse_cube<T>(second), Tag<T>(), at(j, r + 1));
        }
      }
    }
  }

  /// Replaces the offsets that were kept, whose subtraction the compiler then drops.
  HWY_INLINE void recall_offsets(std::size_t column, std::size_t row, Vector<T>& dx,
                                 Vector<T>& dy) {
    if constexpr (kFewRegisters) {
      dx = hn::Load(Tag<T>(), at(column, row, 1));
      dy = hn::Load(Tag<T>(), at(column, row, 2));
    }
  }

  /// Dividing here, and not in fill, keeps the divider busy in both loops.
  HWY_INLINE Vector<T> weight(std::size_t column, std::size_t row) {
    const auto value = hn::Load(Tag<T>(), at(column, row));
    return divides(row) ? invert_cube<T>(value) : value;
  }

  /// The weight times both masses. A division takes them at no cost.
  HWY_INLINE Vector<T> strength(std::size_t column, std::size_t row, Vector<T> column_mass,
                                T row_mass) {
    const Tag<T> d;
    const auto value = hn::Load(d, at(column, row));
    if (divides(row))
      return hn::Div(hn::Mul(column_mass, hn::Set(d, row_mass * (1 / kWeightScale<T>))), value);
    return times_masses<T>(value, column_mass, row_mass);
  }

 private:
  // On Zen 3, keeping the x and y offsets is faster than keeping all three, or none.
  static constexpr std::size_t kValues = kFewRegisters ? 3 : 1;

  static constexpr bool divides(std::size_t row) { return kFirstRowDivides<T> && row == 0; }

  /// Each turn makes the next vector's squares, and in fp64 its slow estimate too.
  HWY_INLINE void fill_staggered(const RowGroup<T>& rows, const Arrays<T>& columns, std::size_t j,
                                 std::size_t end, Vector<T> softening_squared) {
    const Tag<T> d;
    const auto square = [&](std::size_t column, std::size_t row) NBODYMARK_INLINE {
      Vector<T> dx, dy, dz;
      const auto r2 = separate(rows[row], columns, column, softening_squared, dx, dy, dz);
      hn::Store(dx, d, at(column, row, 1));
      hn::Store(dy, d, at(column, row, 2));
      return r2;
    };
    auto first = square(j, 0);
    auto second = square(j, 1);
    auto estimate = estimate_inverse_root<T>(second);
    const auto finish = [&]() NBODYMARK_INLINE {
      hn::Store(divides(0) ? hn::Mul(first, hn::Sqrt(first)) : inverse_cube<T>(first), d, at(j, 0));
      hn::Store(divides(0) ? refine<T>(second, estimate) : inverse_cube<T>(second), d, at(j, 1));
    };
    for (; j + hn::Lanes(d) < end; j += hn::Lanes(d)) {
      const auto next_second = square(j + hn::Lanes(d), 1);
      const auto next_first = square(j + hn::Lanes(d), 0);
      finish();
      first = next_first, second = next_second, estimate = estimate_inverse_root<T>(second);
    }
    finish();
  }

  T* at(std::size_t column, std::size_t row, std::size_t value = 0) {
    return values_.data() + kValues * kGroupRows * column +
           (kValues * row + value) * hn::Lanes(Tag<T>());
  }

  alignas(kBodyQuantum * sizeof(T))
      std::array<T, kWeightsFirst ? kValues * kGroupRows * kTileColumns<T> : 1> values_;
};

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
