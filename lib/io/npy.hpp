// Writes NumPy's .npy format.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "io/output/output.hpp"

namespace nearcell::io {

/// The header of an array of `count` numbers, whose shape ends in `row_shape`. Its length does not
/// depend on `count`.
std::string npy_header(char kind, std::size_t bytes, std::size_t count,
                       std::span<const std::size_t> row_shape);

/// Writes an array whose length is known only at the end.
template <class T>
class NpyWriter {
 public:
  explicit NpyWriter(OutputFile file, std::vector<std::size_t> row_shape = {})
      : file_(std::move(file)), row_shape_(std::move(row_shape)) {
    file_.write(header());
  }

  /// Leaves room for what another writer of the same file appends.
  void skip(std::size_t count) {
    file_.skip(count * sizeof(T));
    count_ += count;
  }

  void append(std::span<const T> values) {
    file_.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    count_ += values.size();
  }

  void append(T value) { append({&value, 1}); }

  void close() {
    file_.rewind();
    file_.write(header());
    file_.close();
  }

 private:
  [[nodiscard]] std::string header() const {
    return npy_header(std::is_integral_v<T> ? 'i' : 'f', sizeof(T), count_, row_shape_);
  }

  OutputFile file_;
  std::vector<std::size_t> row_shape_;
  std::size_t count_ = 0;
};

}  // namespace nearcell::io
