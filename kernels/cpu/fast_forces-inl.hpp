// The symmetric and direct kernels. A few rows are broadcast and the tile's columns stream past
// them in vectors. The rows' sums stay in registers; the columns' are updated in cache.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

/// Adds strength × offset to a row's sum, and takes it from the column's.
template <std::size_t kAxis, class V>
HWY_INLINE void add_force(V strength, V offset, V& row, V& column) {
  if constexpr (kAxis < kAddedAxes) {
    const V force = hn::Mul(strength, offset);
    row = hn::Add(row, force);
    column = hn::Sub(column, force);
  } else {
    row = hn::MulAdd(strength, offset, row);
    column = hn::NegMulAdd(strength, offset, column);
  }
}

/// One row against one vector of columns. An edge vector meets the diagonal or the tile's end.
/// In the force form, the weight includes both masses.
template <class T, Form kForm, bool kEdge>
HWY_INLINE void add_pulls(const Row<T>& row, const Arrays<T>& columns, std::size_t j,
                          T column_count, Vector<T> dx, Vector<T> dy, Vector<T> dz,
                          Vector<T> weight, Vector<T>& row_x, Vector<T>& row_y, Vector<T>& row_z,
                          Vector<T>& column_x, Vector<T>& column_y, Vector<T>& column_z) {
  const Tag<T> d;
  if constexpr (kEdge) {
    const auto column = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<T>(static_cast<int>(j))));
    const auto own = hn::Set(d, row.own_column);
    const auto wanted = kForm == Form::one_sided ? hn::Ne(column, own) : hn::Gt(column, own);
    weight = hn::IfThenElseZero(hn::And(wanted, hn::Lt(column, hn::Set(d, column_count))), weight);
  }
  if constexpr (kForm == Form::forces) {
    add_force<0>(weight, dx, row_x, column_x);
    add_force<1>(weight, dy, row_y, column_y);
    add_force<2>(weight, dz, row_z, column_z);
  } else {
    const auto pull = hn::Mul(weight, hn::Load(d, columns.mass + j));
    row_x = hn::MulAdd(pull, dx, row_x);
    row_y = hn::MulAdd(pull, dy, row_y);
    row_z = hn::MulAdd(pull, dz, row_z);
  }
  if constexpr (kForm == Form::accelerations) {
    const auto reaction = hn::Mul(weight, hn::Set(d, row.mass));
    column_x = hn::NegMulAdd(reaction, dx, column_x);
    column_y = hn::NegMulAdd(reaction, dy, column_y);
    column_z = hn::NegMulAdd(reaction, dz, column_z);
  }
}

