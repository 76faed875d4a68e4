#include "capi/grey.hpp"

#include <cmath>
#include <iterator>
#include <limits>

#include "capi/checks.hpp"

namespace greyfast::capi {

namespace {

constexpr double kSearched = std::numeric_limits<double>::quiet_NaN();

struct Kind {
  Form form;
  Status breakdown = kOverflow;
};

// By greyfast_grey_kind, whose numbers are published: a new kind goes at the end.
constexpr Kind kKinds[] = {
    {Form::kExponential},       // GM11
    {Form::kDiscrete},          // DGM11
    {Form::kNonHomogeneous},    // NDGM11
    {Form::kBernoulli, kPole},  // VERHULST
    {Form::kBernoulli, kPole},  // NGBM11
    {Form::kFractional},        // FGM11
    {Form::kSecondOrder},       // GM21
    {Form::kSecondOrderDecay},  // DGM21
    {Form::kQuadratic},         // QUADRATIC_GM
    {Form::kNeural},            // NEURAL_GM11
    {Form::kDriven},            // GM1N
    {Form::kConvolution},       // GMC1N
};

Kind read_kind(Index kind) {
  check_integer("kind", kind, 0, static_cast<Index>(std::size(kKinds)) - 1);
  return kKinds[kind];
}

void read_options(const greyfast_grey& model, GreySpec& spec) {
  switch (model.kind) {
    case GREYFAST_GM11: return check_number("alpha", spec.parameter = model.alpha, 0, 1);
    case GREYFAST_VERHULST: spec.parameter = 2; return;
    case GREYFAST_NGBM11:
      require(model.power != 1, "power cannot be 1, where a and b cannot be told apart");
      if (!std::isnan(spec.parameter = model.power)) check_number("power", model.power, -5, 5);
      return;
    case GREYFAST_FGM11:
      if (!std::isnan(spec.parameter = model.order)) check_number("order", model.order, 0, 10);
      return;
    case GREYFAST_NEURAL_GM11:
      check_number("learning_rate", spec.parameter = model.learning_rate, 1e-300, kLargest);
      return check_integer("epochs", spec.epochs = model.epochs, 0, kMostEpochs);
    case GREYFAST_GMC1N:
      spec.midpoint = model.midpoint == 1;
      return check_integer("midpoint", model.midpoint, 0, 1);
  }
}

// As `_cost` in python/greyfast/kernels/grey.py.
double cost_of(const GreySpec& spec, const Panel<const double>& series, Index h) {
  const auto steps = static_cast<double>(size_of(series) + series.count * h);
  if (spec.form == Form::kExponential) return steps;
  const Index passes = spec.form == Form::kNeural ? 40 : std::isnan(spec.parameter) ? 120 : 1;
  const double cost = steps * static_cast<double>(passes * (3 + spec.drivers * spec.drivers));
  if (spec.form != Form::kFractional) return cost;
  Index longest = series.offsets ? 0 : series.width;  // each step sums over all those before it
  for (Index i = 0; series.offsets && i < series.count; ++i) {
    longest = greater(longest, series.length(i));
  }
  return cost * (1 + static_cast<double>(longest + h) / 20);
}

}  // namespace

GreySpec read_grey(const greyfast_grey* model, Index drivers) {
  const auto [form, breakdown] = read_kind(checked("model", model)->kind);
  check_integer("accumulated", model->accumulated, 0, 1);
  require(!facts_of(form).driven || drivers, "this model needs greyfast_forecast_driven");
  require(facts_of(form).driven || !drivers, "this model takes no drivers");
  const Index count = coefficient_count(form, drivers), shortest = drivers ? count - 1 : 4;
  GreySpec spec{form, shortest, count, model->accumulated == 1, 0, drivers, breakdown, 0, false};
  read_options(*model, spec);
  return spec;
}

Index longest_for(const GreySpec& spec) {
  return spec.form == Form::kFractional ? 10'000 : kMostReadings;
}

GreyFit::GreyFit(const GreySpec& spec, Grid& grid, Panel<const double> drivers)
    : spec_(spec), grid_(grid), drivers_(drivers), coefficients_(grid.count, spec.coefficients) {
  const Panel<const double> series = grid.series.reading();
  std::vector<std::uint8_t> status(grid.count);
  launch_by_lane(lanes().grey_fit, grid.count, cost_of(spec, series, spec.coefficients), spec,
                 series, drivers, coefficients_, Matrix<double>{}, writing(status));
  grid.note(status);
}

Ragged GreyFit::fitted() const {
  Ragged values{{}, grid_.series.offsets};
  path({}, true, values.writing());
  return values;
}

Table GreyFit::ahead(Matrix<const double> future) const {
  Table values(grid_.count, grid_.steps);
  path(future, false, {values.data, nullptr, values.columns, values.rows});
  return values;
}

void GreyFit::path(Matrix<const double> future, bool in_sample, Panel<double> out) const {
  const Panel<const double> series = grid_.series.reading();
  GreySpec settled = spec_;  // a path repeats no search
  settled.parameter = 0;
  launch_by_lane(lanes().grey_path, grid_.count, cost_of(settled, series, out.width), spec_, series,
                 drivers_, future, reading(coefficients_), in_sample, out);
}

}  // namespace greyfast::capi

using namespace greyfast;
using namespace greyfast::capi;

int greyfast_grey_defaults(int32_t kind, greyfast_grey* out_model) {
  return guarded([&] {
    read_kind(kind);
    greyfast_grey& model = *checked("out_model", out_model) = {};
    model.kind = kind;
    model.accumulated = kind == GREYFAST_VERHULST;
    model.alpha = 0.5;
    model.power = model.order = kSearched;
    model.learning_rate = 1;
    model.epochs = 200;
  });
}

int greyfast_forecast_grey(const greyfast_grey* model, const greyfast_series* series, int64_t h,
                           double* out_forecast, uint8_t* out_status) {
  return guarded([&] {
    const GreySpec spec = read_grey(model, 0);
    const Batch batch(series, h, out_forecast, out_status, longest_for(spec));
    if (batch.times) {
      batch.mark_all();
    } else {  // one pass over the caller's memory, which marks the series with gaps
      launch_by_lane(lanes().grey_fit, batch.series.count, cost_of(spec, batch.series, h), spec,
                     batch.series, Panel<const double>{}, Matrix<double>{}, batch.forecast,
                     batch.status);
    }
    for_each_grid(batch, {spec.shortest},
                  [&](Grid& grid) { grid.deliver(GreyFit(spec, grid).ahead(), spec.breakdown); });
  });
}

int greyfast_forecast_driven(const greyfast_grey* model, const greyfast_series* series,
                             int64_t drivers, const double* X, const double* X_future, int64_t h,
                             double* out_forecast, uint8_t* out_status) {
  return guarded([&] {
    check_integer("drivers", drivers, 1, kMostDrivers);
    const GreySpec spec = read_grey(model, drivers);
    const Batch batch(series, h, out_forecast, out_status, longest_for(spec));
    const Index count = batch.series.count, readings = batch.series.start(count);
    const Matrix<const double> past{checked("X", X, readings), readings, drivers};
    const Matrix<const double> future{checked("X_future", X_future, count), count * h, drivers};
    batch.mark_all();
    for_each_grid(batch, {spec.shortest, 1 + drivers}, [&](Grid& grid) {
      const auto [on_grid, ahead] = grid.drivers(past, future);
      grid.deliver(GreyFit(spec, grid, on_grid.reading()).ahead(reading(ahead)), spec.breakdown);
    });
  });
}
