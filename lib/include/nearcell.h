// The C interface under its short name, so that the C++ headers stay out of the include path.
#pragma once

#include "nearcell/nearcell.h"
