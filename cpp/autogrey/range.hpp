// What kind of quantity a series seems to be, and so where its forecast and band may go.
#pragma once

#include "autogrey/prepare.hpp"

namespace greyfast::GREYFAST_ISA {

// The least-squares line and parabola through the latest values, taken in from the last one back.
struct Curve {
  Vec mean, slope, bend;    // the slope is the line's, per step forward
  double middle, variance;  // of the values' ages

  GREYFAST_INLINE Vec line(double ahead) const { return fma(slope, ahead + middle, mean); }
  GREYFAST_INLINE Vec parabola(double ahead) const {
    return fma(bend, (ahead + middle) * (ahead + middle) - variance, line(ahead));
  }
};

class CurveFitter {
 public:
  GREYFAST_INLINE void absorb(const Vec& value) {
    sum_ += value;
    first_ = fma(value, count_, first_);
    second_ = fma(value, count_ * count_, second_);
    squares_ = fma(value, value, squares_);
    ++count_;
  }

  // It needs three values.
  GREYFAST_INLINE Curve curve() const {
    const double n = count_, middle = (n - 1) / 2, variance = (n * n - 1) / 12;
    const Vec bend = fma(sum_, middle * middle - variance, fnma(first_, 2 * middle, second_));
    return {sum_ * (1 / n), fms(sum_, middle, first_) * (1 / (n * variance)),
            bend * (15 / (n * variance * (n * n - 4))), middle, variance};
  }

  // The variance of the values about their mean, and about the line.
  GREYFAST_INLINE Vec variance() const {
    return max(fnma(sum_, sum_ * (1 / count_), squares_) * (1 / count_), 0);
  }
  GREYFAST_INLINE Vec scatter(const Curve& fit) const {
    return max(fnma(fit.slope, fit.slope * fit.variance, variance()), 0) * (count_ / (count_ - 2));
  }

 private:
  double count_ = 0;
  Vec sum_ = 0, first_ = 0, second_ = 0, squares_ = 0;
};

class Range {
 public:
  Vec sparse;    // 1 for demand that comes now and then, and otherwise 0
  Vec events;    // the number of its readings that are not 0
  Vec rate;      // its faded mean
  Vec crossing;  // 1 for a steady fall that is about to pass 0

  GREYFAST_INLINE void find(const Prepared& data, bool given) {
    data_ = &data;
    floor_ = -kInfinity, ceiling_ = kInfinity;
    keeps_side_ = given ? Vec(0) : one_if(data.seen.low >= 0);
    judged_ = false;
    count_demand();
    if (!given) find_total();
    const Vec last = data.x[data.n - 1], fall = data.x[greater(data.n - kRecent, 0)] - last;
    crossing = keeps_side_ * one_if(fall > last * 1.01);
    if (any(crossing > 0)) judge_side();
    crossing = select(floor_ < 0, crossing, 0);
  }

  // Few forecasts come near 0, so whether a series may pass it is settled only when one does.
  GREYFAST_INLINE Vec hold(const Vec& value) {
    if (!judged_ && any(value * keeps_side_ < 0)) judge_side();
    return clamp(value, floor_, ceiling_);
  }

 private:
  static constexpr Index kRecent = 8;

  GREYFAST_INLINE void count_demand() {
    sparse = events = rate = 0;
    if (!any(data_->seen.low == 0)) return;
    Vec idle = 0, restarts = 0, was_idle = 0;
    double total = 0;
    for (Index t = 0; t < data_->n; ++t) {
      const Vec open = data_->season_count ? one_if(data_->factor[t] > 0) : 1;
      const Vec zero = one_if(data_->x[t] == 0) * open, busy = open - zero;
      idle += zero, events += busy, restarts = fma(was_idle, busy, restarts);
      was_idle = select(open > 0, zero, was_idle);
      rate = fma(rate, 0.97, data_->adjusted[t]), total = total * 0.97 + 1;
    }
    rate = rate * (1 / total);
    // Demand that has stopped, or zeros that come in a few long spells, have no steady rate.
    const Vec expected = idle * events / (idle + events + 1e-9);
    sparse = one_if((data_->seen.low == 0) & (idle * 3 > events) & (restarts * 2 >= expected) &
                    (restarts >= 2));
  }

