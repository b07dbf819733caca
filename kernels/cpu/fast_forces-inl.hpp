// The symmetric and direct kernels. A few rows are broadcast and the tile's columns stream past
// them in vectors. The rows' sums stay in registers; the columns' are updated in L1.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

// Before AVX-512, x86 has 16 vector registers: enough for two rows.
inline constexpr bool kFewRegisters = kEstimateBits == 11;
inline constexpr std::size_t kGroupRows = kFewRegisters ? 2 : 4;

// There an fp64 weight takes some 60 cycles, and too few fit in flight to hide that. So the
// weights are made first, in a short loop of their own.
template <class T>
inline constexpr bool kWeightsFirst = kFewRegisters && std::is_same_v<T, double>;

template <class T>
inline constexpr double kWeightFlops =
    kWeightsFirst<T> ? (kDividedWeightFlops + kRefinedWeightFlops<T>) / 2
                     : (kEstimateBits > 0 ? kRefinedWeightFlops<T> : kDividedWeightFlops);

template <class T>
struct Row {
  T x, y, z;
  T scaled_mass;
  T own_column;
};

template <class T>
using RowGroup = std::array<Row<T>, kGroupRows>;

/// A value for each row and column of a group, interleaved vector by vector.
template <class T>
struct alignas(kBodyQuantum * sizeof(T)) WeightBuffer {
  std::array<T, kWeightsFirst<T> ? kGroupRows * tile_columns(Precision::fp64) : 1> values;

  T* at(std::size_t column, std::size_t row) {
    return values.data() + kGroupRows * column + row * hn::Lanes(Tag<T>());
  }
  /// What make_weights began. Dividing here keeps the divider busy in both loops.
  HWY_INLINE Vector<T> weight(std::size_t column, std::size_t row) {
    const auto value = hn::Load(Tag<T>(), at(column, row));
    return row == 0 ? invert_cube<T>(value) : value;
  }
};

template <class T>
HWY_INLINE Vector<T> square_to(const Row<T>& row, const Arrays<T>& columns, std::size_t j,
                               Vector<T> softening_squared) {
  const Tag<T> d;
  return softened_square(hn::Sub(hn::Load(d, columns.x + j), hn::Set(d, row.x)),
                         hn::Sub(hn::Load(d, columns.y + j), hn::Set(d, row.y)),
                         hn::Sub(hn::Load(d, columns.z + j), hn::Set(d, row.z)), softening_squared);
}

/// Leaves r³ for row 0 and the weight for row 1. The divider would otherwise stand idle.
template <class T>
HWY_INLINE void make_weights(const RowGroup<T>& rows, const Arrays<T>& columns, std::size_t begin,
                             std::size_t end, Vector<T> softening_squared,
                             WeightBuffer<T>& weights) {
  const Tag<T> d;
  for (std::size_t j = begin; j < end; j += hn::Lanes(d)) {
    const auto first = square_to(rows[0], columns, j, softening_squared);
    const auto second = square_to(rows[1], columns, j, softening_squared);
    hn::Store(hn::Mul(first, hn::Sqrt(first)), d, weights.at(j, 0));
    hn::Store(inverse_cube<T>(second), d, weights.at(j, 1));
  }
}

/// One row against one vector of columns. An edge vector meets the diagonal or the tile's end.
template <class T, bool kSymmetric, bool kEdge>
HWY_INLINE void interact(const Row<T>& row, const Arrays<T>& columns, std::size_t j, T column_count,
                         Vector<T> softening_squared, Vector<T> ready_weight, Vector<T>& row_x,
                         Vector<T>& row_y, Vector<T>& row_z, Vector<T>& column_x,
                         Vector<T>& column_y, Vector<T>& column_z) {
  const Tag<T> d;
  const auto dx = hn::Sub(hn::Load(d, columns.x + j), hn::Set(d, row.x));
  const auto dy = hn::Sub(hn::Load(d, columns.y + j), hn::Set(d, row.y));
  const auto dz = hn::Sub(hn::Load(d, columns.z + j), hn::Set(d, row.z));
  auto weight = kWeightsFirst<T> ? ready_weight
                                 : inverse_cube<T>(softened_square(dx, dy, dz, softening_squared));
  if constexpr (kEdge) {
    const auto column = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<T>(static_cast<int>(j))));
    const auto own = hn::Set(d, row.own_column);
    const auto wanted = kSymmetric ? hn::Gt(column, own) : hn::Ne(column, own);
    weight = hn::IfThenElseZero(hn::And(wanted, hn::Lt(column, hn::Set(d, column_count))), weight);
  }
  const auto pull = hn::Mul(weight, hn::Load(d, columns.mass + j));
  row_x = hn::MulAdd(pull, dx, row_x);
  row_y = hn::MulAdd(pull, dy, row_y);
  row_z = hn::MulAdd(pull, dz, row_z);
  if constexpr (kSymmetric) {
    const auto reaction = hn::Mul(weight, hn::Set(d, row.scaled_mass));
    column_x = hn::NegMulAdd(reaction, dx, column_x);
    column_y = hn::NegMulAdd(reaction, dy, column_y);
    column_z = hn::NegMulAdd(reaction, dz, column_z);
  }
}

