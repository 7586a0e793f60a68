// The samples of docs/checking.md.

#include <troupe/direct.hpp>
#include <troupe/testing/catch.hpp>

namespace manual_checking {

using namespace troupe::testing;

int price_of(const std::string& item) { return item == "pie" ? 3 : 1; }

TEST_CASE("nobody overspends alone, but two customers can buy one pie") {
  const auto story = troupe::Story::load(TROUPE_TESTS_DIR "/docs/checking/shop.ink");
  const auto shop = troupe::direct(story).pure("price", price_of);
  CHECK_THAT(check(shop, {.assertions = {"gold >= 0"}}), finds_nothing() && is_exhaustive());
  CHECK_THAT(check(shop, {.flows = {{}, {}}, .assertions = {"pies >= 0"}}), finds("pies = -1"));
}

}  // namespace manual_checking
