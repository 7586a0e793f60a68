#pragma once

#include <boost/json/value.hpp>

namespace troupe::server {

/// The components in openapi.json, with a path for each route.
boost::json::value openapi_document();

}  // namespace troupe::server
