// The map from the caller's units to a network's; see python/greyfast/models/neural/scaling.py.
#pragma once

#include "capi/networks.hpp"

namespace greyfast::capi {

// In the form that the training kernels take. A table that is not finite has a NaN in `center`.
struct Scaling {
  Table center, gain;
};

// Finds each table's scaling from its training rows, and writes it to `out` in the public form.
Scaling find_scaling(const greyfast_network& network, const Examples& examples,
                     Span<const Index> training_rows, const double* rounding, Matrix<double> out);

}  // namespace greyfast::capi
