// The members of AutoGrey, which follow a series in one pass and are weighted by their past errors.
// docs/autogrey.md gives the equations.
#pragma once

#include "autogrey/spec.hpp"
#include "runtime/elementary.hpp"

namespace greyfast::GREYFAST_ISA {

using fact::kMembers;

constexpr double kRounding = 1e-14;  // of series that are scaled to a size near 1

GREYFAST_INLINE Vec clamp(const Vec& x, const Vec& low, const Vec& high) {
  return min(max(x, low), high);
}

// 0 up to `from`, 1 from `to`, and a straight line between.
GREYFAST_INLINE Vec ramp(const Vec& x, double from, double to) {
  return clamp((x - from) * (1 / (to - from)), 0, 1);
}

GREYFAST_INLINE Vec mix(const Vec& a, const Vec& b, const Vec& share_of_b) {
  return fma(b - a, share_of_b, a);
}

// The gain that keeps a mean exponentially weighted, from its first value on.
struct Memory {
  double decay, weight = 0;

  GREYFAST_INLINE double next_gain() { return 1 / (weight = decay * weight + 1); }
};

// A regression with fading weights. That of a rise on its background value is GM(1,1).
struct Regression {
  Vec mean_x = 0, mean_y = 0, xx = 0, xy = 0;

  GREYFAST_INLINE void absorb(const Vec& x, const Vec& y, double decay, double gain) {
    const Vec away = x - mean_x;
    mean_x = fma(away, gain, mean_x);
    mean_y = fma(y - mean_y, gain, mean_y);
    xx = fma(away, x - mean_x, xx * decay);
    xy = fma(away, y - mean_y, xy * decay);
  }

  // For GM(1,1), the share by which each rise passes the one before, with -a within [low, high].
  GREYFAST_INLINE Vec growth(double low, double high) const {
    const Vec held = clamp(xy, xx * low, xx * high);
    return held / (fnma(held, 0.5, xx) + 1e-300);
  }
};

// A member forecasts level + slope * (1 + ratio + ... + ratio^(step - 1)).
struct Trend {
  Vec level, slope, ratio;
};

// What the members made of a series.
struct Verdict {
  Vec weights[kMembers];
  Trend trends[kMembers];
  Vec near, far;  // their weighted mean absolute errors, one and two steps ahead
  Vec least;      // the mean over all readings of the smallest error that any of them made
  double count;   // of the errors, by their weights
};

// The first `Count` members.
template <int Count>
class Members {
 public:
  GREYFAST_INLINE explicit Members(const Vec& first) : first_(first), last_(first), mean_(first) {
    for (int j = 0; j < Count; ++j) near_[j] = far_[j] = 0, next_[j] = second_[j] = due_[j] = first;
    line_.mean_y = first;
  }

  // `known` is 0 for a value that was filled in. It is null if there are none.
  GREYFAST_INLINE void absorb(const Vec& x, const Vec* known) {
    score(x, known);
    const double gain = slow_.next_gain(), level_gain = level_.next_gain();
    age_ = (age_ + 1) * (1 - level_gain);
    rise_ = x - last_;
    mean_ = fma(x - mean_, level_gain, mean_);
    recent_ = fma(rise_ - recent_, fast_.next_gain(), recent_);
    growing_.absorb(fma(x, 0.5, total_), x, kSlowDecay, gain);
    bending_.absorb((x + last_) * 0.5, rise_, kSlowDecay, gain);
    if (Count > fact::kLine) {
      line_.absorb(steps_, x, kLongDecay, long_.next_gain());
      tilt_ = line_.xy / line_.xx;
    }
    total_ += x;
    last_ = x;

    drift_ = (x - first_) * (1 / static_cast<double>(steps_));
    growth_ = growing_.growth(-1, 1);
    bend_ = bending_.growth(-2, 1);
    for (int j = 0; j < Count; ++j) {
      const Trend own = trend(j);
      Vec next = is_level(j) ? own.level : own.level + own.slope;
      Vec second = is_level(j) ? own.level : fma(own.slope, own.ratio, next);
      if (known) {  // an interpolated value would give the next reading away
        next = select(*known > 0, next, second_[j]);
        second = select(*known > 0, second, fms(second_[j], 2, next_[j]));
      }
      due_[j] = second_[j], next_[j] = next, second_[j] = second;
    }
  }

  GREYFAST_INLINE void weigh(Vec* weights) const {
    // A few readings in a row are often chance, so a trend has to earn its weight.
    const double doubt = steps_ < 60 ? 1 + 32 / static_cast<double>(Index{1} << steps_) : 1;
    Vec total = 0;
    for (int j = 0; j < Count; ++j) {
      const Vec error = near_[j] + far_[j] + kRounding;
      const Vec cost =
          is_level(j) || j == fact::kReverting ? error : error * (doubt * kHandicaps[j]);
      total += weights[j] = 1 / (cost * cost * cost);
    }
    const Vec share = 1 / total;
    for (int j = 0; j < Count; ++j) {
      weights[j] = steps_ < 2 ? Vec(j == fact::kLast) : weights[j] * share;
    }
  }

