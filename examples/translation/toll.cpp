// One story in three languages. fr.xlf and ru.csv were translated by a language model, and no person has reviewed them.

#include <iostream>
#include <vector>

#include <troupe/troupe.hpp>

int main() {
  const std::vector catalogs{troupe::MessageCatalog::load("fr.xlf"), troupe::MessageCatalog::load("ru.csv")};
  const troupe::Story story = troupe::translated(troupe::Story::load("toll.ink"), catalogs);

  troupe::Runtime runtime;
  const auto world = runtime.world(story).start();
  const troupe::Flow flow = world.spawn({.language = "fr-CA"});  // There is no fr-CA, so this is fr.
  troupe::Turn turn = flow.advance().get();
  std::cout << turn.text();
  for (const troupe::Utterance& said : turn.utterances) {
    if (said.of == troupe::Utterance::Of::Line) std::cout << "audio: " << said.id << '_' << said.variant << ".ogg\n";
  }

  turn = flow.set_language("ru").get();  // The same turn, with the same picks.
  std::cout << turn.text() << flow.choose(turn.choices[0]).get().text();
}
