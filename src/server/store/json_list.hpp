#pragma once

// A column holds a list as JSON.

#include <string>
#include <vector>

#include <boost/json.hpp>

namespace troupe::server {

template <class T>
std::string list_text(const std::vector<T>& items) {
  return items.empty() ? "[]" : boost::json::serialize(boost::json::value_from(items));
}

template <class T>
std::vector<T> json_list(const std::string& text) {
  return text == "[]" ? std::vector<T>() : boost::json::value_to<std::vector<T>>(boost::json::parse(text));
}

}  // namespace troupe::server
