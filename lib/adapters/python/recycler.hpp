// Keeps searchers and the memory of freed results for the next call.
//
// Python asks for fresh arrays every time, and faulting in fresh pages can cost more than the
// search. What is kept is bounded in size, and anything large goes back to the system after a few
// seconds without use. Every function may be called from any thread, with or without the GIL.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace nearcell::python {

/// Objects with equal keys have the same type, and can stand in for each other.
struct ReuseKey {
  enum class Kind { kSearcher, kCsrList, kNearestList, kBytes };

  Kind kind;
  int size_class;
  std::array<std::uint64_t, 3> details{};

  bool operator==(const ReuseKey&) const = default;
};

/// Counts of points within a factor of two share a class, and so do all small counts.
inline int size_class_of(std::size_t points) { return std::bit_width(points / 1024); }

/// An object whose buffers grow to its largest use and never shrink.
class Reusable {
 public:
  explicit Reusable(const ReuseKey& key) : key_(key) {}
  Reusable(const Reusable&) = delete;
  Reusable& operator=(const Reusable&) = delete;
  virtual ~Reusable() = default;

  /// Call after each use, with about the memory that it needed.
  void note_use(std::size_t bytes);

  [[nodiscard]] const ReuseKey& key() const { return key_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// How many uses in a row, up to the last, needed under half of the memory.
  [[nodiscard]] int wasteful_uses() const { return wasteful_uses_; }

 private:
  ReuseKey key_;
  std::size_t bytes_ = 0;
  int wasteful_uses_ = 0;
};

/// The idle object with this key that was used last, or null.
std::unique_ptr<Reusable> take_idle(const ReuseKey& key);

/// An idle object, or else a new T(key, arguments...).
template <class T, class... Arguments>
std::unique_ptr<T> reuse_or_make(const ReuseKey& key, const Arguments&... arguments) {
  if (auto idle = take_idle(key)) return std::unique_ptr<T>(static_cast<T*>(idle.release()));
  return std::make_unique<T>(key, arguments...);
}

/// Keeps the object if it is worth keeping, and otherwise frees it.
void recycle(std::unique_ptr<Reusable> object) noexcept;

/// Frees everything that is idle, and returns about how many bytes that was.
std::size_t release_idle() noexcept;

}  // namespace nearcell::python
