// Runs the members over a series and over its means at ever coarser scales, and joins them into a
// forecast and the size of its errors.
#pragma once

#include "autogrey/members.hpp"
#include "runtime/buffer.hpp"
#include "runtime/threads.hpp"
#include "series/screen.hpp"

namespace greyfast::GREYFAST_ISA {

// A series without its odd readings and its seasons, scaled to a size near 1.
struct Course {
  const Vec* values;
  Index n;
  const Vec* known;  // as for the members
  Vec known_share;   // its faded mean
  Vec reach;         // at which compound growth stops, or even a tiny weight on it would rule
  bool unbounded;    // whether a member that has nearly all the weight may pass that
};

class Ensemble {
 public:
  static constexpr int kParts = 8;

  Vec *path, *spread;            // the forecast, and its mean absolute error
  Vec *coarsest, *grown, *bent;  // the forecasts of the coarsest scale and of two members
  Verdict verdict;               // at the finest scale
  Extent extent;
  Vec parts[kParts];  // the means of equal parts of the series
  Vec change;         // the mean absolute change
  Vec one_way, surge, noisiness, coarse_error;

  explicit Ensemble(const Task& task) : task_(task) {}

  GREYFAST_INLINE void run(const Course& course, Index h) {
    reserve(course, h);
    survey();
    follow(course.values, course.known, course.n, verdict);
    heed_surge();
    project(verdict, h, path, grown, bent);
    for (Index k = 0; k < h; ++k) coarsest[k] = path[k];
    start_spread();
    blend_coarser();
    finish_spread();
    hold_back();
  }

  // Calls `visit` with each step from the second on and its forecast from the step before, which
  // gives the value to go on from.
  template <class Visit>
  void walk(const Course& course, Visit visit) const {
    with_members(course, course.values[0], [&](auto& members) {
      for (Index t = 1; t < course.n && !task_.stopped(); ++t) {
        members.absorb(visit(t, members.foresee()), course.known ? course.known + t : nullptr);
      }
    });
  }

 private:
  static constexpr Index kLongSeries = 16, kFewestMeans = 5, kScale = 3;

  template <class Work>
  GREYFAST_INLINE static void with_members(const Course& course, const Vec& first, Work work) {
    if (course.n < kLongSeries) {
      Members<fact::kMean> members(first);
      return work(members);
    }
    Members<kMembers> members(first);
    work(members);
  }

  void reserve(const Course& course, Index h) {
    course_ = &course;
    if (h != h_) {
      log_steps_.reserve(h);
      for (Index k = 0; k < h; ++k) log_steps_[k] = log(Vec(k + 1)).get(0);
    }
    h_ = h;
    path = scratch_.reserve(8 * h + 6 + course.n / kScale);
    spread = path + h, coarsest = spread + h, grown = coarsest + h;
    bent = grown + h, coarse_path_ = bent + h, means_ = coarse_path_ + 3 * (h + 2);
  }

  void survey() {
    const Vec* const x = course_->values;
    const Index n = course_->n;
    extent = extent_of(x, n);
    change = 0;
    for (Index t = 1; t < n; ++t) change += abs(x[t] - x[t - 1]);
    change = fma(change, 1 / static_cast<double>(greater(n - 1, 1)), kRounding);
    Vec travel = kRounding;
    for (Index i = 0; i < kParts; ++i) {
      const Index first = i * n / kParts, end = greater((i + 1) * n / kParts, first + 1);
      Vec sum = 0;
      for (Index t = first; t < end; ++t) sum += x[t];
      parts[i] = sum * (1 / static_cast<double>(end - first));
      if (i) travel += abs(parts[i] - parts[i - 1]);
    }
    const Extent ends = extent_of(parts, kParts);
    one_way = (ends.high - ends.low + kRounding) / travel;
  }

  void follow(const Vec* values, const Vec* known, Index n, Verdict& out) const {
    with_members(*course_, values[0], [&](auto& members) GREYFAST_INLINE_LAMBDA {
      for (Index t = 1; t < n && known; ++t) members.absorb(values[t], known + t);
      for (Index t = 1; t < n && !known; ++t) members.absorb(values[t], nullptr);
      members.conclude(out);
    });
  }