/// Rows [first_row, first_row + kGroupRows) against the tile's columns.
template <class T, bool kSymmetric>
HWY_INLINE void add_group_forces(const Pairs& tile, const Arrays<T>& targets,
                                 const Arrays<T>& columns, std::size_t first_row,
                                 Vector<T> softening_squared) {
  const Tag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t real_rows = std::min(kGroupRows, tile.rows.count - first_row);
  RowGroup<T> rows;
  for (std::size_t r = 0; r < kGroupRows; ++r) {
    // A short group repeats its last row without mass, which keeps every weight finite.
    const std::size_t i = first_row + std::min(r, real_rows - 1);
    rows[r] = {targets.x[i], targets.y[i], targets.z[i],
               r < real_rows ? kWeightScale<T> * targets.mass[i] : 0,
               static_cast<T>(own_column(tile, i))};
  }

  const std::size_t count = tile.columns.count;
  const std::size_t whole_end = count / lanes * lanes;
  const auto first_own = static_cast<std::size_t>(std::max<T>(rows.front().own_column, 0));
  const std::size_t diagonal_begin = first_own / lanes * lanes;
  const std::size_t diagonal_end =
      std::min(round_up(static_cast<std::size_t>(rows.back().own_column + 1), lanes),
               round_up(count, lanes));

  WeightBuffer<T> weights;
  if constexpr (kWeightsFirst<T>) {
    make_weights(rows, columns, kSymmetric ? diagonal_begin : 0, count, softening_squared, weights);
  }

  auto x0 = hn::Zero(d), y0 = x0, z0 = x0, x1 = x0, y1 = x0, z1 = x0;
  auto x2 = x0, y2 = x0, z2 = x0, x3 = x0, y3 = x0, z3 = x0;
  const auto sweep = [&](auto edge, std::size_t begin, std::size_t end) HWY_ATTR
      __attribute__((always_inline)) {
        for (std::size_t j = begin; j < end; j += lanes) {
          auto ax = kSymmetric ? hn::Load(d, columns.ax + j) : hn::Zero(d);
          auto ay = kSymmetric ? hn::Load(d, columns.ay + j) : hn::Zero(d);
          auto az = kSymmetric ? hn::Load(d, columns.az + j) : hn::Zero(d);
          const auto add_row = [&](std::size_t r, auto& x, auto& y, auto& z) HWY_ATTR
              __attribute__((always_inline)) {
                interact<T, kSymmetric, decltype(edge)::value>(
                    rows[r], columns, j, static_cast<T>(count), softening_squared,
                    kWeightsFirst<T> ? weights.weight(j, r) : hn::Zero(d), x, y, z, ax, ay, az);
              };
          add_row(0, x0, y0, z0);
          add_row(1, x1, y1, z1);
          if constexpr (kGroupRows == 4) {
            add_row(2, x2, y2, z2);
            add_row(3, x3, y3, z3);
          }
          if constexpr (kSymmetric) {
            hn::Store(ax, d, columns.ax + j);
            hn::Store(ay, d, columns.ay + j);
            hn::Store(az, d, columns.az + j);
          }
        }
      };
  if constexpr (!kSymmetric) sweep(std::false_type(), 0, diagonal_begin);
  sweep(std::true_type(), diagonal_begin, diagonal_end);
  sweep(std::false_type(), diagonal_end, whole_end);
  sweep(std::true_type(), std::max(diagonal_end, whole_end), count);

  const auto store_row = [&](std::size_t r, auto x, auto y, auto z) HWY_ATTR {
    if (r >= real_rows) return;
    targets.ax[first_row + r] += kWeightScale<T> * sum_of_lanes<T>(x);
    targets.ay[first_row + r] += kWeightScale<T> * sum_of_lanes<T>(y);
    targets.az[first_row + r] += kWeightScale<T> * sum_of_lanes<T>(z);
  };
  store_row(0, x0, y0, z0);
  store_row(1, x1, y1, z1);
  store_row(2, x2, y2, z2);
  store_row(3, x3, y3, z3);
}

template <class T, bool kSymmetric>
void add_fast_forces(const Pairs& tile, double softening_squared) {
  const Arrays<T> targets(tile.rows);
  const Arrays<T> columns(tile.columns);
  const auto softening = hn::Set(Tag<T>(), static_cast<T>(softening_squared));
  const auto last_column = static_cast<std::int64_t>(tile.columns.count) - 1;
  for (std::size_t i = 0; i < tile.rows.count; i += kGroupRows) {
    if (kSymmetric && own_column(tile, i) >= last_column) break;
    add_group_forces<T, kSymmetric>(tile, targets, columns, i, softening);
  }
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
