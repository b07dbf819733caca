// The symmetric and direct kernels as a software pipeline, for AMD's cores with AVX-512. While one
// vector of columns has its pulls added, the next gets its weights, and the last of the three its
// offsets and squares. So no instruction waits long for another, and the pipes that multiply stay
// busy. The arithmetic, and so the bits, are those of add_fast_forces.

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

/// It runs on from one group of rows into the next, and so fills only once for a tile.
template <class T, Form kForm>
class Pipeline {
  static constexpr std::size_t kLanes = hn::MaxLanes(Tag<T>());
  static constexpr std::size_t kVectorOffsets = kGroupRows * 3 * kLanes;

  /// A copy of a group's rows, which one pointer reaches.
  struct Rows {
    std::array<T, kGroupRows> x, y, z, mass;
  };

 public:
  /// What waits in the L1 cache. It stands apart, so that the compiler keeps the rest in registers.
  struct Memory {
    HWY_ALIGN std::array<T, 2 * kVectorOffsets> offsets;
    std::array<Rows, 4> groups;
  };

  /// The tile's first `row_count` rows have pairs.
  HWY_INLINE Pipeline(const Pairs& tile, std::size_t row_count, T softening_squared, Memory& memory)
      : targets_(tile.rows),
        columns_(tile.columns),
        row_count_(row_count),
        column_count_(tile.columns.count),
        diagonal_(tile.diagonal),
        softening_squared_(hn::Set(Tag<T>(), softening_squared)),
        memory_(memory),
        offsets_(memory.offsets.data()),
        next_offsets_(offsets_ + kVectorOffsets) {
    enter_group(0);
    for_each_row([&](std::size_t r) NBODYMARK_INLINE { square(r); });
    advance();
    for_each_row([&](std::size_t r) NBODYMARK_INLINE { weigh(r), square(r); });
    advance();
  }

  /// The groups must come in order.
  HWY_INLINE void add_group(std::size_t row, RowSums<T>& row_sums, T* HWY_RESTRICT column_sums) {
    for_each_row([&](std::size_t r)
                     NBODYMARK_INLINE { x_[r] = y_[r] = z_[r] = hn::Zero(Tag<T>()); });
    for (std::size_t j = first_column(row); j < column_count_;) {
      if (HWY_UNLIKELY(is_edge(row, j))) mask_weights(row, j);
      take_turn(row, j, column_sums);
      advance();
      j += kLanes;

      const std::size_t end = end_of_interior(row, j);
      if (j >= end) continue;
      const Rows* const rows = last_.rows;
      do {  // All three stages are in one group here, which saves a tenth of the time.
        next_ = {rows, j + kLanes}, last_ = {rows, j + 2 * kLanes};
        take_turn(row, j, column_sums);
        j += kLanes;
      } while (j < end);
      advance();
    }
    for_each_row([&](std::size_t r)
                     NBODYMARK_INLINE { row_sums.set(row + r, x_[r], y_[r], z_[r]); });
  }

 private:
  /// Where a stage is.
  struct Place {
    const Rows* rows;
    std::size_t column;
  };

  template <class Visit>
  static HWY_INLINE void for_each_row(const Visit& visit) {
    static_assert(kGroupRows == 4);
    visit(0), visit(1), visit(2), visit(3);
  }

  /// The column that is the same body as `row`. One before the tile wraps round to a huge number.
  [[nodiscard]] HWY_INLINE std::size_t own_column(std::size_t row) const { return row + diagonal_; }

  [[nodiscard]] HWY_INLINE std::size_t first_column(std::size_t row) const {
    const bool skips = kForm != Form::one_sided && own_column(row) < column_count_;
    return skips ? own_column(row) / kLanes * kLanes : 0;
  }

  [[nodiscard]] HWY_INLINE bool is_edge(std::size_t row, std::size_t j) const {
    return own_column(row) - j < kLanes || j + kLanes > column_count_ ||
           row + kGroupRows > row_count_;
  }

  /// From `j` up to this column no vector is an edge, and each has two more after it in its group.
  [[nodiscard]] HWY_INLINE std::size_t end_of_interior(std::size_t row, std::size_t j) const {
    if (row + kGroupRows > row_count_ || column_count_ < 2 * kLanes) return 0;
    const std::size_t own = own_column(row);
    return std::min(column_count_ - 2 * kLanes, own >= j ? own / kLanes * kLanes : column_count_);
  }

  /// Ranges begin at multiples of kBodyQuantum, so a group meets the diagonal in one vector only.
  HWY_INLINE void mask_weights(std::size_t row, std::size_t j) {
    const std::uint64_t real = (std::uint64_t{1} << std::min(column_count_ - j, kLanes)) - 1;
    const std::size_t own_lane = own_column(row) - j;
    for_each_row([&](std::size_t r) NBODYMARK_INLINE {
      std::uint64_t wanted = row + r < row_count_ ? real : 0;
      if (own_lane < kLanes) {
        const std::uint64_t own = std::uint64_t{1} << (own_lane + r);
        wanted &= kForm == Form::one_sided ? ~own : ~(2 * own - 1);
      }
      const auto mask = hn::LoadMaskBits(Tag<T>(), reinterpret_cast<const std::uint8_t*>(&wanted));
      weights_[r] = hn::IfThenElseZero(mask, weights_[r]);
    });
  }

