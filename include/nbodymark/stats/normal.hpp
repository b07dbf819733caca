#pragma once

// Constants of the normal distribution.
namespace nbodymark {

/// Sigma over the median absolute deviation (MAD).
inline constexpr double kSigmasPerMad = 1.4826;

/// 90% of the values lie within this many sigmas of the mean.
inline constexpr double kNinetyPercent = 1.645;

}  // namespace nbodymark
