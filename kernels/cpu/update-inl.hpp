// The integrators' update.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

template <class T>
void apply_update(const Update& update, std::size_t begin, std::size_t end) {
  const Tag<T> d;
  auto* out = reinterpret_cast<T*>(update.out);
  const auto* base = reinterpret_cast<const T*>(update.base);
  const auto* term = reinterpret_cast<const T*>(update.term);
  const auto factor = hn::Set(d, static_cast<T>(update.factor));
  for (std::size_t i = begin; i < end; i += hn::Lanes(d)) {
    auto value = base != nullptr ? hn::Load(d, base + i) : hn::Zero(d);
    if (term != nullptr) value = hn::Add(value, hn::Mul(factor, hn::Load(d, term + i)));
    hn::Store(value, d, out + i);
  }
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
