#include "game.hpp"

namespace c_api {
namespace {

using Function = troupe_code (*)(void*, troupe_call*, troupe_value*);

troupe_code first_argument(void* /*user*/, troupe_call* call, troupe_value* result) {
  return troupe_value_set(result, troupe_call_argument(call, 0));
}

/// What a story says when it calls `f("two")`.
std::string said_with(Function function, const char* parameters = nullptr) {
  Game game("EXTERNAL f(a)\n{f(\"two\")}", each_side());
  game.bind({.name = "f", .type = TROUPE_ACTION, .function = function, .parameters = parameters});
  game.start();
  return game.advance();
}

}  // namespace

TEST_CASE("each class of binding serves its external") {
  std::string log;
  Game game(R"(EXTERNAL half(n)
EXTERNAL look()
EXTERNAL note(what)
EXTERNAL sound(name, volume)
EXTERNAL ask(question)
EXTERNAL spare()
{half(3)} {look()} {spare()}
~ note("in")
~ sound("bell", 2)
~ temp answer = ask("why")
{answer}
== function spare()
~ return "ink"
)",
            each_side());
  const Function half = [](void*, troupe_call* call, troupe_value* result) {
    const troupe_value* number = troupe_call_argument(call, 0);
    return troupe_value_type(number) == TROUPE_FLOAT ? troupe_value_set_float(result, troupe_value_float(number) / 2)
                                                     : troupe_fail("an int was not made a float");
  };
  const Function look = [](void*, troupe_call* call, troupe_value* result) {
    return troupe_value_set_string(result, troupe_call_key(call, nullptr), TROUPE_TO_NUL);
  };
  const Function note = [](void* user, troupe_call* call, troupe_value*) -> troupe_code {
    *static_cast<std::string*>(user) += std::to_string(troupe_call_flow(call)) + ':' +
                                        std::to_string(troupe_call_argument_count(call)) +
                                        troupe_value_string(troupe_call_argument(call, 0), nullptr) + ' ';
    return TROUPE_OK;
  };
  game.bind({.name = "half", .type = TROUPE_PURE, .function = half, .parameters = "float"});
  game.bind({.name = "look", .type = TROUPE_QUERY, .function = look, .parameters = ""});
  game.bind({.name = "note", .type = TROUPE_ACTION, .function = note, .user = &log});
  game.bind({.name = "sound", .type = TROUPE_CUE, .function = note, .user = &log, .parameters = " string ,any"});
  game.bind({.name = "ask", .type = TROUPE_ASYNC});
  CHECK_THAT(outcome(game.try_start()), Contains("bad_binding") && Contains("'spare' is not bound"));
  must(troupe_builder_fallback(game.builder, "spare"));
  game.start({.key = "ann"});

  CHECK(game.advance() == "1.5 ann ink\n");
  CHECK(log == "1:1in 1:2bell ");
  REQUIRE(troupe_turn_cue_count(game.turn) == 1);
  CHECK(troupe_turn_cue_name(game.turn, 0, nullptr) == std::string("sound"));
  CHECK(troupe_turn_cue_position(game.turn, 0) == 1);
  CHECK(troupe_turn_cue_argument_count(game.turn, 0) == 2);
  CHECK(json_of(troupe_turn_cue_argument(game.turn, 0, 1)) == "2");
  REQUIRE(troupe_turn_status(game.turn) == TROUPE_WAITING);
  CHECK(troupe_turn_async_name(game.turn, nullptr) == std::string("ask"));
  CHECK(troupe_turn_async_argument_count(game.turn) == 1);
  CHECK(json_of(troupe_turn_async_argument(game.turn, 0)) == R"("why")");

  must(game.load(game.save()));
  must(troupe_flow_last_turn(game.world, game.flow, game.turn, TROUPE_WAIT));
  CHECK(troupe_turn_async_resumed(game.turn));
  const troupe_turn_id call = troupe_turn_id_of(game.turn);
  SECTION("with a result") {
    CHECK(game.after(troupe_flow_resolve(game.world, call, json("7"), 0, game.turn, TROUPE_WAIT)) == "7\n");
  }
  SECTION("with a fault") {
    CHECK_THAT(game.after(troupe_flow_fail(game.world, call, "offline", game.turn, TROUPE_WAIT)), Contains("offline"));
  }
  SECTION("with an end") { CHECK(game.after(troupe_flow_cancel(game.world, call, game.turn, TROUPE_WAIT)).empty()); }
  CHECK(troupe_flow_cancel(game.world, call, game.turn, TROUPE_WAIT) == TROUPE_STALE);
}

