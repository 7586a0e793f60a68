#pragma once

#include <span>
#include <string>

#include <troupe/story.hpp>

namespace troupe::checker {

/// The name of the function that works out one of the assertions.
std::string assertion_function(std::size_t index);

/// The story with a function added for each assertion, whether it came from source or from JSON. It shares the story's
/// nodes, so that must outlive it. Throws `InvalidArgument` for an assertion that does not compile.
Story with_assertions(const Story& story, std::span<const std::string> assertions);

}  // namespace troupe::checker
