// nearcell.VerletList, whose updates take turns.
#include <mutex>

#include "bindings.hpp"
#include "docstrings.hpp"
#include "inputs.hpp"
#include "parallel/executors.hpp"
#include "results.hpp"
#include "scalars.hpp"

namespace nearcell::python {

namespace {

using nb::handle;
using namespace nb::literals;

/// A lock that is taken and given back under the GIL, and that reports what would be a deadlock.
class UpdateLock {
 public:
  void lock() {
    if (callers_ > 0 && fork_depth_ != fork_depth())
      throw InputError("this VerletList was being updated when the process forked; make a new one");
    if (holder_ == std::this_thread::get_id())
      throw InputError("a signal handler cannot update the VerletList that it interrupted");
    ++callers_;
    fork_depth_ = fork_depth();
    if (!mutex_.try_lock()) {
      const WithoutGil released;
      mutex_.lock();
    }
    holder_ = std::this_thread::get_id();
  }

  void unlock() {
    holder_ = {};
    --callers_;
    mutex_.unlock();
  }

 private:
  std::mutex mutex_;
  // Guarded by the GIL.
  std::thread::id holder_;
  int callers_ = 0;
  int fork_depth_ = 0;
};

class SharedVerletList {
 public:
  SharedVerletList(handle radius, handle skin, handle half, handle inclusive, handle include_self,
                   handle shifts, handle distances, handle vectors, handle dtype, handle exclusions,
                   handle threads, handle memory_limit, handle entry_limit)
      : cutoff_(cutoff_from(radius)),
        options_(options_from({nb::none(), half, inclusive, include_self, exclusions, shifts,
                               distances, vectors, dtype})),
        resources_(resources_from(threads, memory_limit, entry_limit)),
        runner_(resources_),
        list_(cutoff_, real_from(skin, "skin"), options_, runner_.settings()) {}

  nb::object update(handle points, handle cell, handle periodic, handle padded, handle types,
                    handle radii) {
    const Space space = space_from(cell, periodic);
    PointArray set(points, "points", dimension_of(space));
    set.set_types(types, "types", cutoff_);
    set.set_radii(radii, "radii", cutoff_);
    const bool wants_padded = flag_from(padded, "padded");

    Result<CsrList> result(set.points().size(), options_);
    {
      const std::scoped_lock lock(lock_);
      runner_.run([&] {
        if (!wants_padded) return list_.update_exact(set.points(), space, result.list());
        list_.update(set.points(), space, result.list());
      });
      rebuilds_ = list_.rebuilds();
    }
    return std::move(result).to_python(set.points().size(), resources_);
  }

  [[nodiscard]] std::uint64_t rebuilds() const { return rebuilds_; }

 private:
  Cutoff cutoff_;
  SearchOptions options_;
  Resources resources_;
  Runner runner_;
  VerletList list_;
  UpdateLock lock_;
  std::uint64_t rebuilds_ = 0;  // A copy that can be read while another thread updates.
};

}  // namespace

void bind_verlet_list(nb::module_& module) {
  const auto none = nb::none();
  nb::class_<SharedVerletList>(module, "VerletList", nb::is_final(), docstrings::kVerletList)
      .def(nb::init<handle, handle, handle, handle, handle, handle, handle, handle, handle, handle,
                    handle, handle, handle>(),
           "radius"_a.none(), "skin"_a.none(), nb::kw_only(), "half"_a = false,
           "inclusive"_a = false, "include_self"_a = false, "shifts"_a = false,
           "distances"_a = false, "vectors"_a = false, "dtype"_a = none, "exclusions"_a = none,
           "threads"_a = none, "memory_limit"_a = none, "entry_limit"_a = none)
      .def("update", &SharedVerletList::update, "points"_a.none(), nb::kw_only(), "cell"_a = none,
           "periodic"_a = none, "padded"_a = false, "types"_a = none, "radii"_a = none,
           docstrings::kVerletUpdate)
      .def_prop_ro("rebuilds", &SharedVerletList::rebuilds,
                   "How many updates found the skin used up. The first counts too.");
}

}  // namespace nearcell::python
