#pragma once

#include <string>
#include <string_view>

namespace troupe::compiler {

/// Finds the known name that an unknown one most likely stands for.
class Suggestion {
public:
  explicit Suggestion(std::string_view wanted) : wanted_(wanted) {}

  /// `prefix` is what must be written before the name for it to be found.
  void consider(std::string_view name, std::string_view prefix = {});

  /// Empty if nothing was near enough.
  [[nodiscard]] const std::string& best() const { return best_; }

private:
  std::string_view wanted_;
  std::string best_;
  std::size_t cost_ = 0;
};

}  // namespace troupe::compiler
