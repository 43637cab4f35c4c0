#include "cli/input/frame_selection.hpp"

#include <algorithm>

#include "io/file_error.hpp"
#include "io/text/text.hpp"
#include "nearcell/errors.hpp"

namespace nearcell::cli {

FrameSelection::FrameSelection(std::string_view text) {
  slices_.clear();
  const auto refuse = [](std::string_view item) {
    throw InputError(message(io::excerpt(item), " is not a frame's number from 0, 'last', ",
                             "or a range of some frames such as 0:100 or 0:100:10"));
  };
  for (const std::string_view item : io::split(text, ", ")) {
    if (item == "last" || item == "-1") {
      last_ = true;
      continue;
    }
    Slice slice;
    std::string_view rest = item;
    for (std::size_t* part : {&slice.start, &slice.stop, &slice.step}) {
      const std::string_view number = rest.substr(0, rest.find(':'));
      if (!number.empty() && !io::parse_count(number)) refuse(item);
      *part = io::parse_count(number).value_or(*part);
      rest.remove_prefix(std::min(number.size() + 1, rest.size()));
    }
    if (!item.contains(':')) {
      slice.stop = slice.start + 1;
      highest_named_ = std::max(highest_named_.value_or(0), slice.start);
    }
    if (!rest.empty() || slice.step == 0 || slice.stop <= slice.start) refuse(item);
    slices_.push_back(slice);
  }
  if (slices_.empty() && !last_) refuse(text);
}

bool FrameSelection::contains(std::size_t frame) const {
  return std::ranges::any_of(slices_, [&](const Slice& slice) {
    return frame >= slice.start && frame < slice.stop && (frame - slice.start) % slice.step == 0;
  });
}

bool FrameSelection::reaches(std::size_t frame) const {
  return last_ ||
         std::ranges::any_of(slices_, [&](const Slice& slice) { return frame < slice.stop; });
}

}  // namespace nearcell::cli
