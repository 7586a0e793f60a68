#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch.hpp>

#include <troupe/testing.hpp>
#include <troupe/troupe.hpp>

namespace troupe::test {

using testing::pick;
using testing::TestRuntime;

inline Story ink(std::string_view source) { return Story::from_source(source); }

/// The code of the error that `call` throws or answers with, or "none".
std::string failure_of(auto call) {
  try {
    if constexpr (requires { call().get(); })
      call().get();
    else
      call();
  } catch (const Error& error) {
    return std::string(to_string(error.code()));
  }
  return "none";
}

inline std::vector<std::string> choice_texts(const Turn& turn) {
  std::vector<std::string> texts;
  texts.reserve(turn.choices.size());
  for (const Choice& choice : turn.choices) texts.push_back(choice.text);
  return texts;
}

using Texts = std::vector<std::string>;

/// A move-only resource that counts its own destruction.
struct Lamp {
  static constexpr std::string_view KIND = "Lamp";

  struct Resource {
    struct Count {
      void operator()(int* drops) const { ++*drops; }
    };
    std::string colour;
    std::unique_ptr<int, Count> drops = {};
  };
  using SaveKey = std::string;

  static std::optional<SaveKey> save_key(const HostContext& /*context*/, const Resource& lamp) { return lamp.colour; }
  static std::optional<Resource> resolve(LoadContext& /*context*/, const SaveKey& colour) { return Resource{colour}; }

  void install(auto& builder) const {
    builder.action("lamp", [drops = drops](Registry<Lamp>& lamps, std::string colour) {
      return lamps.mint({std::move(colour), std::unique_ptr<int, Resource::Count>(drops)});
    });
    builder.query("colour", [](const Resource& lamp) { return lamp.colour; }, if_dead("dark"));
    builder.action("paint", [](Resource& lamp, std::string colour) { lamp.colour = std::move(colour); });
    builder.action("smash", [](Registry<Lamp>& lamps, const Handle& lamp) { return lamps.remove(lamp).has_value(); });
  }

  int* drops = nullptr;
};

inline Story lamp_story(const std::string& source) {
  return ink(
      "INCLUDE troupe.ink\nEXTERNAL lamp(c)\nEXTERNAL colour(l)\nEXTERNAL paint(l, c)\nEXTERNAL smash(l)\nEXTERNAL "
      "is_valid(h)\n" +
      source);
}

/// Collects the turns that no request asked for.
struct Wakings {
  auto listener() {
    return [this](Event event) {
      if (event.woke) turns.push_back(std::get<Turn>(std::move(event.what)));
    };
  }

  std::vector<Turn> turns;
};

}  // namespace troupe::test
