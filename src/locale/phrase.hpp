#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <boost/container/small_vector.hpp>

#include "locale/message.hpp"
#include "vm/notes.hpp"

namespace troupe::locale {

struct Phrase;
using Phrases = std::vector<Phrase>;

/// What one slot or select held.
struct Filling {
  std::uint32_t branch = none;  ///< A select's.
  bool filled = false;          ///< A slot's output ran.
  vm::NotedValue value = {};
  std::string_view variables = {};  ///< As they were then.
  Phrases printed;                  ///< By the functions that it called, before its value.
};

/// One saying of one message, within a text in the source language.
struct Phrase {
  MessageId message = none;
  std::string_view span = {};  ///< Its part of the text, without white space at either end.
  boost::container::small_vector<Filling, 2> fillings = {};  ///< By argument.
  std::string_view variables = {};
  bool whole = true;          ///< If not, its message runs on in another line.
  bool space_before = false;  ///< Its own text starts with white space, which a function's caller relies on.
  bool space_after = false;
};

/// From the start of one view to the end of another, in the same text.
inline std::string_view spanning(std::string_view first, std::string_view last) {
  return {std::to_address(first.begin()), std::to_address(last.end())};
}

}  // namespace troupe::locale
