#include <cstring>
#include <tuple>
#include <type_traits>

#include "game.hpp"

namespace c_api {
namespace {

/// A sound argument of each type, so that a function gets as far as the one that is null.
struct SoundArguments {
  explicit SoundArguments(Side side) : game("VAR a = 1\n-> a_knot\n== a_knot\nHi.\n+ Go -> a_knot", side) {
    game.start({.key = "a"});
    game.advance();
    if (side == Side::Threaded) must(loop.from(troupe_loop_new));
  }

  template <class T>
  T sound() {
    using Pointee = std::remove_const_t<std::remove_pointer_t<T>>;
    if constexpr (std::is_same_v<T, troupe_turn_id>) {
      return troupe_turn_id_of(game.turn);
    } else if constexpr (std::is_arithmetic_v<T>) {
      return 1;
    } else if constexpr (std::is_same_v<Pointee, char>) {
      return "a";
    } else if constexpr (std::is_arithmetic_v<Pointee>) {
      static Pointee number;
      return &number;
    } else {
      T found = nullptr;
      const auto offer = [&](const auto& owned) {
        if constexpr (!std::is_void_v<Pointee> && std::is_convertible_v<decltype(owned), T>) found = owned;
      };
      std::apply([&](const auto&... owned) { (offer(owned), ...); },
                 std::tie(game.story, game.runtime, game.builder, game.world, game.turn, game.report, loop, save, tick,
                          value));
      return found;
    }
  }

