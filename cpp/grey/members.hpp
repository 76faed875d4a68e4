// The members of AutoGrey, which follow a series in one pass and are weighted by their past errors.
// docs/autogrey.md gives the equations.
#pragma once

#include "grey/spec.hpp"
#include "runtime/elementary.hpp"

namespace greyfast::GREYFAST_ISA {

using fact::kMembers;

// The gain that keeps a mean exponentially weighted, from its first value on.
struct Memory {
  double decay, weight = 0;

  GREYFAST_INLINE double next_gain() { return 1 / (weight = decay * weight + 1); }
};

// GM(1,1) with fading weights: the regression of a rise on its background value.
struct GreyLine {
  Vec mean_z = 0, mean_rise = 0, zz = 0, z_rise = 0;

  GREYFAST_INLINE void absorb(const Vec& z, const Vec& rise, double decay, double gain) {
    const Vec away = z - mean_z;
    mean_z = fma(away, gain, mean_z);
    mean_rise = fma(rise - mean_rise, gain, mean_rise);
    zz = fma(away, z - mean_z, zz * decay);
    z_rise = fma(away, rise - mean_rise, z_rise * decay);
  }

  // The share by which each rise passes the one before, with -a held within [low, high].
  GREYFAST_INLINE Vec growth(double low, double high) const {
    const Vec held = min(max(z_rise, zz * low), zz * high);
    return held / (fnma(held, 0.5, zz) + 1e-300);
  }
};

// Each member forecasts level + slope * (1 + ratio + ... + ratio^(step - 1)). The readings must be
// scaled to a size near 1.
class Members {
 public:
  GREYFAST_INLINE explicit Members(const Vec& first) : first_(first), last_(first), mean_(first) {
    for (int j = 0; j < kMembers; ++j) error_[j] = 0, next_[j] = second_[j] = due_[j] = first;
  }

  GREYFAST_INLINE void absorb(const Vec& x) {
    // A member has had its say only once it has seen three readings.
    const bool mature = ++steps_ > 3;
    for (int j = 0; j < kMembers; ++j) {
      const Vec miss = abs(x - next_[j]);
      error_[j] = mature ? fma(error_[j], kErrorDecay, miss + abs(x - due_[j])) : miss;
      due_[j] = second_[j];
    }

    const double gain = slow_.next_gain(), level_gain = level_.next_gain();
    age_ = (age_ + 1) * (1 - level_gain);
    rise_ = x - last_;
    mean_ = fma(x - mean_, level_gain, mean_);
    recent_ = fma(rise_ - recent_, fast_.next_gain(), recent_);
    growing_.absorb(fma(x, 0.5, total_), x, kSlowDecay, gain);
    settling_.absorb((x + last_) * 0.5, rise_, kSlowDecay, gain);
    total_ += x;
    last_ = x;

    drift_ = (x - first_) * (1 / static_cast<double>(steps_));
    growth_ = growing_.growth(-1, 1);
    slowing_ = settling_.growth(-2, 0);
    for (int j = 0; j < kMembers; ++j) {
      const Trend own = trend(j);
      next_[j] = j < fact::kDrift ? own.level : own.level + own.slope;
      second_[j] = j < fact::kDrift ? own.level : fma(own.slope, own.ratio, next_[j]);
    }
  }

  // The error of the best member, with its handicap.
  GREYFAST_INLINE Vec weigh(Vec* weights) const {
    // A few readings in a row are often chance, so a trend has to earn its weight.
    const double doubt = steps_ < 60 ? 1 + 32 / static_cast<double>(Index{1} << steps_) : 1;
    Vec best = kInfinity, total = 0;
    for (int j = 0; j < kMembers; ++j) {
      weights[j] = (error_[j] + kRounding) * (j < fact::kDrift ? 1 : kHandicaps[j] * doubt);
      best = min(best, weights[j]);
    }
    for (int j = 0; j < kMembers; ++j) {
      const Vec merit = best / weights[j];
      total += weights[j] = merit * merit * merit;
    }
    const Vec share = 1 / total;
    for (int j = 0; j < kMembers; ++j)
      weights[j] = steps_ < 2 ? Vec(j == fact::kLast) : weights[j] * share;
    return best;
  }