TEST_CASE("a binding's failure faults its flow, and says why") {
  SECTION("a parameter's type") {
    CHECK_THAT(said_with(first_argument, "int"), Contains("'f' failed: argument 1: expected an int, found a string"));
  }
  SECTION("troupe_fail") {
    CHECK_THAT(said_with([](auto...) { return troupe_fail("locked"); }), Contains("'f' failed: locked"));
  }
  SECTION("a bare code") {
    troupe_fail("an older failure");
    CHECK_THAT(said_with([](auto...) { return troupe_code{-1}; }), Contains("returned -1 with no message"));
  }
  SECTION("an accessor, even if the function goes on") {
    const Function careless = [](void*, troupe_call* call, troupe_value* result) {
      return troupe_value_set_int(result, troupe_value_int(troupe_call_argument(call, 0)));
    };
    CHECK_THAT(said_with(careless), Contains("troupe_value_int: expected an int, found a string"));
  }
  SECTION("the first accessor, and not the call that got its NULL") {
    const Function chained = [](void*, troupe_call* call, troupe_value* result) {
      return troupe_registry_mint(troupe_call_registry(call, "Npc"), call, result);
    };
    CHECK_THAT(said_with(chained), Contains("does not reach the kind 'Npc'"));
  }
  SECTION("but not an accessor's failure before it, or one that it clears") {
    troupe_value_int(nullptr);
    const Function careful = [](void* user, troupe_call* call, troupe_value* result) {
      troupe_call_turn(call);
      troupe_error_clear();
      return first_argument(user, call, result);
    };
    CHECK(said_with(first_argument) + said_with(careful) == "two\ntwo\n");
  }
}

TEST_CASE("a turn has no cue or async call whose arguments have the wrong types") {
  Game game(R"(EXTERNAL ring(bell)
EXTERNAL ask(question)
~ ring("tin")
~ ring(1)
~ ring("brass")
-> END
== asking
~ ask(2)
-> END)",
            each_side());
  game.bind({.name = "ring", .type = TROUPE_CUE, .parameters = "string"});
  game.bind({.name = "ask", .type = TROUPE_ASYNC, .parameters = "string"});
  game.start();
  CHECK_THAT(game.advance(), Contains("'ring' failed: argument 1: expected a string, found an int"));
  CHECK(troupe_turn_cue_count(game.turn) == 1);
  CHECK_THAT(game.jump("asking"), Contains("'ask' failed: argument 1: expected a string"));
  CHECK(troupe_turn_status(game.turn) == TROUPE_FAULTED);
}

TEST_CASE("a wrong binding is refused, and each user pointer is released once") {
  int released = 0;
  Game game("EXTERNAL f(a)\n{f(1)}", each_side());
  const auto bind = [&](troupe_binding binding) {
    binding.size = sizeof binding;
    binding.name = "f";
    binding.user = &released;
    binding.release = count_call;
    return outcome(troupe_builder_bind(game.builder, &binding));
  };
  CHECK_THAT(bind({.function = first_argument}), Contains("'binding->type' is 0"));
  CHECK_THAT(bind({.type = TROUPE_QUERY}), Contains("'binding->function' is NULL"));
  CHECK_THAT(bind({.type = TROUPE_PURE, .function = first_argument, .parameters = "Npc"}), Contains("takes a 'Npc'"));
  CHECK_THAT(bind({.type = TROUPE_QUERY, .function = first_argument, .kinds = "Npc"}), Contains("no kind 'Npc'"));
  CHECK(released == 4);

  CHECK(bind({.type = TROUPE_PURE, .function = first_argument, .parameters = "int"}) == "ok");
  game.start();
  game.builder.reset();
  game.story.reset();
  CHECK(game.advance() == "1\n");
  CHECK(released == 4);
  game.world.reset();
  game.runtime.reset();
  CHECK(released == 5);
}

TEST_CASE("a binding cannot wait for its own world, or take it away") {
  struct Meddler {
    Game game{"EXTERNAL f()\n{f()}", each_side()};
    std::vector<troupe_code> codes = {};
  } meddler;
  const Function meddle = [](void* user, troupe_call*, troupe_value* result) {
    auto& [game, codes] = *static_cast<Meddler*>(user);
    codes = {troupe_flow_despawn(game.world, game.flow, TROUPE_WAIT), troupe_world_free(game.world),
             troupe_flow_advance(game.world, game.flow, 0, Turn(), TROUPE_WAIT), game.load("{}"),
             game.runtime != nullptr ? troupe_runtime_free(game.runtime) : TROUPE_WOULD_DEADLOCK};
    return troupe_value_set_int(result, 1);
  };
  meddler.game.bind({.name = "f", .type = TROUPE_ACTION, .function = meddle, .user = &meddler});
  meddler.game.start();
  CHECK(meddler.game.advance() == "1\n");
  CHECK(meddler.codes == std::vector<troupe_code>(5, TROUPE_WOULD_DEADLOCK));
}

}  // namespace c_api
