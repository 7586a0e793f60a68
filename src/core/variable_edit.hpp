#pragma once

// The host's writes to variables.

#include <cstdint>
#include <map>
#include <string>

#include <boost/container/small_vector.hpp>

#include <troupe/value.hpp>

#include "core/journal_writer.hpp"
#include "core/setup.hpp"
#include "vm/state.hpp"

namespace troupe::detail {

/// One request's writes, to be made all together or not at all. A flow's may need the world too, and then this travels
/// there and back.
struct VariableEdit {
  enum class Operation : std::uint8_t { Set, Add, Subtract };
  using Changes = boost::container::small_vector<vm::Change, 1>;

  struct Write {
    std::string variable;
    Value value;
  };

  static VariableEdit of(std::string variable, Value value, Operation operation = Operation::Set);
  static VariableEdit of(std::map<std::string, Value> values);

  /// Throws `UnknownName` for a variable that the story lacks.
  [[nodiscard]] bool writes_to(const Setup& setup, Scope scope) const;
  /// Works out what the writes to one scope would change, and changes nothing. Throws if one does not fit.
  Changes work_out(const Setup& setup, Scope scope, const vm::State& state);

  boost::container::small_vector<Write, 1> writes;  ///< No two name one variable.
  Operation operation = Operation::Set;
  Value result = {};                              ///< What adding or subtracting came to.
  Changes local = {};                             ///< Worked out, and not yet made.
  JournalWriter::Place* journal_place = nullptr;  ///< Reserved by its commit.
};

/// Makes changes that an edit has worked out.
void apply_changes(const Setup& setup, vm::State& state, const VariableEdit::Changes& changes);

/// A value of the host's, as it is to be stored over `current`. Throws if the variable is not meant for such a value.
vm::Value value_for_variable(const Setup& setup, std::uint32_t global, const vm::Value& current, const Value& value);

}  // namespace troupe::detail