  /// A short group takes the bodies or the padding that follow it, and mask_weights drops them.
  HWY_INLINE void enter_group(std::size_t row) {
    Rows& rows = memory_.groups[row / kGroupRows % memory_.groups.size()];
    std::copy_n(targets_.x + row, kGroupRows, rows.x.begin());
    std::copy_n(targets_.y + row, kGroupRows, rows.y.begin());
    std::copy_n(targets_.z + row, kGroupRows, rows.z.begin());
    std::copy_n(targets_.mass + row, kGroupRows, rows.mass.begin());
    last_ = {&rows, first_column(row)};
    last_row_ = row;
  }

  /// Past the tile's end the last stage stays where it is, and its results are not used.
  HWY_INLINE void advance() {
    next_ = last_;
    if (HWY_LIKELY(last_.column + kLanes < column_count_)) {
      last_.column += kLanes;
    } else if (last_row_ + kGroupRows < row_count_) {
      enter_group(last_row_ + kGroupRows);
    }
  }

  [[nodiscard]] HWY_INLINE T* offset(std::size_t r, std::size_t axis) const {
    return offsets_ + (3 * r + axis) * kLanes;
  }

  HWY_INLINE void square(std::size_t r) {
    const Row<T> row{last_.rows->x[r], last_.rows->y[r], last_.rows->z[r]};
    Vector<T> dx, dy, dz;
    squares_[r] = separate(row, columns_, last_.column, softening_squared_, dx, dy, dz);
    hn::Store(dx, Tag<T>(), offset(r, 0));
    hn::Store(dy, Tag<T>(), offset(r, 1));
    hn::Store(dz, Tag<T>(), offset(r, 2));
    if (r + 1 == kGroupRows) std::swap(offsets_, next_offsets_);
  }

  HWY_INLINE void weigh(std::size_t r) {
    weights_[r] = inverse_cube<T>(squares_[r]);
    if constexpr (kForm == Form::forces) {
      const auto masses = hn::Load(Tag<T>(), columns_.mass + next_.column);
      weights_[r] = times_masses<T>(weights_[r], masses, next_.rows->mass[r]);
    }
  }

  /// The compiler must have made `vector` by here. Left alone, it mixes the rows and spills sums.
  static HWY_INLINE void finish(Vector<T> vector) { asm volatile("" : : "v"(vector.raw)); }

  HWY_INLINE void take_turn(std::size_t row, std::size_t j, T* HWY_RESTRICT column_sums) {
    const Tag<T> d;
    Vector<T> ax, ay, az;
    load_column_sums<T, kForm>(column_sums, j, ax, ay, az);
    for_each_row([&](std::size_t r) NBODYMARK_INLINE {
      const auto weight = weights_[r];
      const auto dx = hn::Load(d, offset(r, 0));
      const auto dy = hn::Load(d, offset(r, 1));
      const auto dz = hn::Load(d, offset(r, 2));
      weigh(r);
      add_pulls<T, kForm>(targets_.mass[row + r], columns_.mass + j, dx, dy, dz, weight, x_[r],
                          y_[r], z_[r], ax, ay, az);
      square(r);
      finish(x_[r]), finish(y_[r]), finish(z_[r]);
      if constexpr (kForm != Form::one_sided) finish(ax), finish(ay), finish(az);
      finish(weights_[r]), finish(squares_[r]);
    });
    store_column_sums<T, kForm>(column_sums, j, ax, ay, az);
  }

  const Arrays<T> targets_;
  const Arrays<T> columns_;
  const std::size_t row_count_;
  const std::size_t column_count_;
  const std::size_t diagonal_;
  const Vector<T> softening_squared_;
  Memory& memory_;
  T* offsets_;  ///< The current vector's, which the last one's replace row by row.
  T* next_offsets_;
  Place next_{};
  Place last_{};
  std::size_t last_row_ = 0;
  std::array<Vector<T>, kGroupRows> x_, y_, z_;  ///< the rows' sums
  std::array<Vector<T>, kGroupRows> weights_;    ///< for the current vector
  std::array<Vector<T>, kGroupRows> squares_;    ///< for the next
};

template <class T, Form kForm>
void add_pipelined_forces(const Pairs& tile, double softening_squared) {
  const std::size_t rows = rows_with_pairs<kForm>(tile);
  if (rows == 0) return;
  typename Pipeline<T, kForm>::Memory memory;
  Pipeline<T, kForm> pipeline(tile, rows, static_cast<T>(softening_squared), memory);
  sum_groups<T, kForm>(tile, rows,
                       [&](std::size_t row, RowSums<T>& row_sums, T* column_sums)
                           NBODYMARK_INLINE { pipeline.add_group(row, row_sums, column_sums); });
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
