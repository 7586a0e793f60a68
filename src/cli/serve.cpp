#include "serve.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <functional>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include <troupe/error.hpp>

#include "scope_option.hpp"
#include "server/store/migration.hpp"
#include "server/store/postgres/url.hpp"
#include "server/store/sqlite/backup.hpp"

namespace troupe::cli {

namespace {

void run_server(server::Options options) {
  // A header cannot carry the line ending that a token read from a file may have.
  if (const char* token = std::getenv("TROUPE_ADMIN_TOKEN")) options.admin_token = boost::trim_copy(std::string(token));
  // An origin is often copied from an address bar, and browsers send it without the slash.
  for (std::string& origin : options.origins) {
    if (origin.ends_with('/')) origin.pop_back();
  }
  // A limit on file size is then a failed write, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  server::run(std::move(options));
}

constexpr const char* only_for_sqlite =
    "this command is for a SQLite file; back up and restore PostgreSQL with its own tools, such as pg_dump";

std::string sqlite_file(const std::string& database) {
  if (!server::is_url(database)) return database;
  throw Error(ErrorCode::InvalidArgument, only_for_sqlite);
}

/// Has a command refuse a URL that is out of place, since any other message would quote its password.
void set_action(CLI::App& command, const std::filesystem::path& file, const char* cure, std::function<void()> action) {
  command.allow_extras()->callback([&command, &file, cure, action = std::move(action)] {
    const std::vector<std::string> extras = command.remaining();
    if (server::is_url(file.string()) || std::ranges::any_of(extras, server::is_url)) throw CLI::ValidationError(cure);
    if (!extras.empty()) throw CLI::ExtrasError(extras);
    if (command.get_option("--db")->as<std::string>().empty())
      throw CLI::ValidationError("--db is empty; name the database");
    action();
  });
}

}  // namespace

void add_server_commands(CLI::App& app, ServerCommands& arguments) {
  server::Options& serve = arguments.serve;
  std::filesystem::path& copy = arguments.backup;
  CLI::App* command = app.add_subcommand("serve", "Serve a story over HTTP, and keep every turn in a database");
  command->footer(
      "The admin token is TROUPE_ADMIN_TOKEN. Without one, it makes one, prints it in a link, and keeps it beside the "
      "SQLite file.");
  const auto option = [&](const char* name, auto& value, const char* help) {
    return command->add_option(name, value, help)->capture_default_str();
  };
  const auto names = [&](const char* name, std::vector<std::string>& values, const char* help) {
    command->add_option(name, values, help)->delimiter(',')->allow_extra_args(false);
  };
  const CLI::Range positive(1U, UINT32_MAX, "POSITIVE");
  const CLI::Range duration(0.0, 1e9, "NONNEGATIVE");
  command->add_option("story", serve.story,
                      "A .ink file, or compiled JSON. Without one, it serves those in the database");
  option("--db", serve.database, "The SQLite file, which is made if it is missing; or a postgresql:// URL");
  option("--host", serve.host, "The address to listen on");
  option("--port", serve.port, "The port, or 0 for any that is free");
  option("--advertise", serve.advertise, "HOST[:PORT] at which servers that share the database reach this one");
  add_scope_option(*command, serve.policy, "isolated");
  command->add_flag("--watch", serve.watch, "Reload the story whenever it is saved, whatever that loses")
      ->needs("story");
  command->add_option("--locale", serve.locales, "A translation of the story; repeat it for each language")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->needs("story");
  option("--recover-at", serve.recover_at, "The knot for a flow whose place an edit has removed");
  names("--cue", serve.cues, "Externals that reach the client among a turn's lines");
  names("--async", serve.asyncs, "Externals that wait for your back end's answer");
  names("--fallback", serve.fallbacks, "Externals that run their ink fallbacks");
  names("--kind", serve.kinds, "Kinds of handle that your back end mints");
  command->add_flag("--open", serve.open,
                    "Let anyone play at the bare address, or in a world that is open, with no token");
  names("--origin", serve.origins, "Other origins whose pages may call, such as https://game.example");
  option("--max-body", serve.max_body, "Bytes in a request")->check(positive);
  option("--max-upload", serve.max_upload, "Bytes in a story or a save that the admin sends")->check(positive);
  option("--max-connections", serve.max_connections, "Open connections")->check(positive);
  option("--max-requests", serve.max_requests, "Requests being worked on")->check(positive);
  option("--max-flows", serve.max_flows, "Stored flows")->check(positive);
  option("--max-worlds", serve.max_worlds, "Stored worlds")->check(positive);
  option("--max-step-jumps", serve.limits.step_jumps, "Jumps and calls in one step")->check(CLI::PositiveNumber);
  option("--max-turn-bytes", serve.limits.output_bytes, "Text, tags and choices in one turn")->check(positive);
  option("--max-flow-bytes", serve.limits.memory_bytes, "The memory that one flow holds")->check(positive);
  option("--max-string-bytes", serve.limits.string_bytes, "One string in a story")->check(positive);
  option("--client-seconds", serve.client_seconds, "Time to send a request, or take an answer")->check(positive);
  option("--resident-flows", serve.resident_flows, "Flows kept in memory")->check(positive);
  option("--idle-seconds", serve.idle_seconds, "When an unused flow or world leaves memory")->check(duration);
  option("--history-hours", serve.history_hours, "How long past turns are kept for streams")->check(duration);
  option("--transcript-turns", serve.transcript_turns, "How many of a flow's last turns are kept")->check(positive);
  command->add_option("--threads", serve.threads, "Worker threads: two fewer than the cores")
      ->check(CLI::Range(1, 1024));
  set_action(*command, serve.story, "give the database's URL as --db URL", [&] { run_server(serve); });

  command = app.add_subcommand("backup", "Copy a server's database, even while it is being served");
  command->add_option("--db", serve.database, "The server's file")->capture_default_str();
  command->add_option("copy", copy, "The new file")->required();
  set_action(*command, copy, only_for_sqlite, [&] { server::back_up(sqlite_file(serve.database), copy); });

  command = app.add_subcommand("restore", "Put a backup in the place of a stopped server's database");
  command->add_option("--db", serve.database, "The server's file")->capture_default_str();
  command->add_option("copy", copy, "The backup, which is left as it is")->required();
  set_action(*command, copy, only_for_sqlite, [&] {
    if (const auto kept = server::restore(sqlite_file(serve.database), copy))
      fmt::print("The database that was there is now {}\n", kept->string());
  });

  command = app.add_subcommand("migrate", "Copy a stopped server's SQLite database into an empty PostgreSQL one");
  command->add_option("--db", serve.database, "The server's file")->capture_default_str();
  command->add_option("url", arguments.migration_url, "The postgresql:// URL to copy it to")->required();
  set_action(*command, copy, "give the SQLite file as --db FILE, and then the URL to copy it to", [&] {
    const server::Migrated copied = server::migrate(serve.database, arguments.migration_url);
    fmt::print("Copied worlds: {}, flows: {}, events of history: {}\n", copied.worlds, copied.flows, copied.events);
  });
}

}  // namespace troupe::cli
