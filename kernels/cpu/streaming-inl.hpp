// Loops with no pairs in them: the integrators' update, and the probe of the arithmetic peak.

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

/// Twelve chains cover two pipes of latency 4 with room to spare, and fit in 16 registers.
template <class T>
double issue_multiply_adds(std::size_t rounds) {
  const Tag<T> d;
  volatile T opaque = 0.5;
  const auto half = hn::Set(d, opaque);
  const auto run = [&](auto... chains) HWY_ATTR {
    for (std::size_t round = 0; round < rounds; ++round) {
      ((chains = hn::MulAdd(chains, half, half)), ...);
    }
    opaque = (sum_of_lanes<T>(chains) + ...);
    return static_cast<double>(rounds * sizeof...(chains));
  };
  const auto start = [&]() HWY_ATTR { return hn::Set(d, opaque); };
  return run(start(), start(), start(), start(), start(), start(), start(), start(), start(),
             start(), start(), start());
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
