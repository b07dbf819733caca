// The symmetric and direct kernels. A few rows are broadcast and the tile's columns stream past
// them in vectors. The rows' sums stay in registers; the columns' are updated in cache.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

// Before AVX-512, x86 has 16 vector registers: enough for two rows.
inline constexpr bool kFewRegisters = kEstimateBits == 11;
inline constexpr std::size_t kGroupRows = kFewRegisters ? 2 : 4;

// There an fp64 weight takes some 60 cycles, and too few fit in flight to hide that. So the
// weights are made first, in a short loop of their own.
template <class T>
inline constexpr bool kWeightsFirst = kFewRegisters && std::is_same_v<T, double>;

// With more registers, each row's turn also begins the next two rows'. What is in flight is then
// ready to run, where whole chains would fill the scheduler while they wait.
inline constexpr bool kStaggered = !kFewRegisters;

// Long sweeps pay for summing the rows' lanes, and L2 feeds them as well as L1: seven arrays take
// 112 KiB. Two loops read the columns twice, so there they stay in L1.
template <class T>
inline constexpr std::size_t kTileColumns = (kWeightsFirst<T> ? 4096 : 16384) / sizeof(T);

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
  std::array<T, kWeightsFirst<T> ? kGroupRows * kTileColumns<T> : 1> values;

  T* at(std::size_t column, std::size_t row) {
    return values.data() + kGroupRows * column + row * hn::Lanes(Tag<T>());
  }
  /// What make_weights began. Dividing here keeps the divider busy in both loops.
  HWY_INLINE Vector<T> weight(std::size_t column, std::size_t row) {
    const auto value = hn::Load(Tag<T>(), at(column, row));
    return row == 0 ? invert_cube<T>(value) : value;
  }
};

/// Sets the offsets from a row to a vector of columns, and returns their softened squares.
template <class T>
HWY_INLINE Vector<T> separate(const Row<T>& row, const Arrays<T>& columns, std::size_t j,
                              Vector<T> softening_squared, Vector<T>& dx, Vector<T>& dy,
                              Vector<T>& dz) {
  const Tag<T> d;
  dx = hn::Sub(hn::Load(d, columns.x + j), hn::Set(d, row.x));
  dy = hn::Sub(hn::Load(d, columns.y + j), hn::Set(d, row.y));
  dz = hn::Sub(hn::Load(d, columns.z + j), hn::Set(d, row.z));
  return softened_square(dx, dy, dz, softening_squared);
}

/// Leaves r³ for row 0 and the weight for row 1. The divider would otherwise stand idle.
template <class T>
HWY_INLINE void make_weights(const RowGroup<T>& rows, const Arrays<T>& columns, std::size_t begin,
                             std::size_t end, Vector<T> softening_squared,
                             WeightBuffer<T>& weights) {
  const Tag<T> d;
  for (std::size_t j = begin; j < end; j += hn::Lanes(d)) {
    Vector<T> dx, dy, dz;
    const auto first = separate(rows[0], columns, j, softening_squared, dx, dy, dz);
    const auto second = separate(rows[1], columns, j, softening_squared, dx, dy, dz);
    hn::Store(hn::Mul(first, hn::Sqrt(first)), d, weights.at(j, 0));
    hn::Store(inverse_cube<T>(second), d, weights.at(j, 1));
  }
}

