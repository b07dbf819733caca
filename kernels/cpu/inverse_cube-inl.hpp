// r⁻³ from r², for the symmetric and direct kernels.
//
// With y the hardware's estimate of 1/r and h = 1 − r²y²,
//   r⁻³ = y³ (1 − h)^(−3/2) = y³ (1 + 3h/2 + 15h²/8 + 35h³/16 + 315h⁴/128 + …).

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

// Good bits in the estimate. Arm's has 8, too few for a short series, so it divides instead.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
inline constexpr int kEstimateBits = 14;
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
inline constexpr int kEstimateBits = 11;
#else
inline constexpr int kEstimateBits = 0;
#endif

// In fp32, 1 + 3h/2 is 3/2 × (5/3 − r²y²). The kernels apply the 3/2 once a row, not once a pair.
inline constexpr float kFiveThirds = 5.0F / 3;
template <class T>
inline constexpr T kWeightScale =
    kEstimateBits > 0 && std::is_same_v<T, float> ? 1 / (kFiveThirds - 1) : 1;

// The estimate, y² and y³, and then the series and its product with y³.
template <class T>
inline constexpr double kRefinedWeightFlops =
    3 + (std::is_same_v<T, float> ? 3 : (kEstimateBits < 14 ? 11 : 9));

template <class T>
HWY_INLINE Vector<T> estimate_inverse_root(Vector<T> r2) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::ApproximateReciprocalSqrt(r2);
  } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    // Highway has this from 1.0.5. The masked form avoids a false warning in GCC 12's header.
    return Vector<T>{_mm512_maskz_rsqrt14_pd(0xff, r2.raw)};
#else
    // Through fp32, whose range suffices in the units that the driver chooses.
    const hn::Rebind<float, Tag<T> > narrow;
    return hn::PromoteTo(Tag<T>(), hn::ApproximateReciprocalSqrt(hn::DemoteTo(narrow, r2)));
#endif
  }
}

/// r⁻³ / kWeightScale.
template <class T>
HWY_INLINE Vector<T> refine_inverse_cube(Vector<T> r2, Vector<T> y) {
  const Tag<T> d;
  const auto y2 = hn::Mul(y, y);
  const auto y3 = hn::Mul(y2, y);
  if constexpr (std::is_same_v<T, float>) {
    return hn::Mul(y3, hn::NegMulAdd(r2, y2, hn::Set(d, kFiveThirds)));
  } else {
    const auto h = hn::NegMulAdd(r2, y2, hn::Set(d, 1));
    auto series = hn::Set(d, 35.0 / 16);
    if constexpr (kEstimateBits < 14) series = hn::MulAdd(h, hn::Set(d, 315.0 / 128), series);
    series = hn::MulAdd(series, h, hn::Set(d, 15.0 / 8));
    series = hn::MulAdd(series, h, hn::Set(d, 1.5));
    return hn::Mul(y3, hn::MulAdd(series, h, hn::Set(d, 1)));
  }
}

/// r⁻³ / kWeightScale.
template <class T>
HWY_INLINE Vector<T> inverse_cube(Vector<T> r2) {
  if constexpr (kEstimateBits > 0) {
    return refine_inverse_cube<T>(r2, estimate_inverse_root<T>(r2));
  } else {
    return hn::Div(hn::Set(Tag<T>(), 1), hn::Mul(r2, hn::Sqrt(r2)));
  }
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
