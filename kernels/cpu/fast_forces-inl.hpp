// The symmetric and direct kernels. A few rows are broadcast and the tile's columns stream past
// them in vectors. The rows' sums stay in registers; the columns' are updated in cache.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

/// Zeroes the weights of the lanes that are past the tile's end, or that the diagonal excludes.
template <class T, Form kForm>
HWY_INLINE Vector<T> mask_edge(const Row<T>& row, std::size_t j, T column_count, Vector<T> weight) {
  const Tag<T> d;
  const auto column = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<T>(static_cast<int>(j))));
  const auto own = hn::Set(d, row.own_column);
  const auto wanted = kForm == Form::one_sided ? hn::Ne(column, own) : hn::Gt(column, own);
  return hn::IfThenElseZero(hn::And(wanted, hn::Lt(column, hn::Set(d, column_count))), weight);
}

/// Rows [first_row, first_row + kGroupRows) against the tile's columns.
template <class T, Form kForm>
HWY_INLINE void add_group_forces(const Pairs& tile, const Arrays<T>& targets,
                                 const Arrays<T>& columns, std::size_t first_row,
                                 Vector<T> softening_squared, RowSums<T>& row_sums,
                                 T* HWY_RESTRICT column_sums) {
  constexpr bool kSymmetric = kForm != Form::one_sided;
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
  const auto sweep = [&](auto edge, std::size_t begin, std::size_t end) NBODYMARK_INLINE {
    for (std::size_t j = begin; j < end; j += lanes) {
      const RowGroup<T>& group = reloaded(rows);
      Vector<T> ax, ay, az;
      load_column_sums<T, kForm>(column_sums, j, ax, ay, az);
      const auto add_row = [&](std::size_t r, auto& x, auto& y, auto& z) NBODYMARK_INLINE {
        const auto pull = [&]() NBODYMARK_INLINE {
          if constexpr (kForm == Form::forces) {
            const auto mass = hn::Load(d, columns.mass + j);
            weight = kWeightsFirst ? weights.strength(j, r, mass, group[r].mass)
                                   : times_masses<T>(weight, mass, group[r].mass);
          }
          if constexpr (decltype(edge)::value)
            weight = mask_edge<T, kForm>(group[r], j, static_cast<T>(count), weight);
          add_pulls<T, kForm>(group[r].mass, columns.mass + j, dx, dy, dz, weight, x, y, z, ax, ay,
                              az);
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
      store_column_sums<T, kForm>(column_sums, j, ax, ay, az);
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
  const std::size_t rows = rows_with_pairs<kForm>(tile);
  if (rows == 0) return;
  const Arrays<T> targets(tile.rows);
  const Arrays<T> columns(tile.columns);
  const auto softening = hn::Set(Tag<T>(), static_cast<T>(softening_squared));
  sum_groups<T, kForm>(
      tile, rows, [&](std::size_t row, RowSums<T>& row_sums, T* column_sums) NBODYMARK_INLINE {
        add_group_forces<T, kForm>(tile, targets, columns, row, softening, row_sums, column_sums);
      });
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
