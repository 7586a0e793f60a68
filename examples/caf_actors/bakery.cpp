// A host's own actors play a world by messages alone. Five customers want the baker's three loaves.

#include <chrono>
#include <iostream>
#include <memory>
#include <string>
#include <variant>

#include <troupe/caf.hpp>

namespace {

namespace msg = troupe::msg;

constexpr std::chrono::seconds timeout(10);
constexpr int customers = 5;

/// Sends a request, and takes the first choice of each turn. If the last loaf has gone meanwhile, the pick is refused
/// and the next turn has what is left. An error that no handler takes ends the actor, as always in CAF.
void play(caf::event_based_actor* self, const caf::actor& flow, const caf::actor& baker, const auto& request) {
  self->request(flow, timeout, request).then([=](const troupe::Turn& turn) {
    if (!turn.ended()) return play(self, flow, baker, msg::Choose{turn.choices[0].pick});
    self->send(baker, turn.lines.back().text);
    self->send(flow, msg::Despawn{});
  });
}

void customer(caf::event_based_actor* self, const caf::actor& world, const caf::actor& baker) {
  self->request(world, timeout, msg::Spawn{}).then([=](const caf::actor& flow) {
    self->link_to(flow);  // If the customer fails, its flow is despawned.
    play(self, flow, baker, msg::Advance{});
  });
}

void close_shop(caf::event_based_actor* self, const caf::actor& world) {
  self->request(world, timeout, msg::SaveWorld{}).then([=](const troupe::Save& save) {
    std::cout << "The shop closes, with a save of " << save.json.size() << " bytes.\n";
    self->send(world, msg::Stop{});
    self->quit();
  });
}

caf::behavior baker(caf::event_based_actor* self, const caf::actor& world) {
  const auto me = caf::actor_cast<caf::actor>(self);
  self->send(world, msg::Subscribe{me});
  self->request(world, timeout, msg::Observe{"loaves"}).then([=](const msg::Observation& /*observation*/) {
    for (int count = 0; count < customers; ++count) self->spawn<caf::linked>(customer, world, me);
  });
  return {
      [](const troupe::Event& event) {
        if (const auto* change = std::get_if<troupe::VariableChange>(&event.what))
          std::cout << "Loaves left: " << change->value << '\n';
      },
      [self, world, served = std::make_shared<int>(0)](const std::string& outcome) {
        std::cout << "A customer " << outcome << ".\n";
        if (++*served == customers) close_shop(self, world);
      },
  };
}

}  // namespace

void caf_main(caf::actor_system& system) {
  troupe::Runtime runtime(system);
  const caf::actor world = troupe::as_actor(runtime.world(troupe::Story::load("bakery.ink")).start());
  system.spawn(baker, world);
  system.await_all_actors_done();  // The host's own. Troupe's end with their runtime.
}

CAF_MAIN()