  // Every member misses a series that has just broken away, so their errors cannot choose. Two
  // growing changes that dwarf those before them, and lead onto new ground, hand the say to the
  // recent drift.
  void heed_surge() {
    const Vec* const x = course_->values;
    const Index n = course_->n;
    surge = 0;
    if (n < 5) return;
    const Vec last = x[n - 1] - x[n - 2], before = x[n - 2] - x[n - 3], both = abs(last + before);
    const Vec ratio = last * before / fma(before, before, 1e-28);
    if (!any(ratio > 0.8)) return;
    Vec lately = 0;
    const Index earlier = lesser(n - 3, 6);
    for (Index t = n - 2 - earlier; t < n - 2; ++t) lately += abs(x[t] - x[t - 1]);
    const Vec usual = max(lately / earlier, fms(change, n - 1, both) / (n - 3)) + kRounding;
    const Extent old = extent_of(x, n - 2);
    const Vec beyond = max(x[n - 1] - old.high, old.low - x[n - 1]) / (both + kRounding);
    surge = ramp(ratio, 0.8, 1.2) * ramp(beyond, 0.6, 0.9) * ramp(abs(before) / usual, 1.2, 2) *
            ramp(both / usual, 6.5, 10.5);
    Vec* const weights = verdict.weights;
    for (int j = 0; j < kMembers; ++j) {
      if (j >= fact::kRecent && j <= fact::kAcceleration && j != fact::kSaturation) continue;
      const Vec moved = weights[j] * surge;
      weights[j] = weights[j] - moved;
      weights[fact::kRecent] += moved;
    }
  }

  void project(const Verdict& from, Index h, Vec* out, Vec* growth, Vec* curve) const {
    using namespace fact;
    const Vec* const weights = from.weights;
    const Trend* const trends = from.trends;
    const Vec last = trends[kLast].level;
    Vec moved = 0, straight = 0;
    for (const int j : {kSmoothed, kDrift, kSmoothedDrift, kLastChange, kMean, kLine}) {
      moved = fma(weights[j], trends[j].level - last, moved);
      straight = fma(weights[j], trends[j].slope, straight);
    }
    const auto reach_of = [&](int member) GREYFAST_INLINE_LAMBDA {
      const Vec reach = course_->reach;
      return course_->unbounded ? select(weights[member] > 0.4, 1e100, reach) : reach;
    };
    const Vec growth_reach = reach_of(kGrowth), speeding_reach = reach_of(kAcceleration);
    // Acceleration lasts only as far as the members that compound have the weight.
    const Vec lasting = weights[kGrowth] + weights[kAcceleration];
    Vec recent = weights[kRecent] * trends[kRecent].slope;
    Vec back = weights[kReverting] * trends[kReverting].slope;
    const Vec pace = trends[kAcceleration].slope;
    Vec slowing = trends[kSaturation].slope, speeding = pace;
    Vec gain = trends[kAcceleration].ratio - 1, compound = last, slowed = 0, gained = 0;
    for (Index k = 0; k < h; ++k) {
      moved += straight + recent + back;
      slowed += slowing;
      compound = clamp(compound * trends[kGrowth].ratio, -growth_reach, growth_reach);
      gained = clamp(gained + (speeding - pace), -speeding_reach, speeding_reach);
      const Vec sped = fma(pace, k + 1, last) + gained;
      const Vec bold =
          fma(weights[kGrowth], compound - last, weights[kAcceleration] * (sped - last));
      out[k] = last + fma(weights[kSaturation], slowed, moved + bold);
      growth[k] = compound;
      curve[k] = select(trends[kSaturation].ratio < 1, last + slowed, sped);
      recent = recent * trends[kRecent].ratio;
      back = back * trends[kReverting].ratio;
      slowing = slowing * trends[kSaturation].ratio;
      speeding = clamp(fma(speeding, gain, speeding), -speeding_reach, speeding_reach);
      gain = gain * lasting;
    }
  }

  // The weights favour the members that have been lucky, the more so the fewer the errors.
  GREYFAST_INLINE static Vec honest_error(const Verdict& from, const Vec& change) {
    const Vec error = max(from.near, from.least * 0.7) + kRounding;
    const double chance = 0.9 / (from.count * from.count);
    return error * fma(change / fma(change, 0.1, error), chance, 1);
  }

