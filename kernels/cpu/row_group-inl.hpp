// The few rows that the fast kernels take at once.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

template <class T>
struct Row {
  T x, y, z;
  T mass;
  T own_column;
};

template <class T>
using RowGroup = std::array<Row<T>, kGroupRows>;

/// The same rows, at an address that the compiler cannot know ahead of a loop.
template <class T>
HWY_INLINE const RowGroup<T>& reloaded(const RowGroup<T>& rows) {
  const RowGroup<T>* address = &rows;
  if constexpr (kTuning.broadcasts_in_loop) asm volatile("" : "+r"(address));
  return *address;
}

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

template <class T>
HWY_INLINE Vector<T> times_masses(Vector<T> weight, Vector<T> column_masses, T row_mass) {
  return hn::Mul(weight, hn::Mul(column_masses, hn::Set(Tag<T>(), row_mass)));
}

/// A short group repeats its last row without mass, which keeps every weight finite.
template <class T>
HWY_INLINE RowGroup<T> load_rows(const Pairs& tile, const Arrays<T>& targets,
                                 std::size_t first_row) {
  const std::size_t real_rows = std::min(kGroupRows, tile.rows.count - first_row);
  RowGroup<T> rows;
  for (std::size_t r = 0; r < kGroupRows; ++r) {
    const std::size_t i = first_row + std::min(r, real_rows - 1);
    rows[r] = {targets.x[i], targets.y[i], targets.z[i], r < real_rows ? targets.mass[i] : 0,
               static_cast<T>(own_column(tile, i))};
  }
  return rows;
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
