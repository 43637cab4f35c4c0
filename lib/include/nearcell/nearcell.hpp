// All of nearcell's C++ interface.
#pragma once

#include "nearcell/batch.hpp"
#include "nearcell/cell.hpp"
#include "nearcell/cutoff.hpp"
#include "nearcell/errors.hpp"
#include "nearcell/exclusions.hpp"
#include "nearcell/executor.hpp"
#include "nearcell/grid.hpp"
#include "nearcell/lists.hpp"
#include "nearcell/options.hpp"
#include "nearcell/points.hpp"
#include "nearcell/search.hpp"
#include "nearcell/settings.hpp"
#include "nearcell/shift.hpp"
#include "nearcell/stream.hpp"
#include "nearcell/verlet.hpp"
#include "nearcell/visitor.hpp"