  // The weighted forecast of the next reading.
  GREYFAST_INLINE Vec foresee() const {
    Vec weights[Count], change = 0;
    weigh(weights);
    for (int j = 1; j < Count; ++j) change = fma(weights[j], next_[j] - last_, change);
    return last_ + change;
  }

  GREYFAST_INLINE void conclude(Verdict& out) const {
    weigh(out.weights);
    Vec near = 0, far = 0;
    for (int j = 0; j < Count; ++j) {
      out.trends[j] = trend(j);
      near = fma(out.weights[j], near_[j], near);
      far = fma(out.weights[j], far_[j], far);
    }
    for (int j = Count; j < kMembers; ++j) out.weights[j] = 0, out.trends[j] = {mean_, 0, 1};
    out.count = nears_;
    out.near = near * (1 / nears_);
    out.far = fars_ > 0 ? far * (1 / fars_) : out.near;
    out.least = least_ * (1 / static_cast<double>(greater(steps_ - 2, 1)));
  }

 private:
  static constexpr double kSlowDecay = 0.85, kFastDecay = 0.5, kLongDecay = 0.98;
  static constexpr double kErrorDecay = 0.9, kDamping = 0.9, kReturn = 0.2;
  // The bolder a member, the smaller its errors must be to win the same weight.
  static constexpr double kHandicaps[kMembers] = {1, 1, 1, 1, 1.25, 2, 3, 1, 3, 1, 1, 1};

  static constexpr bool is_level(int member) {
    return member <= fact::kSmoothed || member == fact::kMean;
  }

  // A member's errors count only once it has seen three readings.
  GREYFAST_INLINE void score(const Vec& x, const Vec* known) {
    const bool mature = ++steps_ > 3;
    Vec least = kInfinity;
    if (known) {  // only real readings count, and each early one's errors replace the last
      const Vec grown = one_if((read_ += *known) > 4), kept = max(grown, 1 - *known);
      const Vec decay = fma(grown, kErrorDecay, kept - grown);
      for (int j = 0; j < Count; ++j) {
        const Vec miss = abs(x - next_[j]) * *known;
        least = min(least, miss);
        near_[j] = fma(near_[j], decay, miss);
        far_[j] = fma(far_[j], kErrorDecay, abs(x - due_[j]) * *known * grown);
      }
      least_ = fma(least_, kept, least);
    } else {
      for (int j = 0; j < Count; ++j) {
        const Vec miss = abs(x - next_[j]);
        least = min(least, miss);
        near_[j] = mature ? fma(near_[j], kErrorDecay, miss) : miss;
        if (mature) far_[j] = fma(far_[j], kErrorDecay, abs(x - due_[j]));
      }
      least_ = mature ? least_ + least : least;
    }
    if (mature) nears_ = nears_ * kErrorDecay + 1, fars_ = fars_ * kErrorDecay + 1;
  }

  GREYFAST_INLINE Trend trend(int member) const {
    switch (member) {
      case fact::kLast: return {last_, 0, 1};
      case fact::kSmoothed: return {mean_, 0, 1};
      case fact::kDrift: return {last_, drift_, 1};
      case fact::kSmoothedDrift: return {fma(drift_, age_, mean_), drift_, 1};
      case fact::kRecent: return {last_, recent_ * kDamping, kDamping};
      case fact::kLastChange: return {last_, rise_, 1};
      case fact::kGrowth: return {last_, growth_ * last_, growth_ + 1};
      case fact::kSaturation: return bent(min(bend_, 0));
      case fact::kAcceleration: return bent(max(bend_, 0));
      case fact::kMean: return {line_.mean_y, 0, 1};
      case fact::kReverting: return {last_, (line_.mean_y - last_) * kReturn, 1 - kReturn};
      default: return {fma(tilt_, steps_ - line_.mean_x, line_.mean_y), tilt_, 1};
    }
  }

  GREYFAST_INLINE Trend bent(const Vec& bend) const {
    const Vec lead = fma(bending_.mean_y, 0.5, last_ - bending_.mean_x);
    return {last_, fma(bend, lead, bending_.mean_y), bend + 1};
  }

  Index steps_ = 0;
  Memory slow_{kSlowDecay}, fast_{kFastDecay}, level_{kSlowDecay, 1}, long_{kLongDecay, 1};
  double age_ = 0;  // of the readings in `mean_`, on average
  double nears_ = 1, fars_ = 0;
  Vec first_, last_, mean_, total_ = 0, rise_ = 0, recent_ = 0, drift_ = 0;
  // On the running sums, on the readings as running sums, and on time.
  Regression growing_, bending_, line_;
  Vec growth_ = 0, bend_ = 0, tilt_ = 0, least_ = 0, read_ = 1;
  Vec near_[Count], far_[Count], next_[Count], second_[Count];
  Vec due_[Count];  // the forecasts of the coming reading from two steps back
};

}  // namespace greyfast::GREYFAST_ISA
