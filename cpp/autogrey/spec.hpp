// What AutoGrey's kernels take and give. docs/autogrey.md describes the model.
#pragma once

#include <cstdint>

#include "runtime/views.hpp"

namespace greyfast {

// What it tells of a series: the weight of each member, and a few more numbers.
namespace fact {
enum Fact {
  kLast,
  kSmoothed,
  kDrift,
  kSmoothedDrift,
  kRecent,
  kLastChange,
  kGrowth,
  kSaturation,
  kAcceleration,
  kMean,  // from here on, the members with a long memory
  kReverting,
  kLine,
  kMembers,
  kFinalValue = kMembers,
  kPeriods,  // of the cycles that were found, or 1
  kCount = kPeriods + 3,
};
}  // namespace fact

constexpr int kMostCycles = fact::kCount - fact::kPeriods;

// What the screen makes of a reading.
enum Mark : std::uint8_t { kSound, kBlunder, kStep, kDoubted };

// The sizes of the network. Each list of inputs or outputs ends with a group for the short cycle
// and one for the long cycle, which a series without them skips.
namespace net {
constexpr Index kFewestReadings = 3;
constexpr int kTraits = 72, kCycleTraits = 9, kAllTraits = kTraits + 2 * kCycleTraits;
constexpr int kWide = 60, kNarrow = 36;  // hidden units of the encoder and of the decoder
constexpr int kStepTraits = 3, kLeads = 15, kCycleStepTraits = 2, kCycleLeads = 12;
constexpr int kCues = kStepTraits + kLeads, kCycleCues = kCycleStepTraits + kCycleLeads;
constexpr int kAllCues = kCues + 2 * kCycleCues;
constexpr int kSlices = 4;  // of each side of the band
constexpr int kOutputs = 2 * kSlices + 1 + kLeads, kAllOutputs = kOutputs + 2 * kCycleLeads;
constexpr int kWeights = (kAllTraits + 1) * kWide + (kWide + 1) * kWide + (kWide + 1) * kNarrow +
                         kAllCues * kNarrow + (kNarrow + 1) * kNarrow + (kNarrow + 1) * kAllOutputs;
// A lesson's step: the cues, then the ensemble's forecast and spread, the two ends of the range,
// the network's say and the series' usual change.
constexpr int kLessonStep = kAllCues + 6;
}  // namespace net

// The series and what is known of their times.
struct History {
  Panel<const double> series;   // evenly spaced, with nothing missing
  Matrix<const double> cycles;  // for each series or for all: rising lengths in steps, or 0
  // What they were interpolated from, with NaN for a missing reading, and the step of each.
  // Without these, the series are their own readings.
  Panel<const double> readings;
  Span<const double> steps;
};

struct Choices {
  Span<const float> weights;  // of the network; none turns it off
  double low, high;           // the forecast's range, or NaN for the one that the data suggest
};

// An output that is not wanted is empty.
struct Outlook {
  Matrix<double> forecast;
  Span<const double> tails;  // for each level, -log(1 - level)
  Span<double> bands;        // shaped (levels, 2, series, h)
  Span<std::uint8_t> status;
};

struct Insight {
  Matrix<double> facts;
  Span<double> fitted;       // laid out as the series are
  Span<std::uint8_t> marks;  // these two as the readings are, and written only at an odd one
  Span<double> expected;
};

}  // namespace greyfast
