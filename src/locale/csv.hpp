#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace troupe::locale {

/// Writes CSV that a spreadsheet opens as UTF-8, and none of whose cells it takes for a formula.
class CsvWriter {
public:
  void add_row(const std::vector<std::string_view>& cells);
  [[nodiscard]] const std::string& text() const { return text_; }

private:
  std::string text_ = "\xEF\xBB\xBF";
};

}  // namespace troupe::locale
