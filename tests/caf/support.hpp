#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <caf/io/middleman.hpp>
#include <catch2/catch.hpp>

#include <troupe/caf.hpp>

#include "runtime/fixture.hpp"

namespace troupe::test {

/// Only a failing test waits this long.
constexpr std::chrono::seconds patience(60);

inline const Story& inn() {
  static const Story story = lamp_story(R"(
EXTERNAL fetch(what)
VAR guests = 0
VAR bell = false
VAR light = 0
#@local
VAR purse = 5
-> door
=== door
~ guests++
Guest {guests} comes in. #warm
The door shuts.
* [Order] -> order("ale")
* [Leave] Goodbye. -> END
=== order(what)
Here is {fetch(what)}. -> END
=== woken
The bell rings. -> END
=== function twice(x)
Doubling.
~ return x * 2
=== function rung()
~ return bell
=== function visits()
~ return door
)");
  return story;
}

inline WorldBuilder<World> inn_in(Runtime& runtime) { return runtime.world(inn()).kind(Lamp{}).async("fetch"); }

/// A host's actor system, with the I/O module.
class Host {
public:
  explicit Host(int threads = 2) : system(configured(config_, threads)), self(system) {}

  /// Gives the answer, or throws what `to_error` makes of the error.
  template <class Answer = void>
  Answer ask(const caf::actor& actor, auto request) {
    return exchange<Answer>(actor, caf::make_message(std::move(request)));
  }

  /// The code of the error that a request is answered with, or "none".
  std::string failure(const caf::actor& actor, auto request) {
    return failure_of([&] { ask(actor, std::move(request)); });
  }

  /// Waits for a message of this type.
  template <class Message>
  Message next() {
    std::optional<Message> taken;
    self->receive([&](Message& message) { taken = std::move(message); }, caf::after(patience) >> [] {});
    REQUIRE(taken.has_value());
    return *taken;
  }

  /// Publishes an actor on loopback, and gives its port.
  std::uint16_t publish(const caf::actor& actor) {
    const auto port = system.middleman().publish(actor, 0, "127.0.0.1");
    REQUIRE(static_cast<bool>(port));
    return *port;
  }

  caf::actor connect(std::uint16_t port) {
    const auto actor = system.middleman().remote_actor("127.0.0.1", port);
    REQUIRE(static_cast<bool>(actor));
    return *actor;
  }

private:
  struct Config {
    Config() {
#if CAF_VERSION != 1706
      caf::core::init_global_meta_objects();
      caf::io::middleman::init_global_meta_objects();
#endif
    }
    caf::actor_system_config config;
  };

  static caf::actor_system_config& configured(Config& made, int threads) {
    caf::actor_system_config& config = made.config;
    config.load<caf::io::middleman>();
    troupe::add_message_types(config);
    return config.set(std::string(CAF_VERSION == 1706 ? "" : "caf.") + "scheduler.max-threads", threads);
  }

  template <class Answer>
  Answer exchange(const caf::actor& actor, caf::message request) {
    std::optional<Result<Answer>> result;
    const auto fail = [&](const caf::error& error) { result.emplace(std::make_exception_ptr(to_error(error))); };
    auto response = self->request(actor, patience, std::move(request));
    if constexpr (std::is_void_v<Answer>)
      response.receive([&] { result.emplace(std::monostate()); }, fail);
    else
      response.receive([&](Answer& answer) { result.emplace(std::move(answer)); }, fail);
    return static_cast<Answer>(std::move(*result).value());
  }

  Config config_;

public:
  caf::actor_system system;
  caf::scoped_actor self;
};

}  // namespace troupe::test