  // Errors grow as a power of the step, which their growth from one step to two shows.
  GREYFAST_INLINE static Vec power_of(const Verdict& from) {
    const double trust = (from.count - 1) / (from.count + 2);
    const Vec ratio = mix(1.5, (from.far + kRounding) / (from.near + kRounding), trust);
    return log(clamp(ratio, 1.02, 2.25)) * (1 / kLn2);
  }

  // Until it is finished, `spread` holds logarithms, on lines from one scale's error to the next.
  void start_spread() {
    const Vec lone = fma(extent.size(), 0.1, kRounding);
    const Vec error = course_->n > 1 ? honest_error(verdict, change) : lone;
    coarse_error = error / max(course_->known_share, 0.1);
    knot_ = log(coarse_error), power_ = power_of(verdict), knot_step_ = 1;
  }

  void draw_spread(Index end, const Vec& power) {
    for (Index k = knot_step_ - 1; k < lesser(end, h_); ++k) {
      spread[k] = fma(power, log_steps_[k] - log_steps_[knot_step_ - 1], knot_);
    }
  }

  void extend_spread(const Verdict& coarse, Index span, Index count) {
    constexpr double kLnScale = 1.0986122886681098;
    coarse_error = honest_error(coarse, change);
    const double trust = static_cast<double>(count) / static_cast<double>(count + 10);
    const Vec seen = (log(coarse_error * 1.15) - knot_) * (1 / kLnScale);
    const Vec power = clamp(mix(power_, seen, trust), 0.02, 1.2);
    draw_spread(span - 1, power);
    knot_ = fma(power, kLnScale, knot_), knot_step_ = span;
    power_ = mix(power, power_of(coarse), 0.5);
  }

  void finish_spread() {
    draw_spread(h_, power_);
    const Vec per_level =
        one_if(extent.low > -kRounding) / (abs(verdict.trends[fact::kSmoothed].level) + kRounding);
    for (Index k = 0; k < h_; ++k)
      spread[k] = exp(spread[k]) * sqrt(clamp(path[k] * per_level, 1, 4));
  }

  GREYFAST_INLINE static Vec noise_in(const Verdict& from) {
    using namespace fact;
    const Vec* const weights = from.weights;
    return min((weights[kSmoothed] + weights[kSmoothedDrift] + weights[kMean] + weights[kLine]) * 2,
               1);
  }

  // Means show a trend that noise hides. Each scale counts as far as the smoothing members have
  // found noise in the finer ones, and from about as far ahead as its means are long.
  void blend_coarser() {
    Vec say = noisiness = noise_in(verdict);
    const Vec* values = course_->values;
    Verdict coarse;
    for (Index span = kScale, n = course_->n; n / kScale >= kFewestMeans; span *= kScale) {
      values += n % kScale;
      n /= kScale;
      for (Index i = 0; i < n; ++i, values += kScale) {
        means_[i] = (values[0] + values[1] + values[2]) * (1.0 / kScale);
      }
      follow(values = means_, nullptr, n, coarse);
      const Index ahead = h_ / span + 2;
      project(coarse, ahead, coarse_path_, coarse_path_ + ahead, coarse_path_ + 2 * ahead);
      const double length = static_cast<double>(span), trust = n < 8 ? 0.7 : 1;
      for (Index k = 0; k < h_; ++k) {
        const Index halves = 2 * k + 1 - span, i = greater(halves, 0) / (2 * span);
        const double past =
            static_cast<double>(halves - 2 * span * i) / (2 * length);  // its centre
        const double step = static_cast<double>(k + 1);
        coarsest[k] = mix(coarse_path_[i], coarse_path_[i + 1], past);
        path[k] = mix(path[k], coarsest[k], say * (trust * step / (step + 0.75 * length)));
      }
      extend_spread(coarse, span, n);
      say = say * noise_in(coarse);
    }
  }

  // A series that has turned round before is not taken far beyond where it has been.
  void hold_back() {
    const Vec freedom = max(ramp(one_way, 0.38, 0.6), surge);
    for (Index k = 0; k < h_; ++k) {
      path[k] = mix(clamp(path[k], extent.low, extent.high), path[k], freedom);
    }
  }

  const Task& task_;
  const Course* course_;
  Buffer<Vec> scratch_;
  Buffer<double> log_steps_;
  Index h_ = -1, knot_step_;
  Vec *coarse_path_, *means_;
  Vec knot_, power_;
};

}  // namespace greyfast::GREYFAST_ISA
