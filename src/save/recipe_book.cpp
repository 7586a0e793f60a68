#include "save/recipe_book.hpp"

#include <algorithm>
#include <iterator>

#include <boost/json/serialize.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "save/writer.hpp"

namespace troupe::save {
namespace {

bool may_name_tokens(std::string_view key) { return key.find(R"("$handle")") != std::string_view::npos; }

void add_named_tokens(const story::Json& part, std::vector<vm::Token>& tokens) {
  using Kind = story::Json::Kind;
  if (part.is(Kind::object)) {
    const story::Json* kind = part.find("$handle");
    const story::Json* id = part.find("id");
    if (kind != nullptr && kind->is(Kind::string) && id != nullptr && id->is(Kind::int64) && id->uint64() >> 53 == 0)
      tokens.push_back({detail::kind_id(kind->text()), id->uint64()});
  } else if (!part.is(Kind::array)) {
    return;
  }
  for (const story::Json& inner : part.parts()) add_named_tokens(inner, tokens);
}

}  // namespace

void RecipeBook::append(RecipeBook more) {
  std::ranges::move(more.recipes, std::back_inserter(recipes));
  std::ranges::move(more.failures, std::back_inserter(failures));
}

boost::json::value key_holding(boost::json::value save_key, std::span<const vm::Token> holds) {
  boost::json::array unnamed;
  if (!holds.empty()) {
    const std::vector<vm::Token> named = tokens_in_key(boost::json::serialize(save_key));
    for (const vm::Token& token : holds) {
      if (!std::ranges::binary_search(named, token))
        unnamed.push_back(boost::json::object{{"$handle", detail::kind_name(token.kind)}, {"id", token.id}});
    }
  }
  const bool looks_wrapped = save_key.is_object() && save_key.get_object().contains("$holds");
  if (unnamed.empty() && !looks_wrapped) return save_key;
  boost::json::object key;
  key["$key"] = std::move(save_key);
  key["$holds"] = std::move(unnamed);
  return key;
}

const story::Json& save_key_in(const story::Json& key) {
  const bool wrapped = key.is(story::Json::Kind::object) && key.find("$holds") != nullptr;
  const story::Json* inner = wrapped ? key.find("$key") : nullptr;
  return inner != nullptr ? *inner : key;
}

std::vector<vm::Token> tokens_in_key(std::string_view key) {
  std::vector<vm::Token> tokens;
  if (!may_name_tokens(key)) return tokens;
  try {
    add_named_tokens(story::JsonDocument(key, {}, ErrorCode::BadSave).root(), tokens);
  } catch (const Error&) {
    return {};  // The load reports a key that is no JSON when it comes to resolve it.
  }
  sort_distinct(tokens);
  return tokens;
}

void add_held_tokens(std::vector<vm::Token>& tokens, std::span<const SavedRecipe> recipes) {
  boost::unordered_flat_map<vm::Token, std::string_view> unread;
  for (const SavedRecipe& recipe : recipes) {
    if (may_name_tokens(recipe.key)) unread.emplace(recipe.token, recipe.key);
  }
  if (unread.empty()) return;
  for (std::size_t next = 0; next < tokens.size(); ++next) {
    const auto found = unread.find(tokens[next]);
    if (found == unread.end()) continue;
    std::ranges::copy(tokens_in_key(found->second), std::back_inserter(tokens));
    unread.erase(found);
  }
  sort_distinct(tokens);
}

}  // namespace troupe::save
