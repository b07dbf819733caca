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
template <class T, std::size_t kMostColumns>
class ColumnSums {
 public:
  static constexpr std::size_t kStride = kMostColumns + 3 * kBodyQuantum;  // not 4 KiB apart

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

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