/// One row against one vector of columns. An edge vector meets the diagonal or the tile's end.
template <class T, bool kSymmetric, bool kEdge>
HWY_INLINE void add_pulls(const Row<T>& row, const Arrays<T>& columns, std::size_t j,
                          T column_count, Vector<T> dx, Vector<T> dy, Vector<T> dz,
                          Vector<T> weight, Vector<T>& row_x, Vector<T>& row_y, Vector<T>& row_z,
                          Vector<T>& column_x, Vector<T>& column_y, Vector<T>& column_z) {
  const Tag<T> d;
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

/// A short group repeats its last row without mass, which keeps every weight finite.
template <class T>
HWY_INLINE RowGroup<T> load_rows(const Pairs& tile, const Arrays<T>& targets, std::size_t first_row,
                                 std::size_t real_rows) {
  RowGroup<T> rows;
  for (std::size_t r = 0; r < kGroupRows; ++r) {
    const std::size_t i = first_row + std::min(r, real_rows - 1);
    rows[r] = {targets.x[i], targets.y[i], targets.z[i],
               r < real_rows ? kWeightScale<T> * targets.mass[i] : 0,
               static_cast<T>(own_column(tile, i))};
  }
  return rows;
}

/// Rows [first_row, first_row + kGroupRows) against the tile's columns.
template <class T, bool kSymmetric>
HWY_INLINE void add_group_forces(const Pairs& tile, const Arrays<T>& targets,
                                 const Arrays<T>& columns, std::size_t first_row,
                                 Vector<T> softening_squared) {
  const Tag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t real_rows = std::min(kGroupRows, tile.rows.count - first_row);
  const RowGroup<T> rows = load_rows(tile, targets, first_row, real_rows);

  const std::size_t count = tile.columns.count;
  const std::size_t whole_end = count / lanes * lanes;
  const auto first_own = static_cast<std::size_t>(std::max<T>(rows.front().own_column, 0));
  const std::size_t diagonal_begin = first_own / lanes * lanes;
  const std::size_t diagonal_end =
      std::min(round_up(static_cast<std::size_t>(rows.back().own_column + 1), lanes),
               round_up(count, lanes));

  const std::size_t first = kSymmetric ? diagonal_begin : 0;
  const std::size_t last = round_up(count, lanes) - lanes;

  WeightBuffer<T> weights;
  if constexpr (kWeightsFirst<T>)
    make_weights(rows, columns, first, count, softening_squared, weights);
  Vector<T> dx, dy, dz, next_dx, next_dy, next_dz;
  auto weight = inverse_cube<T>(separate(rows[0], columns, first, softening_squared, dx, dy, dz));
  auto next_square =
      separate(rows[1], columns, first, softening_squared, next_dx, next_dy, next_dz);

  auto x0 = hn::Zero(d), y0 = x0, z0 = x0, x1 = x0, y1 = x0, z1 = x0;
  auto x2 = x0, y2 = x0, z2 = x0, x3 = x0, y3 = x0, z3 = x0;
  const auto sweep = [&](auto edge, std::size_t begin,
                         std::size_t end) HWY_ATTR __attribute__((always_inline)) {
    for (std::size_t j = begin; j < end; j += lanes) {
      auto ax = kSymmetric ? hn::Load(d, columns.ax + j) : hn::Zero(d);
      auto ay = kSymmetric ? hn::Load(d, columns.ay + j) : hn::Zero(d);
      auto az = kSymmetric ? hn::Load(d, columns.az + j) : hn::Zero(d);
      const auto add_row = [&](std::size_t r, auto& x, auto& y,
                               auto& z) HWY_ATTR __attribute__((always_inline)) {
        const auto pull = [&]() HWY_ATTR __attribute__((always_inline)) {
          add_pulls<T, kSymmetric, decltype(edge)::value>(
              rows[r], columns, j, static_cast<T>(count), dx, dy, dz, weight, x, y, z, ax, ay, az);
        };
        if constexpr (kStaggered) {
          Vector<T> later_dx, later_dy, later_dz;
          const auto later_square = separate(rows[(r + 2) % kGroupRows], columns,
                                             r + 2 < kGroupRows ? j : std::min(j + lanes, last),
                                             softening_squared, later_dx, later_dy, later_dz);
          const auto next_weight = inverse_cube<T>(next_square);
          pull();
          dx = next_dx, dy = next_dy, dz = next_dz, weight = next_weight;
          next_dx = later_dx, next_dy = later_dy, next_dz = later_dz, next_square = later_square;
        } else {
          const auto square = separate(rows[r], columns, j, softening_squared, dx, dy, dz);
          weight = kWeightsFirst<T> ? weights.weight(j, r) : inverse_cube<T>(square);
          pull();
        }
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
