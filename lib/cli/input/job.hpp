// One frame, parsed and ready to search.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "cli/input/frame_source.hpp"
#include "cli/search_request.hpp"
#include "io/output/list_writer.hpp"

namespace nearcell::cli {

class TypeCensus;

/// Loading another frame reuses its memory.
class Job {
 public:
  explicit Job(const SearchRequest& request) : request(request) {}

  /// Throws FileError for a broken frame, and InputError for one that the request does not suit.
  void load(PendingJob pending, TypeCensus& types, Team& team);

  [[nodiscard]] const io::Frame& row_frame() const { return options.queries ? queries : frame; }

  [[nodiscard]] io::ListPiece piece_of(const detail::FlatView& rows) const {
    return {rows, number, row_frame().ids, frame.ids};
  }

  const SearchRequest& request;
  std::size_t number = 0;
  io::Frame frame;
  io::Frame queries;
  Points points;
  SearchOptions options;
  std::string periodic_axes;

  /// Where MPI ranks each hold a part of the frame: their number, and the sizes of the whole.
  struct Ranks {
    std::size_t count;
    std::size_t points;
    std::size_t queries;
  };
  std::optional<Ranks> ranks;

 private:
  void set_space();
  void check_file_cell() const;

  std::shared_ptr<const io::PendingFrame> loaded_queries_;
};

/// Runs `work`, and puts the file's name and the frame in the library's errors.
void within_frame(const SearchRequest& request, std::size_t number,
                  const std::function<void()>& work);

/// For the commands that look at one frame.
void with_first_frame(const SearchRequest& request, const std::function<void(const Job&)>& use);

}  // namespace nearcell::cli
