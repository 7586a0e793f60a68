#pragma once

// Saves that C# ink and inkjs wrote. They name places by number, so they are sure to fit only the story that wrote
// them.

#include <functional>
#include <string>

#include <troupe/turn.hpp>

#include "save/cells.hpp"
#include "save/field.hpp"
#include "save/identities.hpp"

namespace troupe::save {

enum class InkFlows : std::uint8_t { All, Current };

struct ImportedSave {
  std::string json;  ///< The same state in Troupe's format: a world's for all flows, else a flow's.
  Findings findings;
};

ImportedSave import_ink_save(const Identities& identities, const Field& save, InkFlows flows);

/// One flow of such a save.
struct InkFlow {
  [[nodiscard]] Status status() const;

  std::string_view key;  ///< Empty for the default flow.
  Field state;
  std::string_view stack_name;
};

/// Calls `visit` with the current flow, and then with the others.
void for_each_ink_flow(const Field& save, const std::function<void(const InkFlow&)>& visit);

}  // namespace troupe::save