  // A total that has never fallen will not. Steady growth alone shows that only after a long time.
  GREYFAST_INLINE void find_total() {
    const Vec* const x = data_->x;
    const Index changes = data_->n - 1;
    if (changes < 5) return;
    Vec rises = 0, falls = 0, moves = 0, read = 0;
    for (Index t = changes; t > 0; --t) {
      const Vec rise = one_if(x[t] - x[t - 1] > kRounding),
                fall = one_if(x[t - 1] - x[t] > kRounding);
      rises += rise, falls += fall;
      read += data_->known[t], moves = fma(rise + fall, data_->known[t], moves);
      if (t % 8 == 0 && !any(rises * falls == 0)) return;
    }
    const Mask shown = (moves >= 3) & (read >= select(moves < read, Vec(5), 12));
    floor_ = select(shown & (falls == 0), x[changes], floor_);
    ceiling_ = select(shown & (rises == 0), x[changes], ceiling_);
  }

  void judge_side() {
    const Vec* const x = data_->x;
    const Index n = data_->n;
    Mask moving = keeps_side_ > 0;
    Vec passes = 0;
    CurveFitter fitter;
    for (Index age = 0; age < n && any(moving); ++age) {
      const Index t = n - 1 - age;
      if (age && t) moving = moving & (x[t] - data_->lift[t] > 0);  // it has not rested on 0
      fitter.absorb(x[t] - x[n - 1]);
      if (age >= 2 && (age + 1 == kRecent || age + 1 == 3 * kRecent || t == 0)) {
        passes = max(passes, falls_steadily(fitter, age + 1));
      }
    }
    const Mask keeps = (keeps_side_ > 0) & !(moving & (passes > 0));
    floor_ = select(keeps, max(floor_, 0), floor_);
    ceiling_ = select(keeps, max(ceiling_, 0), ceiling_);
    judged_ = true;
  }

  // Whether the latest values fall along a line, rather than slow down as a decay to 0 would.
  Vec falls_steadily(const CurveFitter& fitter, Index count) const {
    const Curve fit = fitter.curve();
    const Vec last = data_->x[data_->n - 1], level = last + fit.mean, fall = -fit.slope;
    const Vec scatter = fitter.scatter(fit), end = last + fit.line(0);
    const Vec proof = fall * fall * (static_cast<double>(count) * fit.variance) / (scatter + 1e-28);
    const Vec pace = fnma(fit.bend, 2 * fit.middle, fall) / fall;
    const Mask near = end < fall * (3 * count);
    const Mask clear = proof > select(near, Vec(count < 5 ? 400.1 : 36.1), 2500.1);
    Vec steady = one_if((fall > kRounding) & clear & (pace * 2 > max(end, 0) / level + 1 + 1e-9));
    // Whole numbers are taken for counts if they are small, or scatter about the line as counts do.
    const Vec unit = abs(data_->unit), least = select(level * unit < 25.1, Vec(0.01), 0.15);
    const Vec lumpy = one_if(scatter * unit > level * least) * steady;
    for (int lane = 0; lane < Vec::size; ++lane) {
      if (lumpy.get(lane) > 0 && are_counts(lane)) steady.set(lane, 0);
    }
    return steady;
  }

  bool are_counts(int lane) const {
    Index divisor = 0;
    for (Index t = 0; t < data_->n; ++t) {
      if (data_->known[t].get(lane) == 0) continue;
      const double value = ((data_->x[t] - data_->lift[t]) * abs(data_->unit)).get(lane);
      if (!(value < 1e6) || ::fabs(value - ::floor(value + 0.5)) > 1e-9 * value) return false;
      for (Index rest = Season::nearest(value); rest;) {
        const Index next = divisor % rest;
        divisor = rest, rest = next;
      }
    }
    return divisor == 1;
  }

  const Prepared* data_;
  Vec floor_, ceiling_, keeps_side_;
  bool judged_;
};

}  // namespace greyfast::GREYFAST_ISA
