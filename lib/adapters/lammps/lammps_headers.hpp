// The headers of LAMMPS, made to compile with the system's {fmt}.
//
// LAMMPS is built with a private copy of {fmt} that Debian does not install, so only its overloads
// that take a finished std::string can be called from here.
#pragma once

#include <fmt/format.h>

#if FMT_VERSION >= 90000
namespace fmt {
/// Version 9 dropped this, but the formatting overloads still name it.
template <class... Args, class... Values>
format_args make_args_checked(const Values&...) = delete;
}  // namespace fmt
#endif

#include <atom.h>
#include <comm.h>
#include <domain.h>
#include <error.h>
#include <input.h>
#include <lammps.h>
#include <lmppython.h>
#include <neigh_list.h>
#include <neighbor.h>
