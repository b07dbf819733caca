// What one row and one vector of columns add to each other's sums, in the symmetric and direct
// kernels.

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

/// In the force form, the weight includes both masses.
template <class T, Form kForm>
HWY_INLINE void add_pulls(T row_mass, const T* column_masses, Vector<T> dx, Vector<T> dy,
                          Vector<T> dz, Vector<T> weight, Vector<T>& row_x, Vector<T>& row_y,
                          Vector<T>& row_z, Vector<T>& column_x, Vector<T>& column_y,
                          Vector<T>& column_z) {
  const Tag<T> d;
  if constexpr (kForm == Form::forces) {
    add_force<0>(weight, dx, row_x, column_x);
    add_force<1>(weight, dy, row_y, column_y);
    add_force<2>(weight, dz, row_z, column_z);
  } else {
    const auto pull = hn::Mul(weight, hn::Load(d, column_masses));
    row_x = hn::MulAdd(pull, dx, row_x);
    row_y = hn::MulAdd(pull, dy, row_y);
    row_z = hn::MulAdd(pull, dz, row_z);
  }
  if constexpr (kForm == Form::accelerations) {
    const auto reaction = hn::Mul(weight, hn::Set(d, row_mass));
    column_x = hn::NegMulAdd(reaction, dx, column_x);
    column_y = hn::NegMulAdd(reaction, dy, column_y);
    column_z = hn::NegMulAdd(reaction, dz, column_z);
  }
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
