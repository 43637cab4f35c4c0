#pragma once

#include "search/radius/radius_context.hpp"

namespace nearcell {

/// Roughly how many entries the context's images give the full list, from at least `samples` of the
/// queries and a sample of each leaf. Stops sampling once the estimate is sure to pass `enough`.
double estimate_entries(const RadiusContext& context, std::size_t samples, double enough,
                        Team& team);

}  // namespace nearcell