  Game game;
  Loop loop;
  Save save;
  Tick tick;
  Value value = json("[1]");
};

/// Gives the code that the call returned, or else that it left for the thread.
template <class Result, class... Parameters>
troupe_code code_after(Result (*function)(Parameters...), std::type_identity_t<Parameters>... arguments) {
  troupe_error_clear();
  function(arguments...);
  return troupe_error_code();
}

template <class... Parameters, class Result>
void check_all_null(std::string_view name, Result (*function)(Parameters...)) {
  if (sizeof...(Parameters) == 0) return;
  INFO(name);
  const troupe_code code = code_after(function, Parameters{}...);
  if (name.ends_with("_free") || !(std::is_pointer_v<Parameters> || ...)) {
    CHECK(code == TROUPE_OK);
  } else {
    const bool needs_actors = name.starts_with("troupe_runtime_") || name.starts_with("troupe_loop_");
    const bool lacked = !TROUPE_C_HAS_ACTORS && needs_actors && code == TROUPE_UNSUPPORTED;
    CHECK((lacked || code == TROUPE_INVALID_ARGUMENT));
    CHECK_THAT(troupe_error_message(), Contains(std::string(name)));
  }
}

template <class... Parameters, class Result>
void check_each_null(SoundArguments& given, std::string_view name, Result (*function)(Parameters...)) {
  if (name.ends_with("_free") || name.ends_with("_new") || name.ends_with("_despawn") || name.ends_with("_write"))
    return;
  for (std::size_t null_one = 0; null_one != sizeof...(Parameters); ++null_one) {
    [[maybe_unused]] auto next_is_null = [at = std::size_t{0}, null_one]() mutable { return at++ == null_one; };
    const std::tuple<Parameters...> arguments{(next_is_null() ? Parameters{} : given.sound<Parameters>())...};
    const troupe_code code = std::apply([&](auto... each) { return code_after(function, each...); }, arguments);
    INFO(name << " without argument " << null_one);
    CHECK((code == TROUPE_OK) == (*troupe_error_message() == '\0'));
  }
}

}  // namespace

TEST_CASE("each function refuses null arguments, and names itself") {
#define EACH(function) check_all_null(#function, function);
#include "every_function.inc"
#undef EACH
}

TEST_CASE("each function that lacks one argument does without it, or says why it cannot") {
  SoundArguments given(each_side());
#define EACH(function) check_each_null(given, #function, function);
#include "every_function.inc"
#undef EACH
}

TEST_CASE("a wrong argument is named, and changes nothing") {
  Game game("Hi.\n+ Go\n- -> END", each_side());
  CHECK_THAT(outcome(troupe_builder_policy(game.builder, 9)), Contains("'policy' is 9"));
  CHECK_THAT(outcome(troupe_builder_scope(game.builder, "a", -1)), Contains("'scope' is -1"));
  CHECK_THAT(outcome(troupe_builder_limit(game.builder, 99, 1)), Contains("'limit' is 99"));
  CHECK_THAT(outcome(troupe_builder_limit(game.builder, TROUPE_LIMIT_CALL_DEPTH, 1ULL << 32)), Contains("32 bits"));
  game.start();
  CHECK(outcome(troupe_flow_advance(game.world, game.flow, TROUPE_BY_TURN, nullptr, TROUPE_WAIT)) ==
        "invalid_argument: troupe_flow_advance: 'turn' is NULL, and the call needs it");
  CHECK_THAT(outcome(troupe_flow_advance(game.world, game.flow, 3, game.turn, TROUPE_WAIT)), Contains("'pace' is 3"));
  CHECK(troupe_flow_advance(game.world, 7, TROUPE_BY_TURN, game.turn, TROUPE_WAIT) == TROUPE_GONE);
  CHECK(game.advance() == "Hi.\n");

  CHECK(troupe_flow_choose(game.world, troupe_turn_id_of(game.turn), 1, 0, game.turn, TROUPE_WAIT) ==
        TROUPE_INVALID_ARGUMENT);
  CHECK_THAT(outcome(troupe_flow_jump(game.world, game.flow, "a", json("1"), 0, game.turn, TROUPE_WAIT)),
             Contains("'arguments' is an int"));
  std::size_t size = 9;
  CHECK(troupe_turn_line(game.turn, 1, &size) == nullptr);
  CHECK(size == 0);
  CHECK(outcome(troupe_error_code()) ==
        "invalid_argument: troupe_turn_line: there is no line 1; there are 1, counted from 0");
  CHECK(game.choose(0) == "Go\n");
}

TEST_CASE("a pick from another world is stale, also after loads") {
  const Side side = each_side();
  Game first("* [Leave] Bye. -> END", side);
  Game second("* [Kill the king] He dies. -> END", side);
  for (Game* game : {&first, &second}) game->start(), game->advance();
  for (int loads = 0; loads < 2; ++loads) {
    CHECK_THAT(outcome(troupe_flow_choose(second.world, troupe_turn_id_of(first.turn), 0, 0, Turn(), TROUPE_WAIT)),
               Contains("stale: ") && Contains("another world"));
    for (Game* game : {&first, &second}) {
      must(game->load(game->save() + '\0'));
      must(troupe_flow_last_turn(game->world, game->flow, game->turn, TROUPE_WAIT));
    }
  }
  CHECK(second.choose(0) == "He dies.\n");
}

TEST_CASE("a direct world fills a turn that nobody waits for") {
  Game game("One.\nTwo.", Side::Direct);
  game.start();
  CHECK(game.after(troupe_flow_advance(game.world, game.flow, TROUPE_BY_LINE, game.turn, TROUPE_NO_WAIT)) == "One.\n");
}

TEST_CASE("options may come from an older or a newer header") {
  Game game("-> END\n== inn\nWarm. -> END", Side::Direct);
  must(game.try_start());
  struct Newer {
    troupe_spawn_options known;
    std::size_t added;
  } newer{{.size = sizeof newer, .knot = "inn", .key = "ann"}, 0};
  must(troupe_world_spawn(game.world, &newer.known, &game.flow));
  CHECK(game.advance() == "Warm.\n");

  newer.added = 1;
  CHECK(troupe_world_spawn(game.world, &newer.known, &game.flow) == TROUPE_UNSUPPORTED);

  newer.known.size = offsetof(troupe_spawn_options, arguments);  // So the key, which is taken, is not read.
  must(troupe_world_spawn(game.world, &newer.known, &game.flow));
  CHECK(game.advance() == "Warm.\n");

  for (const std::size_t size : {std::size_t{0}, std::size_t{3}, sizeof(void*), std::size_t{1} << 20}) {
    newer.known.size = size;
    CHECK_THAT(outcome(troupe_world_spawn(game.world, &newer.known, &game.flow)), Contains("to its sizeof"));
  }
}

#if !TROUPE_C_HAS_ACTORS
TEST_CASE("a build without the actors says so") {
  CHECK_THAT(outcome(Runtime().from([](auto** made) { return troupe_runtime_new(nullptr, made); })),
             Contains("unsupported") && Contains("TROUPE_BUILD_ACTORS"));
  CHECK(Loop().from(troupe_loop_new) == TROUPE_UNSUPPORTED);
}
#endif

}  // namespace c_api
