// Finds a seasonal pattern by classical decomposition, and keeps as much of it as is not noise.
#pragma once

#include "runtime/buffer.hpp"
#include "series/screen.hpp"

namespace greyfast::GREYFAST_ISA {

// A reading is its adjusted value times the factor of its phase, plus the shift of its phase.
class Season {
 public:
  Vec strength;  // the share of the pattern that is kept

  // It needs two whole periods.
  void find(const Vec* x, Index n, Index period, const Extent& extent) {
    period_ = period;
    factor_ = scratch_.reserve(3 * period + n);
    shift_ = factor_ + period;
    Vec* const trend = shift_ + 2 * period;
    smooth(x, n, extent, trend);
    const Pattern added = regress<false>(x, trend, n, shift_);
    const Pattern scaled = regress<true>(x, trend, n, factor_);
    const Mask one_signed = (extent.low > 0) | (extent.high < 0);
    const Mask scales = one_signed & (scaled.unexplained < added.unexplained);
    strength = select(scales, scaled.strength, added.strength);
    for (Index p = 0; p < period; ++p) {
      const Vec swing = (factor_[p] - scaled.mean) / (scaled.mean + 1);
      factor_[p] = select(scales, max(fma(strength, swing, 1), kLeastFactor), 1);
      shift_[p] = select(scales, 0, strength * (shift_[p] - added.mean));
    }
  }

  void drop(const Mask& lanes) {
    strength = select(lanes, 0, strength);
    for (Index p = 0; p < period_; ++p) {
      factor_[p] = select(lanes, 1, factor_[p]);
      shift_[p] = select(lanes, 0, shift_[p]);
    }
  }

  void remove(const Vec* x, Index n, Vec* out) const {
    for (Index t = 0, p = 0; t < n; ++t, p = after(p)) out[t] = (x[t] - shift_[p]) / factor_[p];
  }

  // The first value stands at step `first` of the series.
  void restore(Vec* values, Index first, Index count) const {
    for (Index k = 0, p = first % period_; k < count; ++k, p = after(p)) {
      values[k] = fma(values[k], factor_[p], shift_[p]);
    }
  }

  // The pattern has absorbed some of each reading's noise, so errors within the sample are smaller
  // than those to come by about this factor.
  Vec flattery() const { return sqrt(fma(strength, leverage_, 1) / fnma(strength, leverage_, 1)); }

 private:
  static constexpr double kCycleDecay = 0.75, kLeastFactor = 1e-9, kRounding = 1e-26;

  struct Pattern {
    Vec mean, strength, unexplained;
  };

  GREYFAST_INLINE Index after(Index phase) const { return phase + 1 == period_ ? 0 : phase + 1; }

  // The centred moving average, continued to each end by the slope of the two periods there.
  void smooth(const Vec* x, Index n, const Extent& extent, Vec* trend) const {
    const Index m = period_, half = m / 2;
    const double share = 1 / static_cast<double>(m);
    Vec sum = 0, early = 0, late = 0;
    for (Index t = 0; t < 2 * half; ++t) sum += x[t];
    for (Index t = half; t < n - half; ++t) {
      sum += x[t + half];
      trend[t] = (m % 2 ? sum : fnma(x[t - half] + x[t + half], 0.5, sum)) * share;
      sum = sum - x[t - half];
    }
    for (Index t = 0; t < m; ++t) {
      early += x[m + t] - x[t];
      late += x[n - 1 - t] - x[n - 1 - m - t];
    }
    const auto held = [&](const Vec& v) { return min(max(v, extent.low), extent.high); };
    for (Index j = 1; j <= half; ++j) {
      const double reach = static_cast<double>(j) * share * share;
      trend[half - j] = held(fnma(early, reach, trend[half]));
      trend[n - half - 1 + j] = held(fma(late, reach, trend[n - half - 1]));
    }
  }

  // Regresses each phase's distance from the trend on 1 or, if `Scaled`, on the trend.
  template <bool Scaled>
  Pattern regress(const Vec* x, const Vec* trend, Index n, Vec* effect) {
    Vec* const size = shift_ + period_;
    Vec unexplained = 0, all_sizes = 0, all_moments = 0, noise = 0;
    double weights = 0, used = 0;
    for (Index p = 0; p < period_; ++p) {
      Vec moment = 0, squares = 0, own_size = 0, lone_moments = 0, lone_sizes = 0;
      double total = 0, total_squared = 0;
      for (Index t = p; t < n; t += period_) {
        const Vec distance = x[t] - trend[t], carrier = Scaled ? trend[t] : Vec(1);
        const Vec product = carrier * distance, square = carrier * carrier;
        moment = fma(moment, kCycleDecay, product);
        own_size = fma(own_size, kCycleDecay, square);
        lone_moments = fma(product, product, lone_moments * (kCycleDecay * kCycleDecay));
        lone_sizes = fma(square, square, lone_sizes * (kCycleDecay * kCycleDecay));
        squares = fma(distance, distance, squares * kCycleDecay);
        total = total * kCycleDecay + 1;
        total_squared = total_squared * kCycleDecay * kCycleDecay + 1;
      }
      size[p] = own_size;
      effect[p] = moment / own_size;
      unexplained += fnma(effect[p], moment, squares);
      // Only what different cycles agree on is signal, so that one jump makes no season.
      const Vec agreed = fms(moment, moment, lone_moments) / fms(own_size, own_size, lone_sizes);
      noise = fma(fms(effect[p], effect[p], agreed), own_size, noise);
      all_sizes += own_size;
      all_moments += moment;
      weights += total;
      used += total_squared / total;
    }
    const Vec mean = all_moments / all_sizes;
    Vec signal = 0;
    for (Index p = 0; p < period_; ++p) {
      signal = fma(size[p] * (effect[p] - mean), effect[p] - mean, signal);
    }
    leverage_ = used / weights;
    const Mask real = (signal > noise) & (signal > kRounding);
    return {mean, select(real, min(1 - noise / signal, 1), 0), unexplained};
  }

  Buffer<Vec> scratch_;
  Vec *factor_, *shift_;
  Index period_;
  double leverage_;  // a reading's share in the effect of its phase
};

}  // namespace greyfast::GREYFAST_ISA
