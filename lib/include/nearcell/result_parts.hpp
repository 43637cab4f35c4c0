// What the result classes are made of. With these they can be moved, and are then empty.
#pragma once

#include <memory>
#include <utility>

namespace nearcell::detail {

template <class View>
struct EmptiedByMove : View {
  EmptiedByMove() = default;
  EmptiedByMove(EmptiedByMove&& other) noexcept { *this = std::move(other); }
  EmptiedByMove& operator=(EmptiedByMove&& other) noexcept {
    show(std::exchange<View>(other, {}));
    return *this;
  }

  void show(const View& view) { static_cast<View&>(*this) = view; }
};

/// Owns something that only the library knows the definition of.
template <class T>
class Opaque {
 public:
  void create_once() {
    if (!value_) value_ = {new T(), [](T* value) { delete value; }};
  }

  T& operator*() const { return *value_; }
  T* operator->() const { return value_.get(); }

 private:
  std::unique_ptr<T, void (*)(T*)> value_{nullptr, nullptr};
};

}  // namespace nearcell::detail
