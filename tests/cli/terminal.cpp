#include "cli/terminal.hpp"

#include <catch2/catch.hpp>

namespace troupe::cli {

TEST_CASE("text wraps at spaces, by the columns that it fills") {
  CHECK(wrapped("", "one two three", 7) == "one two\nthree");
  CHECK(wrapped("", "one two three", 6) == "one\ntwo\nthree");
  CHECK(wrapped(" 1. ", "one two three", 11) == " 1. one two\n    three");
  CHECK(wrapped("", "a unbreakable b", 4) == "a\nunbreakable\nb");
  CHECK(wrapped("", "ééé ééé", 7) == "ééé ééé");
  CHECK(wrapped("", "世界 世界", 8) == "世界\n世界");
  CHECK(wrapped("> ", "one two three", 0) == "> one two three");
}

TEST_CASE("control characters cannot reach the terminal") {
  CHECK(harmless("a\x1B[2J\r\x7F\u009B b\t\n\u00A0é") == "a\uFFFD[2J\uFFFD\uFFFD\uFFFD b\t\n\u00A0é");
}

}  // namespace troupe::cli