/// Rows [first_row, first_row + kGroupRows) against the tile's columns.
template <class T, Form kForm>
HWY_INLINE void add_group_forces(const Pairs& tile, const Arrays<T>& targets,
                                 const Arrays<T>& columns, std::size_t first_row,
                                 Vector<T> softening_squared, RowSums<T>& row_sums,
                                 T* HWY_RESTRICT column_sums) {
  constexpr bool kSymmetric = kForm != Form::one_sided;
  constexpr std::size_t kAxis = ColumnSums<T, kTileColumns<T>>::kStride;
  const Tag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  const RowGroup<T> rows = load_rows(tile, targets, first_row);

  const std::size_t count = tile.columns.count;
  const std::size_t whole_end = count / lanes * lanes;
  const auto first_own =
      static_cast<std::size_t>(std::max<std::int64_t>(own_column(tile, first_row), 0));
  const auto past_own = static_cast<std::size_t>(own_column(tile, first_row + kGroupRows - 1) + 1);
  const std::size_t diagonal_begin = first_own / lanes * lanes;
  const std::size_t diagonal_end = round_up(std::min(past_own, count), lanes);

  const std::size_t first = kSymmetric ? diagonal_begin : 0;
  const std::size_t last = round_up(count, lanes) - lanes;

  WeightBuffer<T> weights;
  if constexpr (kWeightsFirst) weights.fill(rows, columns, first, count, softening_squared);
  Vector<T> dx, dy, dz, next_dx, next_dy, next_dz;
  auto weight = inverse_cube<T>(separate(rows[0], columns, first, softening_squared, dx, dy, dz));
  auto next_square =
      separate(rows[1], columns, first, softening_squared, next_dx, next_dy, next_dz);

  auto x0 = hn::Zero(d), y0 = x0, z0 = x0, x1 = x0, y1 = x0, z1 = x0;
  auto x2 = x0, y2 = x0, z2 = x0, x3 = x0, y3 = x0, z3 = x0;
  const auto sweep = [&](auto edge, std::size_t begin,
                         std::size_t end) HWY_ATTR __attribute__((always_inline)) {
    for (std::size_t j = begin; j < end; j += lanes) {
      const RowGroup<T>& group = reloaded(rows);
      auto ax = kSymmetric ? hn::Load(d, column_sums + j) : hn::Zero(d);
      auto ay = kSymmetric ? hn::Load(d, column_sums + kAxis + j) : hn::Zero(d);
      auto az = kSymmetric ? hn::Load(d, column_sums + 2 * kAxis + j) : hn::Zero(d);
      const auto add_row = [&](std::size_t r, auto& x, auto& y,
                               auto& z) HWY_ATTR __attribute__((always_inline)) {
        const auto pull = [&]() HWY_ATTR __attribute__((always_inline)) {
          if constexpr (kForm == Form::forces) {
            const auto mass = hn::Load(d, columns.mass + j);
            weight = kWeightsFirst ? weights.strength(j, r, mass, group[r].mass)
                                   : hn::Mul(weight, hn::Mul(mass, hn::Set(d, group[r].mass)));
          }
          add_pulls<T, kForm, decltype(edge)::value>(group[r], columns, j, static_cast<T>(count),
                                                     dx, dy, dz, weight, x, y, z, ax, ay, az);
        };
        if constexpr (kWeightsFirst) {
          separate(group[r], columns, j, softening_squared, dx, dy, dz);
          weights.recall_offsets(j, r, dx, dy);
          if constexpr (kForm != Form::forces) weight = weights.weight(j, r);
          pull();
        } else if constexpr (kTuning.schedule == Schedule::in_turn) {
          weight = inverse_cube<T>(separate(group[r], columns, j, softening_squared, dx, dy, dz));
          pull();
        } else {
          Vector<T> later_dx, later_dy, later_dz;
          const auto later_square = separate(group[(r + 2) % kGroupRows], columns,
                                             r + 2 < kGroupRows ? j : std::min(j + lanes, last),
                                             softening_squared, later_dx, later_dy, later_dz);
          const auto next_weight = inverse_cube<T>(next_square);
          pull();
          dx = next_dx, dy = next_dy, dz = next_dz, weight = next_weight;
          next_dx = later_dx, next_dy = later_dy, next_dz = later_dz, next_square = later_square;
        }
      };
      add_row(0, x0, y0, z0);
      add_row(1, x1, y1, z1);
      if constexpr (kGroupRows == 4) {
        add_row(2, x2, y2, z2);
        add_row(3, x3, y3, z3);
      }
      if constexpr (kSymmetric) {
        hn::Store(ax, d, column_sums + j);
        hn::Store(ay, d, column_sums + kAxis + j);
        hn::Store(az, d, column_sums + 2 * kAxis + j);
      }
    }
  };
  if constexpr (!kSymmetric) sweep(std::false_type(), 0, diagonal_begin);
  sweep(std::true_type(), diagonal_begin, diagonal_end);
  sweep(std::false_type(), diagonal_end, whole_end);
  sweep(std::true_type(), std::max(diagonal_end, whole_end), count);

  row_sums.set(first_row, x0, y0, z0);
  row_sums.set(first_row + 1, x1, y1, z1);
  if constexpr (kGroupRows == 4) {
    row_sums.set(first_row + 2, x2, y2, z2);
    row_sums.set(first_row + 3, x3, y3, z3);
  }
}

template <class T, Form kForm>
void add_fast_forces(const Pairs& tile, double softening_squared) {
  constexpr bool kSymmetric = kForm != Form::one_sided;
  // Under the third law, rows from the last column's on have no pairs left.
  const auto rows_with_pairs = static_cast<std::int64_t>(tile.columns.count) - 1 - tile.diagonal;
  if (kSymmetric && rows_with_pairs <= 0) return;
  const std::size_t rows =
      kSymmetric ? std::min<std::size_t>(tile.rows.count, rows_with_pairs) : tile.rows.count;
  const std::size_t reacting_columns = kSymmetric ? tile.columns.count : 0;

  const Arrays<T> targets(tile.rows);
  const Arrays<T> columns(tile.columns);
  const auto softening = hn::Set(Tag<T>(), static_cast<T>(softening_squared));
  RowSums<T> row_sums;
  ColumnSums<T, kTileColumns<T>> column_sums(reacting_columns);
  for (std::size_t top = 0; top < rows; top += kBodyQuantum) {
    const std::size_t bottom = std::min(top + kBodyQuantum, rows);
    for (std::size_t i = top; i < bottom; i += kGroupRows)
      add_group_forces<T, kForm>(tile, targets, columns, i, softening, row_sums, column_sums.x());
    row_sums.template add_to<kForm>(targets, top, bottom - top);
  }
  column_sums.template add_to<kForm>(columns, reacting_columns);
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
