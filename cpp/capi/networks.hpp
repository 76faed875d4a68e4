// Trains and runs networks in the caller's units, as python/greyfast/models/neural/bp.py does.
#pragma once

#include "capi/launch.hpp"
#include "greyfast.h"

namespace greyfast::capi {

// Tables laid end to end.
struct Examples {
  Matrix<const double> inputs;
  Matrix<const double> targets;  // for training only
  Span<const Index> offsets;

  Index count() const { return offsets.size - 1; }
};

// A network's options.
class Recipe {
 public:
  // Checks the network's form, which is all that prediction needs.
  explicit Recipe(const greyfast_network* network);
  void check_training() const;

  // How many numbers each table's model has.
  Index weight_count() const { return options_.restarts * shape().weight_count(); }
  Index scaling_count() const { return 2 * (options_.inputs + options_.outputs); }

  // A column of table i that varies by no more than rounding[i], if that is given, is constant.
  void train(const Examples& examples, const double* rounding, Matrix<double> weights,
             Matrix<double> scaling, std::uint8_t* status) const;

  void predict(Matrix<const double> weights, Matrix<const double> scaling, const Examples& examples,
               Matrix<double> out) const;

 private:
  Shape shape() const;
  double pass_cost(const Examples& examples) const;
  Table starting_weights() const;
  void improve(const Tables& tables, double cost, Span<const Index> order, Matrix<double> weights,
               const Log& log) const;

  const greyfast_network options_;
  std::vector<Index> sizes_;
};

}  // namespace greyfast::capi
