#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "cluster/balancer.hpp"
#include "context.hpp"
#include "stories/story_file.hpp"
#include "worlds/mover.hpp"
#include "worlds/waker.hpp"
#include "worlds/world_cache.hpp"

namespace troupe::server {

/// All of a server but HTTP.
class Service {
public:
  /// Compiles the story's file, if the options name one, and then opens the store.
  Service(Loop& loop, const Options& options);

  /// Await it before anything else. If other servers share the store, they reach this one at `address`.
  Task<> start(std::string address = {});
  /// Does the work that no request asks for, until `context.stopping`.
  Task<> run_chores();
  /// Keeps its place among the servers that share the store, until `close` has ended.
  Task<> stay_joined();
  /// Sets `context.stopping`, and gives its worlds to any other servers. It still answers every request.
  Task<> begin_stopping();
  /// Puts its worlds away, once no request is left.
  Task<> close();

  /// Reads the story's file again, as a restart would. An error in it is logged, and changes nothing.
  Task<> reload_file();
  /// What kept the file's latest edit out, or null.
  [[nodiscard]] boost::json::value file_error() const;
  /// The files of that edit, whose lines the error names; or null.
  [[nodiscard]] boost::json::value refused_files() const;
  /// It does not wait for the story's worlds to move.
  Task<> activate(std::string story, Activation activation);

  /// Warns if it is made from a story file that did not fit the stored worlds, which may be the wrong one.
  void note_new_world(const StoredWorld& world) const;

  void write_metrics(Exposition& out) const;

private:
  Task<> take_file(StoryVersion version);
  Task<> check_file_fits(VersionPtr file);
  /// Gives true if it has more to do at once.
  using Chore = std::function<Task<bool>()>;
  Task<> repeat(std::chrono::milliseconds period, Chore chore, const bool& until);
  Task<bool> evict();
  Task<> watch_file();
  Task<> nudge_streams();
  Task<> follow_other_nodes();
  Task<> check_peers();

  StoryFile file_;
  std::optional<StoryVersion> first_read_;  // Until it starts.
  Mutex reading_file_;
  std::string file_error_;
  std::map<std::string, std::string> refused_files_;
  std::int64_t lossy_file_activation_ = 0;
  bool closed_ = false;

public:
  Context context;
  WorldCache worlds{context};
  Mover mover{context, worlds};
  Waker waker{context, worlds};
  Balancer balancer{context, worlds};
  std::int64_t flows_starting = 0;  ///< Those that the store's totals do not have yet.
  Mutex checking;                   ///< Held while a story is being checked.
};

}  // namespace troupe::server
