// The web page's files, and what its player is shown before a story's first line.

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include "embedded.hpp"
#include "routes/route.hpp"
#include "routes/strangers.hpp"

namespace troupe::server {
namespace {

HttpResponse page_file(std::string_view path) {
  const auto file = std::ranges::find(embedded::page_files, path, &embedded::PageFile::path);
  if (file == embedded::page_files.end()) throw Refusal(404, "no_such_route", "the web page has no such file");
  return {.body = std::string(file->text),
          .content_type = path.ends_with(".js")    ? "text/javascript"
                          : path.ends_with(".css") ? "text/css"
                                                   : "text/html",
          .headers = {
              {"Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"},
              {"Referrer-Policy", "no-referrer"}}};
}

Task<HttpResponse> admin_page(Exchange& /*exchange*/) { co_return page_file("index.html"); }
Task<HttpResponse> player_page(Exchange& /*exchange*/) { co_return page_file("play.html"); }

Task<HttpResponse> part_of_page(Exchange& exchange) {
  const std::vector<std::string>& path = exchange.request.path;
  co_return page_file(fmt::format("{}/{}", path.at(1), path.at(2)));
}

/// A story's other tags may be notes that are not for its players.
HttpResponse cover_response(const Story& story) {
  boost::json::object cover;
  for (const std::string& tag : story.global_tags()) {
    for (const std::string_view name : {"title", "author", "language"}) {
      if (boost::istarts_with(tag, fmt::format("{}:", name)))
        cover.emplace(name, boost::trim_copy(tag.substr(name.size() + 1)));
    }
  }
  cover["languages"] = boost::json::value_from(story.languages());
  return json_response(cover);
}

Task<HttpResponse> read_cover(Exchange& exchange) {
  co_await exchange.start_world();
  co_return cover_response(exchange.world().version().story);
}

Task<HttpResponse> read_cover_of_open_world(Exchange& exchange) {
  bool made = true;
  if (!exchange.admin) made = co_await admit_stranger(exchange);
  if (made) co_return co_await read_cover(exchange);
  const std::string story(default_story);
  const VersionPtr active = co_await exchange.context.catalog.active(story);
  co_return cover_response(active->story);
}

}  // namespace

std::vector<Route> page_routes() {
  // clang-format off
  return {
      {"GET", "/v1/worlds/{world}/cover", "read_cover", Access::AnyoneIfOpen, read_cover_of_open_world,
       "Get the title, author and languages of a world's story.", "Cover"},
      {"GET", "/v1/worlds/{world}/flows/{flow}/cover", "read_flow_cover", Access::Player, read_cover,
       "Get the same with a flow's token.", "Cover"},
      {"GET", "/", "page", Access::Anyone, admin_page, "Get the page for writers and operators.", "text/html"},
      {"GET", "/play", "player_page", Access::Anyone, player_page, "Get the page for players.", "text/html"},
      {"GET", "/page/{folder}/{file}", "page_file", Access::Anyone, part_of_page,
       "Get one of their scripts or style sheets.", "text/*"},
  };
  // clang-format on
}

}  // namespace troupe::server
