// A flow in one process, and its player in another.

#include <cstdlib>
#include <string>

#include "support.hpp"

namespace remote {

using namespace troupe;
using namespace troupe::test;

TEST_CASE("a published flow plays from another process") {
  Host host;
  Runtime runtime(host.system);
  const World world = inn_in(runtime).start();
  const caf::actor ann = as_actor(world.spawn());
  const std::string port = std::to_string(host.publish(ann));
#ifdef _WIN32
  const std::string command = "set PORT=" + port + "&& \"" CAF_TESTS_PROGRAM "\" \"the other process\"";
#else
  const std::string command = "PORT=" + port + " '" CAF_TESTS_PROGRAM "' 'the other process'";
#endif
  CHECK(std::system(command.c_str()) == 0);
  CHECK(world.get("guests").get() == 10);
  CHECK(world.flow_count() == 0);
}

TEST_CASE("the other process", "[.]") {
  const char* port = std::getenv("PORT");
  REQUIRE(port != nullptr);
  Host host;
  const caf::actor ann = host.connect(static_cast<std::uint16_t>(std::stoi(port)));
  host.self->monitor(ann);
  const auto turn = host.ask<Turn>(ann, msg::Advance{});
  const auto save = host.ask<Save>(ann, msg::SaveFlow{});
  CHECK(host.ask<Turn>(ann, msg::Choose{turn.choices.at(1).pick}).text() == "Goodbye.\n");
  CHECK(host.failure(ann, msg::Choose{turn.choices.at(1).pick}) == "stale");
  host.ask<LoadResult>(ann, msg::LoadFlow{save.json});
  CHECK(choice_texts(host.ask<Turn>(ann, msg::LastTurn{})) == Texts{"Order", "Leave"});
  host.ask(ann, msg::Set{"guests", 10});
  host.self->send(ann, msg::Despawn{});
  CHECK((host.next<caf::down_msg>().source == ann));
}

TEST_CASE("a damaged message does not decode, and leaves what it was to fill") {
  const auto decodes = [](std::string_view text) {
    msg::Find find{"ann"};
    const bool decoded = detail::decode_message(detail::message_index<msg::Find>, text, &find);
    CHECK((decoded || std::get<std::string>(find.flow) == "ann"));
    return decoded;
  };
  CHECK(decodes("[[1,7]]"));
  for (const char* text : {"", "[[1,7]", "[]", "[[1,7],0]", "[[2,7]]", "[[0,7]]", "[[1,-7]]", "[[1]]", "{}"})
    CHECK(!decodes(text));
  CHECK(!decodes(std::string(100'000, '[')));
}

}  // namespace remote
