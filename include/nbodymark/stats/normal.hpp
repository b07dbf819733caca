#pragma once

// Constants of the normal distribution.
namespace nbodymark {

/// A standard deviation is this many median gaps to the median.
inline constexpr double kSigmasPerMad = 1.4826;

/// Nine values in ten lie within this many standard deviations of the mean.
inline constexpr double kNinetyPercent = 1.645;

}  // namespace nbodymark
