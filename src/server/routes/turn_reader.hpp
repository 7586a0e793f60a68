#pragma once

#include <optional>
#include <string>

#include "routes/exchange.hpp"

namespace troupe::server {

/// Makes stored turns into what one client is shown. Every turn that leaves the server goes through one.
class TurnReader {
public:
  /// For the request's sender, in the language that it names, or else in that of the path's flow.
  static Task<TurnReader> of(const Exchange& exchange);

  /// With no `world` and `language`, each turn is as its player was first shown it.
  TurnReader(Service& service, std::string world, std::optional<std::string> language, bool admin)
      : service_(service), world_(std::move(world)), language_(std::move(language)), admin_(admin) {}

  Task<std::string> show(std::string body);

private:
  Task<std::string> word(std::string body);
  /// These give null if there is none that compiles.
  Task<VersionPtr> version_of_world();
  Task<VersionPtr> version(std::string story, VersionNumber number);

  Service& service_;
  std::string world_;
  std::optional<std::string> language_;
  bool admin_;
  VersionPtr current_;
};

}  // namespace troupe::server
