// The settings that make the grey engine one model or another.
#pragma once

#include "grey/forms.hpp"
#include "runtime/status.hpp"
#include "runtime/views.hpp"

namespace greyfast {

constexpr Index kMostDrivers = 64;

struct GreySpec {
  Form form;
  Index shortest;      // readings that the form needs
  Index coefficients;  // numbers that describe a fitted series; the last is the unit of the rest
  bool accumulated;    // whether the data are already the running sums
  double parameter;    // the form's one real setting; NaN asks for it to be searched
  Index drivers;       // numbers that come with each reading
  Status breakdown;    // what it means when the form's values are not finite
  Index epochs;        // the most passes of the neural form
  bool midpoint;       // whether the convolution takes the midpoint rule, and not the trapezoid
};

// The in-sample checks of a series.
namespace check {
enum Score {
  kMeanError,     // in percent, from the second reading on
  kMeanErrorAll,  // in percent, over all readings
  kLargestError,
  kZerosLeftOut,
  kPosteriorRatio,
  kSmallErrorShare,
  kDataArea,  // between a curve and its first value, for the absolute relational degree
  kFittedArea,
  kLevelRatiosPass,
  kSmooth,
  kMeanDeviation,
  kCount,
};
}  // namespace check

}  // namespace greyfast
