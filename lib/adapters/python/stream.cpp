#include "stream.hpp"

#include "nearcell/stream.hpp"
#include "results.hpp"

namespace nearcell::python {

namespace {

class Pieces {
 public:
  Pieces(Systems input, const Cutoff& cutoff, std::int64_t k, SearchOptions options,
         const Resources& resources)
      : input_(std::move(input)),
        is_nearest_(k > 0),
        options_(std::move(options)),
        resources_(resources),
        runner_(resources),
        stream_(runner_.settings()) {
    if (input_.is_batch())
      throw InputError("a batch cannot come in pieces; search fewer systems at a time");
    is_nearest_ ? stream_.nearest(input_.points(), k, options_)
                : stream_.within(input_.points(), cutoff, options_);
  }

  nb::object next() {
    // Another thread, or a signal handler, may come here while the search is without the GIL.
    if (std::exchange(is_running_, true))
      throw InputError("the next piece is already being searched for");
    const std::unique_ptr<bool, void (*)(bool*)> ended(&is_running_,
                                                       [](bool* flag) { *flag = false; });
    return is_nearest_ ? next_of<NearestList>() : next_of<CsrList>();
  }

 private:
  template <class List>
  nb::object next_of() {
    Result<List> result(input_.rows(), options_);
    bool has_piece = false;
    runner_.run([&] { has_piece = stream_.next(result.list()); });
    if (!has_piece) throw nb::stop_iteration();
    const std::size_t first = result.list().first_row();
    const nb::slice rows(first, first + result.list().size());
    return nb::make_tuple(rows, std::move(result).to_python(input_.points().size(), resources_));
  }

  Systems input_;
  bool is_nearest_;
  SearchOptions options_;
  Resources resources_;
  Runner runner_;
  Stream stream_;
  bool is_running_ = false;
};

}  // namespace

nb::object frozen(nb::handle points) {
  if (points.is_none() || nb::isinstance<FixedGrid>(points)) return nb::borrow(points);
  return Array::strided_reals(points, "points").object().attr("copy")();
}

nb::object pieces_of(Systems input, const Cutoff& cutoff, std::int64_t k,
                     const SearchOptions& options, const Resources& resources) {
  return nb::cast(new Pieces(std::move(input), cutoff, k, options, resources),
                  nb::rv_policy::take_ownership);
}

void bind_stream(nb::module_& module) {
  nb::class_<Pieces>(module, "_Pieces")
      .def("__iter__", [](nb::handle self) { return nb::borrow(self); })
      .def("__next__", &Pieces::next);
}

}  // namespace nearcell::python
