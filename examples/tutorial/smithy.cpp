// The tutorial's game. It goes on from SAVE if that exists, and writes it if the input ends before the story does.

#include <filesystem>
#include <iostream>
#include <string>

#include "console.hpp"
#include "game.hpp"

namespace {

troupe::Turn begin(const troupe::World& world) { return world.spawn({.key = "player"}).advance().get(); }

troupe::Turn resume(const troupe::World& world, const std::filesystem::path& slot) {
  const troupe::LoadResult loaded = world.load(troupe::read_save(slot), {.recovery_knot = "forge"}).get();
  for (const std::string& loss : loaded.losses()) std::cout << "Lost: " << loss << '\n';
  const troupe::Flow player = world.find("player").value();
  const troupe::Turn turn = player.last_turn().get();
  return turn.status == troupe::Status::Ready ? player.advance().get() : turn;
}

void run(const std::filesystem::path& story, const std::filesystem::path& slot) {
  troupe::Runtime runtime;
  const troupe::World world = start_game(runtime, troupe::Story::load(story));
  const troupe::Turn first = exists(slot) ? resume(world, slot) : begin(world);
  const troupe::Turn last = play(world.find("player").value(), first);
  if (!last.ended()) troupe::write_save(slot, world.save().get());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: smithy STORY SAVE\n";
    return 2;
  }
  try {
    run(argv[1], argv[2]);
  } catch (const troupe::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
