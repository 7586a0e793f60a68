#include "prose.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>

namespace saves::model {
namespace {

std::vector<std::string> split_at(char separator, std::string_view text) {
  std::vector<std::string> parts;
  boost::split(parts, text, [&](char letter) { return letter == separator; });
  return parts;
}

/// What `%` and a letter stand for in a pattern.
const std::vector<std::string>& words_for(char letter) {
  static const std::map<char, std::vector<std::string>> words{
      {'a', split_at(' ',
                     "rusty narrow broken gilded damp heavy crooked pale ancient empty painted frozen dusty hollow "
                     "stolen tiny scorched foreign splendid muddy silver faded bitter tangled borrowed spotless "
                     "ragged wooden priceless greasy crimson forgotten")},
      {'n', split_at(' ',
                     "lantern ledger barrel ladder mirror saddle kettle letter compass blanket dagger basket "
                     "portrait anchor candle fiddle bottle statue carpet helmet locket shovel banner coffin whistle "
                     "purse clock glove map rope key drum crown boot cage flask needle plough skull trunk wheel "
                     "apron bucket chisel medal pistol ribbon telescope")},
      {'p', split_at(' ',
                     "kitchen harbour chapel orchard cellar market tower stable bridge garden mill forest attic "
                     "tavern quarry library meadow prison courtyard lighthouse barracks marsh theatre graveyard")},
      {'w', split_at(',',
                     "Marta,Osric,the widow,the captain,a beggar,your brother,the priest,Ingrid,the cook,a soldier,"
                     "the doctor,Tobias,her niece,the mayor,a stranger,the smith,Yusuf,the ferryman,Wren,a child")},
      {'v', split_at(' ',
                     "lift hide mend polish sell burn open examine drop carry steal weigh bury paint kick wrap "
                     "count borrow shake wash follow guard measure return")},
      {'d', split_at(' ',
                     "lifted hid mended polished sold burned opened examined dropped carried stole weighed buried "
                     "painted kicked wrapped counted borrowed shook washed found lost broke bought")},
      {'t', split_at(',',
                     "at dawn,last winter,before supper,in silence,with a sigh,after the storm,by mistake,once more,"
                     "long ago,without a word,in a hurry,for a wager,at midnight,very slowly,on Sunday,out of spite")},
  };
  return words.at(letter);
}

std::string capitalised(std::string text) {
  text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

std::set<std::string> words_of(const std::string& text) {
  std::set<std::string> words;
  boost::split(words, boost::to_lower_copy(text), [](char letter) { return std::isalpha(letter) == 0; });
  words.erase("");
  return words;
}

}  // namespace

std::size_t shared_words(const std::string& left, const std::string& right) {
  const std::set<std::string> words = words_of(left);
  return std::ranges::count_if(words_of(right), [&](const std::string& word) { return words.contains(word); });
}

std::string Prose::fill(std::string_view pattern) {
  std::string text;
  for (std::size_t index = 0; index < pattern.size(); ++index) {
    if (pattern[index] == '%') {
      text += dice_.among(words_for(pattern[++index]));
    } else {
      text += pattern[index];
    }
  }
  return text;
}

std::string Prose::fresh(const std::vector<std::string_view>& patterns) {
  for (;;) {
    std::string text = fill(dice_.among(patterns));
    if (written_.insert(text).second) return text;
  }
}

std::string Prose::line() {
  return capitalised(fresh({
      "%w %d the %a %n %t.",
      "the %p is %a, and smells of %a %ns.",
      "you %v the %n while %w watches from the %p.",
      "\"I %d that %n %t,\" says %w.",
      "behind the %p lies some %a %n.",
      "%t, %w %d every %n in the %p.",
      "nobody would %v so %a a %n.",
      "%w looks %a.",
      "there is no %n here, only the %a %n that %w %d.",
      "\"Never %v a %n near the %p!\"",
      "your %n feels %a %t.",
      "rain drums on the %a %p, where %w once %d a %n and then %d it %t.",
  }));
}

std::string Prose::stock_line() {
  static const std::vector<std::string> lines{"Very well.", "She nods.", "Nothing happens.", "You think it over."};
  return dice_.among(lines);
}

std::string Prose::question() {
  return fresh({"Will you %v the %a %n for %w?", "\"Have you seen my %n in the %p?\" asks %w.",
                "Is it true that %w %d a %n %t?", "Dare you enter the %a %p %t?"});
}

std::string Prose::action() {
  return capitalised(
      fresh({"%v the %n", "%v the %a %n", "go to the %p with %w", "show %w your %n", "offer to %v a %n %t"}));
}

std::string Prose::topic() { return fresh({"Ask about the %n", "Ask about the %p", "Ask about the %a %n"}); }

std::string Prose::name() { return fresh({"%a_%p", "%v_%n"}); }

std::string Prose::with_typo(std::string text) {
  std::vector<std::size_t> spots;
  const auto is_letter = [&](std::size_t index) { return std::isalpha(text[index]) != 0; };
  for (std::size_t index = 2; index + 1 < text.size(); ++index) {
    if (is_letter(index - 2) && is_letter(index - 1) && is_letter(index) && is_letter(index + 1))
      spots.push_back(index);
  }
  if (spots.empty()) return text;
  const std::size_t spot = dice_.among(spots);
  switch (dice_.below(3)) {
  case 0: return text.erase(spot, 1);
  case 1: return text.insert(spot, 1, text[spot]);
  default: std::swap(text[spot], text[spot + 1]); return text;
  }
}

std::string Prose::reworded(std::string text) {
  constexpr std::size_t long_line = 6;
  std::vector<std::string> words = split_at(' ', text);
  if (words.size() >= long_line && dice_.one_in(2)) {
    const std::size_t spot = 1 + dice_.below(words.size() - 2);
    words[spot] = fill("%a");
    return boost::join(words, " ");
  }
  return text.insert(text.find_last_not_of(".?!\"") + 1, words.size() >= long_line ? fill(" %t") : " now");
}

}  // namespace saves::model