  // The weighted forecasts of the next two steps.
  GREYFAST_INLINE void foresee(Vec& one, Vec& two) const {
    Vec weights[kMembers], near = 0, far = 0;
    weigh(weights);
    for (int j = fact::kLast + 1; j < kMembers; ++j) {
      near = fma(weights[j], next_[j] - last_, near);
      far = fma(weights[j], second_[j] - last_, far);
    }
    one = last_ + near;
    two = last_ + far;
  }

  // Compound growth stops at `reach`, or even a tiny weight on it would rule a long forecast.
  GREYFAST_INLINE void forecast(const Vec* weights, const Vec& reach, Index h, Vec* out) const {
    Vec change = 0, straight = 0;
    for (int j = fact::kSmoothed; j <= fact::kLastChange; ++j) {
      change = fma(weights[j], trend(j).level - last_, change);
      if (j != fact::kRecent) straight = fma(weights[j], trend(j).slope, straight);
    }
    Vec recent = weights[fact::kRecent] * trend(fact::kRecent).slope, grown = last_;
    Vec settling = weights[fact::kSaturation] * trend(fact::kSaturation).slope;
    for (Index k = 0; k < h; ++k) {
      change += straight + recent + settling;
      grown = min(max(fma(grown, growth_, grown), -reach), reach);
      out[k] = last_ + fma(weights[fact::kGrowth], grown - last_, change);
      recent = recent * kDamping;
      settling = fma(settling, slowing_, settling);
    }
  }

  // Where the saturating member is heading, or NaN.
  GREYFAST_INLINE Vec final_value() const {
    return select(slowing_ < -1e-9, last_ - trend(fact::kSaturation).slope / slowing_, kNaN);
  }

 private:
  static constexpr double kSlowDecay = 0.85, kFastDecay = 0.5, kErrorDecay = 0.9, kDamping = 0.9;
  static constexpr double kRounding = 1e-14;
  // The bolder a member, the smaller its errors must be to win the same weight.
  static constexpr double kHandicaps[kMembers] = {1, 1, 1, 1, 1.25, 2, 3, 1};

  struct Trend {
    Vec level, slope, ratio;
  };

  GREYFAST_INLINE Trend trend(int member) const {
    switch (member) {
      case fact::kLast: return {last_, 0, 1};
      case fact::kSmoothed: return {mean_, 0, 1};
      case fact::kDrift: return {last_, drift_, 1};
      case fact::kSmoothedDrift: return {fma(drift_, age_, mean_), drift_, 1};
      case fact::kRecent: return {last_, recent_ * kDamping, kDamping};
      case fact::kLastChange: return {last_, rise_, 1};
      case fact::kGrowth: return {last_, growth_ * last_, growth_ + 1};
      default:
        const Vec lead = fma(settling_.mean_rise, 0.5, last_ - settling_.mean_z);
        return {last_, fma(slowing_, lead, settling_.mean_rise), slowing_ + 1};
    }
  }

  Index steps_ = 0;
  Memory slow_{kSlowDecay}, fast_{kFastDecay}, level_{kSlowDecay, 1};
  double age_ = 0;  // of the readings in `mean_`, on average
  Vec first_, last_, mean_, total_ = 0, rise_ = 0, recent_ = 0, drift_ = 0;
  GreyLine growing_, settling_;  // on the running sums, and on the readings as running sums
  Vec growth_ = 0, slowing_ = 0;
  Vec error_[kMembers], next_[kMembers], second_[kMembers];
  Vec due_[kMembers];  // the forecasts of the coming reading from two steps back
};

}  // namespace greyfast::GREYFAST_ISA
