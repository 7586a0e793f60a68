#include "live.hpp"

#include <future>
#include <mutex>
#include <stop_token>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "terminal.hpp"
#include "view.hpp"

namespace village {
namespace {

using namespace std::chrono_literals;

/// Something that one thread leaves for the other.
template <class T>
class Tray {
public:
  void change(const auto& edit) {
    const std::scoped_lock lock(mutex_);
    edit(contents_);
  }

  T take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(contents_, {});
  }

private:
  std::mutex mutex_;
  T contents_;
};

/// All that lives on the simulation thread.
class Simulation {
public:
  Simulation(const GameOptions& options, std::filesystem::path save_file)
      : game_(options), story_file_(options.story), save_file_(std::move(save_file)) {
    game_.populate();
  }

  std::vector<std::string> next_frame(const std::string& keys) {
    try {
      for (const char key : keys) press(key);
      if (!paused_) game_.tick([&](const Villager& speaker, const troupe::Turn& turn) { view_.hear(speaker, turn); });
    } catch (const troupe::Error& error) {
      view_.complain(error.what());
    }
    return view_.draw(game_, Terminal::height());
  }

private:
  void press(char key) {
    if (key == ' ') {
      paused_ = !paused_;
    } else if (key == 's') {
      troupe::write_save(save_file_, {.json = game_.save()});
      view_.announce(fmt::format("Saved tick {} to {}", game_.town().tick, save_file_.string()));
    } else if (key == 'l') {
      const troupe::LoadResult loaded = game_.load(troupe::read_save(save_file_));
      view_.announce(fmt::format("Loaded tick {} from {}", game_.town().tick, save_file_.string()), loaded);
    } else if (key == 'r') {
      view_.announce("Reloaded " + story_file_.string(), game_.reload_story());
    }
  }

  Game game_;
  View view_;
  std::filesystem::path story_file_;
  std::filesystem::path save_file_;
  bool paused_ = false;
};

}  // namespace

void run_live(const GameOptions& options, const std::filesystem::path& save_file) {
  const Terminal terminal;
  Tray<std::string> keys;
  Tray<std::vector<std::string>> frame;

  std::packaged_task simulate([&](const std::stop_token& stop) {
    Simulation simulation(options, save_file);
    while (!stop.stop_requested()) {
      const auto next = std::chrono::steady_clock::now() + Game::tick_length;
      std::vector<std::string> rows = simulation.next_frame(keys.take());
      frame.change([&](auto& shown) { shown = std::move(rows); });
      std::this_thread::sleep_until(next);
    }
  });
  std::future<void> outcome = simulate.get_future();
  std::jthread simulation_thread(std::move(simulate));

  while (outcome.wait_for(0s) != std::future_status::ready) {
    Terminal::show(frame.take());
    const std::optional<char> key = Terminal::read_key(20ms);
    if (key == 'q') break;
    if (key) keys.change([&](std::string& pressed) { pressed += *key; });
  }
  simulation_thread.request_stop();
  outcome.get();
}

}  // namespace village
