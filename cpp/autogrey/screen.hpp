// Finds the blunders and steps in one series, so that neither becomes a trend or a season. Few
// series have any, so this is scalar code that the lane kernel calls for the ones that it suspects.
#pragma once

#include "autogrey/spec.hpp"

namespace greyfast {

struct Screened {
  Index count;                   // of the readings, of which none is missing
  const double *values, *steps;  // the values are scaled to a size near 1
  Span<const double> grid;       // the same at whole steps, with NaN for one that was missed
  const double* cycles;

  std::uint8_t* marks;
  double* jumps;    // at each marked reading, how far it moved off the course
  double* scratch;  // five numbers for each reading
};

// Fills in the marks and their jumps, and tells whether there are any.
bool find_odd_readings(const Screened& series);

// The value at a step between readings k and k + 1. Interpolation would average their noise, and a
// smooth series passes for a trending one, so a reading that is near enough is moved there whole.
double value_between(const double* values, const double* steps, Index count, Index k, double at);

}  // namespace greyfast
