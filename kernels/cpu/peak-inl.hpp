// The probe of the arithmetic peak.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

/// Each multiply-add adds 1 to its chain, so the arithmetic counts itself. Twelve chains cover two
/// pipes of latency 4 with room to spare, and fit in 16 registers.
template <class T>
double issue_multiply_adds(std::size_t rounds) {
  const Tag<T> d;
  const volatile T opaque = 1;
  const auto one = hn::Set(d, opaque);
  const auto start = [&]() HWY_ATTR { return hn::Sub(hn::Set(d, opaque), one); };
  const auto run = [&](auto... chains) HWY_ATTR {
    for (std::size_t link = 0; link < kProbeLinksPerRound; ++link) {
      ((chains = hn::MulAdd(chains, one, one)), ...);
    }
    return (static_cast<double>(sum_of_lanes<T>(chains)) + ...);
  };
  double count = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    count += run(start(), start(), start(), start(), start(), start(), start(), start(), start(),
                 start(), start(), start());
  }
  return 2 * count;
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
