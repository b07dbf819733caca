// r⁻³ from r², for the symmetric and direct kernels.
//
// With y the hardware's estimate of 1/r and h = 1 − r²y²,
//   r⁻³ = y³ (1 − h)^(−3/2) = y³ (1 + 3h/2 + 15h²/8 + 35h³/16 + 315h⁴/128 + …).
// The series is divided by its last coefficient, which the kernels apply once a row. It is then
// written in u = c − r²y², with the c that cancels the next highest power. That leaves one
// multiply-add for each term after the first, h included.

HWY_BEFORE_NAMESPACE();
namespace nbodymark::cpu::HWY_NAMESPACE {

// Good bits in the estimate. Arm's has 8, which one Newton step doubles. Without one, we divide.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
inline constexpr int kEstimateBits = 14;
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
inline constexpr int kEstimateBits = 11;
#elif HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_EMU128
inline constexpr int kEstimateBits = 15;
#else
inline constexpr int kEstimateBits = 0;
#endif

/// The highest power of h that rounding does not hide. With 11 bits, fp32 drops a term of up to
/// 1e-6, which is below the rounding of a sum over bodies.
template <class T>
inline constexpr int kSeriesOrder =
    kEstimateBits == 0 ? 0 : (std::is_same_v<T, float> ? 1 : (kEstimateBits >= 14 ? 3 : 4));

inline constexpr float kFiveThirds = 5.0F / 3;
template <class T>
inline constexpr T kWeightScale =
    std::array<T, 5>{1, 1 / (kFiveThirds - 1), 0, 35.0 / 16, 315.0 / 128}[kSeriesOrder<T>];

/// The estimate and Arm's step, y², y³, the series and its product with y³.
template <class T>
inline constexpr double kRefinedWeightFlops =
    4 + (kEstimateBits == 15 ? 4 : 0) + 2 * kSeriesOrder<T>;

// Highway 1.0.3 has no estimate in fp64, and no Newton step.
template <class T>
HWY_INLINE Vector<T> estimate_inverse_root(Vector<T> r2) {
#if HWY_ARCH_ARM_A64 && HWY_TARGET <= HWY_SVE
  const auto y = svrsqrte(r2);
  return hn::Mul(y, svrsqrts(hn::Mul(y, y), r2));
#elif HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_EMU128
  if constexpr (std::is_same_v<T, float>) {
    const Vector<T> y{vrsqrteq_f32(r2.raw)};
    return hn::Mul(y, Vector<T>{vrsqrtsq_f32(hn::Mul(y, y).raw, r2.raw)});
  } else {
    const Vector<T> y{vrsqrteq_f64(r2.raw)};
    return hn::Mul(y, Vector<T>{vrsqrtsq_f64(hn::Mul(y, y).raw, r2.raw)});
  }
#else
  if constexpr (std::is_same_v<T, float>) {
    return hn::ApproximateReciprocalSqrt(r2);
  } else {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    // The masked form avoids a false warning in GCC 12's header.
    return Vector<T>{_mm512_maskz_rsqrt14_pd(0xff, r2.raw)};
#else
    // Through fp32, whose range suffices in the units that the driver chooses.
    const hn::Rebind<float, Tag<T> > narrow;
    return hn::PromoteTo(Tag<T>(), hn::ApproximateReciprocalSqrt(hn::DemoteTo(narrow, r2)));
#endif
  }
#endif
}

/// (1 − h)^(−3/2) / kWeightScale. Each constant is worked out from the rounded ones before it.
template <class T>
HWY_INLINE Vector<T> series(Vector<T> r2, Vector<T> y2) {
  const Tag<T> d;
  if constexpr (kSeriesOrder<T> == 1) {
    return hn::NegMulAdd(r2, y2, hn::Set(d, kFiveThirds));
  } else if constexpr (kSeriesOrder<T> == 3) {  // (u² + p) u + q
    constexpr double kC = 9.0 / 7;
    constexpr long double kU0 = kC - 1;
    constexpr auto kP = static_cast<double>(24.0L / 35 - 3 * kU0 * kU0);
    constexpr auto kQ = static_cast<double>(16.0L / 35 - (kU0 * kU0 + kP) * kU0);
    const auto u = hn::NegMulAdd(r2, y2, hn::Set(d, kC));
    return hn::MulAdd(hn::MulAdd(u, u, hn::Set(d, kP)), u, hn::Set(d, kQ));
  } else {  // (u² + p)² + q u + r
    constexpr double kC = 11.0 / 9;
    constexpr long double kU0 = kC - 1;
    constexpr auto kP = static_cast<double>(120.0L / 315 - 3 * kU0 * kU0);
    constexpr long double kSquare0 = kU0 * kU0 + kP;
    constexpr auto kQ = static_cast<double>(192.0L / 315 - 4 * kU0 * kSquare0);
    constexpr auto kR = static_cast<double>(128.0L / 315 - kSquare0 * kSquare0 - kQ * kU0);
    const auto u = hn::NegMulAdd(r2, y2, hn::Set(d, kC));
    const auto square = hn::MulAdd(u, u, hn::Set(d, kP));
    return hn::MulAdd(square, square, hn::MulAdd(u, hn::Set(d, kQ), hn::Set(d, kR)));
  }
}

/// r⁻³ / kWeightScale, from r² and the estimate y.
template <class T>
HWY_INLINE Vector<T> refine(Vector<T> r2, Vector<T> y) {
  const auto y2 = hn::Mul(y, y);
  return hn::Mul(hn::Mul(y2, y), series<T>(r2, y2));
}

/// r⁻³ / kWeightScale, from r³.
template <class T>
HWY_INLINE Vector<T> invert_cube(Vector<T> r3) {
  return hn::Div(hn::Set(Tag<T>(), 1 / kWeightScale<T>), r3);
}

/// r⁻³ / kWeightScale, from r².
template <class T>
HWY_INLINE Vector<T> inverse_cube(Vector<T> r2) {
  if constexpr (kEstimateBits > 0) {
    return refine<T>(r2, estimate_inverse_root<T>(r2));
  } else {
    return invert_cube<T>(hn::Mul(r2, hn::Sqrt(r2)));
  }
}

}  // namespace nbodymark::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
