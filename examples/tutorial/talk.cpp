// The tutorial's first program: it plays a story that needs nothing from the game.

#include "console.hpp"

int main() {
  troupe::Runtime runtime;
  const troupe::World world = runtime.world(troupe::Story::load("talk.ink")).start();
  const troupe::Flow player = world.spawn();
  play(player, player.advance().get());
}
