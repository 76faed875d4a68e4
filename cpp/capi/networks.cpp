#include "capi/networks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "capi/checks.hpp"
#include "capi/scaling.hpp"
#include "neural/prepare.hpp"

namespace greyfast::capi {

// The kernels take these options as they are.
static_assert(static_cast<int>(Activation::kPurelin) == GREYFAST_PURELIN);
static_assert(static_cast<int>(Trainer::kBayes) == GREYFAST_BAYES);

namespace {

constexpr Index kMostWeights = 1'000'000;
constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

bool all_finite(const double* begin, const double* end) {
  return std::all_of(begin, end, [](double x) { return std::isfinite(x); });
}

// The caller's tables, with their rows counted from the first table's.
struct GivenTables {
  Index first_row;
  std::vector<Index> offsets;
  Matrix<const double> inputs;

  GivenTables(const greyfast_tables* X, Index width) {
    const Index count = checked("X", X)->count;
    const auto layout = read_layout("a table's rows", count, X->rows, X->offsets, kMostCells);
    first_row = layout.start(0);
    for (Index i = 0; i <= count; ++i) offsets.push_back(layout.start(i) - first_row);
    inputs = rows_of("values", X->values, width);
  }

  template <class T>
  Matrix<T> rows_of(const char* name, T* data, Index width) const {
    const Index rows = offsets.back();
    return {checked(name, data, first_row + rows) + first_row * width, rows, width};
  }
};

}  // namespace

Recipe::Recipe(const greyfast_network* network) : options_(*checked("network", network)) {
  check_integer("inputs", options_.inputs, 1, kMostWeights);
  check_integer("outputs", options_.outputs, 1, kMostWeights);
  sizes_.push_back(options_.inputs);
  for (const Index units : options_.hidden) {
    if (units == 0 && sizes_.size() > 1) break;
    check_integer("hidden", units, 1, kMostWeights);
    sizes_.push_back(units);
  }
  sizes_.push_back(options_.outputs);
  check_integer("restarts", options_.restarts, 1, 1'000);
  check_integer("activation", options_.activation, GREYFAST_TANSIG, GREYFAST_PURELIN);
  check_integer("output", options_.output, GREYFAST_TANSIG, GREYFAST_PURELIN);
  check_integer("the number of weights in a network", shape().weight_count(), 1, kMostWeights);
}

void Recipe::check_training() const {
  const Index weights = shape().weight_count();
  check_integer("trainer", options_.trainer, GREYFAST_SGD, GREYFAST_BAYES);
  check_integer("init", options_.init, GREYFAST_NGUYEN_WIDROW, GREYFAST_POSITIVE);
  check_integer("scale", options_.scale, GREYFAST_UNSCALED, GREYFAST_STANDARD);
  check_integer("float32", options_.float32, 0, 1);
  check_integer("epochs", options_.epochs, 0, kMostEpochs);
  check_number("learning_rate", options_.learning_rate, 1e-300, kLargest);
  check_number("momentum", options_.momentum, 0, 0.9999);
  check_number("goal", options_.goal, 0, kLargest);
  check_number("validation", options_.validation, 0, 0.9);
  check_number("noise", options_.noise, 0, kLargest);
  if (options_.trainer >= GREYFAST_LM) {
    check_integer("the number of weights for this trainer", weights, 1, 2'000);
  }
  check_integer("generations", options_.generations, 0, 1'000'000);
  if (options_.generations == 0) return;
  check_integer("population", options_.population, 2, 10'000);
  check_integer("population times weights", options_.population * weights, 1, 100'000'000);
  check_number("mutation", options_.mutation, 0, 1);
}

Shape Recipe::shape() const {
  return {reading(sizes_), static_cast<Activation>(options_.activation),
          static_cast<Activation>(options_.output), options_.restarts};
}

double Recipe::pass_cost(const Examples& examples) const {
  return static_cast<double>(examples.inputs.rows) *
         static_cast<double>(5 * options_.restarts + weight_count() / 5);
}

// A row for each restart, which all tables share.
Table Recipe::starting_weights() const {
  Table starts(options_.restarts, shape().weight_count());
  launch(draw_starts, starts.rows, 0, options_.seed, starts);
  double* const end = starts[starts.rows];
  const double shift = options_.init == GREYFAST_POSITIVE;
  std::transform(starts.data, end, starts.data, [=](double drawn) { return (drawn + shift) / 2; });
  if (options_.init != GREYFAST_NGUYEN_WIDROW) return starts;

  const double reach = options_.scale == GREYFAST_STANDARD ? 2 : 1;
  const double flatness = options_.activation == GREYFAST_LOGSIG ? 2 : 1;
  for (Index restart = 0; restart < starts.rows; ++restart) {
    double* unit = starts[restart];
    for (std::size_t l = 1; l + 1 < sizes_.size(); ++l) {
      const Index inputs = sizes_[l - 1], units = sizes_[l];
      const double size = 0.7 / reach * std::pow(units, 1 / static_cast<double>(inputs)) * flatness;
      for (Index u = 0; u < units; ++u, unit += inputs + 1) {
        const double stretch = size / std::sqrt(std::inner_product(unit, unit + inputs, unit, 0.0));
        for (Index i = 0; i < inputs; ++i) unit[i] *= stretch;
        unit[inputs] *= 2 * size;
      }
    }
  }
  return starts;
}

void Recipe::improve(const Tables& tables, double cost, Span<const Index> order,
                     Matrix<double> weights, const Log& log) const {
  const greyfast_network& o = options_;
  const Training training{static_cast<Trainer>(o.trainer),
                          o.learning_rate,
                          o.momentum,
                          o.noise,
                          o.goal,
                          o.epochs,
                          o.seed,
                          o.float32 == 1};
  if (o.generations) {
    launch(lanes().evolve, order.size, cost * static_cast<double>(o.population * o.generations),
           shape(), training, Evolution{o.population, o.generations, o.mutation}, tables, order,
           weights, log);
  }
  if (o.epochs) {
    const Index passes = o.trainer >= GREYFAST_LM ? 6 + weights.columns / 5 : 2;
    launch(lanes().train, order.size, cost * static_cast<double>(passes * o.epochs), shape(),
           training, tables, order, weights, log);
  }
}

void Recipe::train(const Examples& examples, const double* rounding, Matrix<double> weights,
                   Matrix<double> scaling, std::uint8_t* status) const {
  const Index count = examples.count(), restarts = options_.restarts;
  const auto rows = [&](Index i) { return examples.offsets[i + 1] - examples.offsets[i]; };
  std::vector<Index> training_rows(count);
  for (Index i = 0; i < count; ++i) {
    const auto share = std::llrint(options_.validation * static_cast<double>(rows(i)));
    const Index held_out = options_.validation > 0 ? greater(1, lesser(share, rows(i) - 1)) : 0;
    training_rows[i] = greater(0, rows(i) - held_out);
  }
  const Scaling found = find_scaling(options_, examples, reading(training_rows), rounding, scaling);

  const Table starts = starting_weights();
  std::vector<Index> order;
  for (Index i = 0; i < count; ++i) {
    const bool finite = all_finite(found.center[i], found.center[i + 1]);
    status[i] = training_rows[i] == 0 ? kTooShort : finite ? kOk : kNotFinite;
    std::copy_n(starts.data, weights.columns, weights[i]);
    for (Index r = 0; r < restarts && status[i] == kOk; ++r) order.push_back(i * restarts + r);
  }
  // Tables of like length go together, because they share SIMD lanes.
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return rows(a / restarts) > rows(b / restarts); });

  std::vector<Index> steps(count * restarts);
  std::vector<std::uint8_t> stop(count * restarts);
  improve({examples.inputs, examples.targets, examples.offsets, reading(training_rows),
           reading(found.center), reading(found.gain)},
          pass_cost(examples), reading(order), {weights.data, count * restarts, starts.columns},
          {writing(steps), writing(stop), {}, {}});
  for (const Index network : order) {
    if (stop[network] == kDiverged) status[network / restarts] = GREYFAST_DIVERGED;
  }
  for (Index i = 0; i < count; ++i) {
    // A saturated unit can hide an infinite weight from the error.
    if (status[i] == kOk && !all_finite(weights[i], weights[i + 1])) status[i] = GREYFAST_DIVERGED;
    if (status[i] != kOk) std::fill(weights[i], weights[i + 1], kMissing);
  }
}

void Recipe::predict(Matrix<const double> weights, Matrix<const double> scaling,
                     const Examples& examples, Matrix<double> out) const {
  if (out.rows == 0) return;
  const Index inputs = options_.inputs, restarts = options_.restarts;
  // The kernel reads only the inputs' centres and gains, which lead each row of the scaling.
  const Matrix<const double> gain{scaling.data + inputs, scaling.rows, scaling.columns};
  launch(lanes().predict, out.rows,
         pass_cost(examples) + 2 * static_cast<double>(weights.rows * weights.columns), shape(),
         Tables{examples.inputs, {}, examples.offsets, {}, scaling, gain},
         Matrix<const double>{weights.data, weights.rows * restarts, weights.columns / restarts},
         out);
  for (Index i = 0; i < examples.count(); ++i) {
    const double* const center = scaling[i] + 2 * inputs;
    const double* const spread = center + out.columns;
    for (Index row = examples.offsets[i]; row < examples.offsets[i + 1]; ++row) {
      for (Index j = 0; j < out.columns; ++j) out[row][j] = center[j] + spread[j] * out[row][j];
    }
  }
}

}  // namespace greyfast::capi

using namespace greyfast;
using namespace greyfast::capi;

int greyfast_network_defaults(int32_t kind, int64_t inputs, int64_t outputs,
                              greyfast_network* out_network) {
  return guarded([&] {
    check_integer("kind", kind, GREYFAST_BP, GREYFAST_GABP);
    check_integer("inputs", inputs, 1, kMostWeights);
    check_integer("outputs", outputs, 1, kMostWeights);
    const Index units = kind == GREYFAST_GABP ? 8 : std::lround(std::sqrt(inputs + outputs)) + 5;
    const bool bayes = kind == GREYFAST_BP && units * (inputs + outputs + 1) + outputs <= 1'000;
    greyfast_network& network = *checked("out_network", out_network) = {};
    network.inputs = inputs;
    network.outputs = outputs;
    network.hidden[0] = units;
    network.restarts = bayes ? 3 : 1;
    network.activation = GREYFAST_TANSIG;
    network.output = GREYFAST_PURELIN;
    network.trainer = bayes ? GREYFAST_BAYES : kind == GREYFAST_BP ? GREYFAST_RPROP : GREYFAST_SGD;
    network.init = GREYFAST_NGUYEN_WIDROW;
    network.scale = bayes ? GREYFAST_STANDARD : GREYFAST_RANGE;
    network.epochs = bayes ? 35 : 1'000;
    network.learning_rate = 0.01;
    network.goal = 1e-4;
    network.generations = kind == GREYFAST_GABP ? 100 : 0;
    network.population = 50;
    network.mutation = 0.09;
  });
}

int greyfast_network_size(const greyfast_network* network, int64_t* out_weight_count,
                          int64_t* out_scaling_count) {
  return guarded([&] {
    const Recipe recipe(network);
    *checked("out_weight_count", out_weight_count) = recipe.weight_count();
    *checked("out_scaling_count", out_scaling_count) = recipe.scaling_count();
  });
}

int greyfast_network_train(const greyfast_network* network, const greyfast_tables* X,
                           const double* y, double* out_weights, double* out_scaling,
                           uint8_t* out_status) {
  return guarded([&] {
    const Recipe recipe(network);
    recipe.check_training();
    const GivenTables given(X, network->inputs);
    const Index count = X->count;
    recipe.train({given.inputs, given.rows_of("y", y, network->outputs), reading(given.offsets)},
                 nullptr,
                 {checked("out_weights", out_weights, count), count, recipe.weight_count()},
                 {checked("out_scaling", out_scaling, count), count, recipe.scaling_count()},
                 checked("out_status", out_status, count));
  });
}

int greyfast_network_predict(const greyfast_network* network, const double* weights,
                             const double* scaling, const greyfast_tables* X, double* out_y,
                             uint8_t* out_status) {
  return guarded([&] {
    const Recipe recipe(network);
    const GivenTables given(X, network->inputs);
    const Index count = X->count;
    const Matrix<const double> models{checked("weights", weights, count), count,
                                      recipe.weight_count()};
    const Matrix<const double> scales{checked("scaling", scaling, count), count,
                                      recipe.scaling_count()};
    const Matrix<double> out = given.rows_of("out_y", out_y, network->outputs);
    checked("out_status", out_status, count);
    recipe.predict(models, scales, {given.inputs, {}, reading(given.offsets)}, out);

    for (Index i = 0; i < count; ++i) {
      const Index begin = given.offsets[i], end = given.offsets[i + 1];
      const bool sound = all_finite(given.inputs[begin], given.inputs[end]) &&
                         all_finite(models[i], models[i + 1]) &&
                         all_finite(scales[i], scales[i + 1]);
      out_status[i] = !sound ? kNotFinite : all_finite(out[begin], out[end]) ? kOk : kOverflow;
      if (out_status[i] != kOk) std::fill(out[begin], out[end], kMissing);
    }
  });
}
