#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "save/field.hpp"
#include "save/places.hpp"
#include "save/writer.hpp"

namespace troupe::save {

/// Turns one save's values into those of the story that is loading it.
class Translator {
public:
  /// `save` has the tables. It must outlive this, and so must the rest.
  Translator(const Stage& stage, const Field& save, const HostRenames& renames);
  ~Translator();

  /// Throws `Lost`, or `Limit` for a value past one.
  vm::Value value(const Field& saved);
  vm::Value value(const Value& plain);
  /// Throws `Lost`.
  ContainerId container(const Field& id);

  // Values as they are carried: by this story's names, where it has them.
  [[nodiscard]] Value plain(const vm::Value& value);
  Value respelt(const Value& plain);

  /// For what the save carries from the story with this digest.
  Translator& earlier(const Field& digest);

  const Stage& stage;
  const story::Program& program;
  const Field& save;
  Places places;
  std::vector<std::string> missing_items;  ///< The list items that the latest value had, and the story lacks.

private:
  struct Earlier;

  vm::Value nested(const Field& saved, std::uint32_t depth);
  vm::Value string(const Field& saved, vm::Type type = vm::Type::String) const;
  std::uint32_t find_renamed(std::string_view name, const auto& find);
  story::ItemId find_item(std::string_view name);
  vm::Value list(const Field& saved);
  vm::Value reference(std::string_view type, const Field& saved);
  vm::Value collection(vm::Type type, const Field& members, std::uint32_t depth, vm::Value head = {});

  const HostRenames& renames_;
  std::size_t items_ = 0;  // In the value being read.
  std::map<std::string_view, std::unique_ptr<Earlier>> earlier_;
};

}  // namespace troupe::save
