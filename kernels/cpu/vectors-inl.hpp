// What the per-target kernels share. SVE's vectors have no size, so no kernel keeps one in an
// array or a struct.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, kBodyQuantum>;
template <class T>
using Vector = hn::Vec<Tag<T>>;

/// A BodyRange with its type restored.
template <class T>
struct Arrays {
  explicit Arrays(const BodyRange& range)
      : x(reinterpret_cast<const T*>(range.positions)),
        y(x + range.position_stride),
        z(y + range.position_stride),
        mass(z + range.position_stride),
        ax(reinterpret_cast<T*>(range.accelerations)),
        ay(ax == nullptr ? nullptr : ax + range.acceleration_stride),
        az(ax == nullptr ? nullptr : ay + range.acceleration_stride) {}

  const T *x, *y, *z, *mass;
  T *ax, *ay, *az;
};

/// The column that is the same body as `row`, held to [-1, columns].
inline std::int64_t own_column(const Pairs& tile, std::size_t row) {
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(row) + tile.diagonal, -1,
                                  static_cast<std::int64_t>(tile.columns.count));
}

template <class V>
HWY_INLINE V softened_square(V dx, V dy, V dz, V softening_squared) {
  return hn::MulAdd(dz, dz, hn::MulAdd(dy, dy, hn::MulAdd(dx, dx, softening_squared)));
}

template <class T>
HWY_INLINE T sum_of_lanes(Vector<T> vector) {
  return hn::GetLane(hn::SumOfLanes(Tag<T>(), vector));
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
