#include "game.hpp"

namespace c_api {
namespace {

constexpr std::string_view greeting =
    "VAR rich = true\nYou are {rich:rich|poor}. #line:purse\n+ [Go #line:go]\n- -> END\n== function hail()\nHi. "
    "#line:hail";

troupe_code read_french(void* /*user*/, const char* path, troupe_value* bytes) {
  if (path != std::string_view("fr.csv")) return TROUPE_OK;
  return troupe_value_set_string(bytes, "id,source,translation,language\ngo,Go,Aller,fr\n", TROUPE_TO_NUL);
}

troupe_code translate(Game& game, const char* catalog) {
  const troupe_story_options options{.size = sizeof options, .read_file = read_french};
  const troupe_code code = game.story.from([&, source = compiled(greeting)](auto** made) {
    return troupe_story_translate(source, &catalog, catalog != nullptr ? 1 : 0, &options, made);
  });
  if (code == TROUPE_OK) must(game.builder.from([&](auto** made) { return troupe_builder_new(game.story, made); }));
  return code;
}

}  // namespace

#if TROUPE_C_HAS_LOCALE

TEST_CASE("a flow is worded in its own language, and changes it in the middle of an offer") {
  Game game(greeting, each_side());
  CHECK_THAT(outcome(translate(game, "de.csv")), Contains("io: ") && Contains("de.csv"));
  must(translate(game, "fr.csv"));
  const Value tags;
  must(troupe_story_languages(game.story, tags));
  CHECK(json_of(tags) == R"(["fr"])");

  game.start({.language = "fr-CA"});
  game.advance();
  CHECK(troupe_turn_choice(game.turn, 0, nullptr) == std::string("Aller"));
  must(troupe_flow_language(game.world, game.flow, tags, TROUPE_WAIT));
  CHECK(json_of(tags) == R"("fr")");

  const troupe_turn_id offer = troupe_turn_id_of(game.turn);
  must(troupe_flow_set_language(game.world, game.flow, "en", game.turn, TROUPE_WAIT));
  CHECK(troupe_turn_choice(game.turn, 0, nullptr) == std::string("Go"));
  must(troupe_flow_choose(game.world, offer, 0, 0, game.turn, TROUPE_WAIT));
}

TEST_CASE("lines and choices have ids, with no catalog too") {
  Game game(greeting, each_side());
  must(translate(game, nullptr));
  game.start();
  CHECK(game.advance() == "You are rich.\n");
  REQUIRE(troupe_turn_utterance_count(game.turn) == 2);
  CHECK(troupe_turn_utterance_id(game.turn, 0, nullptr) == std::string("purse"));
  CHECK(troupe_turn_utterance_variant(game.turn, 0, nullptr) == std::string("yes"));
  CHECK(!troupe_turn_utterance_is_choice(game.turn, 0));
  CHECK(troupe_turn_utterance_id(game.turn, 1, nullptr) == std::string("go"));
  CHECK(troupe_turn_utterance_is_choice(game.turn, 1));
  CHECK(troupe_turn_utterance_index(game.turn, 1) == 0);

  must(troupe_flow_call(game.world, game.flow, "hail", nullptr, Value(), game.turn, TROUPE_WAIT));
  REQUIRE(troupe_turn_utterance_count(game.turn) == 1);
  CHECK(troupe_turn_utterance_id(game.turn, 0, nullptr) == std::string("hail"));
}

#else

TEST_CASE("the library without ICU says which one translates") {
  Game game(greeting, Side::Direct);
  CHECK_THAT(outcome(translate(game, "fr.csv")), Contains("unsupported") && Contains("troupe_c_locale"));
}

#endif

}  // namespace c_api
