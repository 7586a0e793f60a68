#pragma once

// Between Beast's messages and the routes', by the rules of RFC 9110 and RFC 9112.

#include <cstdint>
#include <string>

#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

#include "http.hpp"

namespace troupe::server {

namespace http = boost::beast::http;

using RequestHead = http::request_header<>;
using ResponseMessage = http::response<http::string_body>;

/// All of a request but its body. Call it before the body is read, since Beast adds trailers to the head.
/// Throws a `Refusal`.
HttpRequest request_from(const RequestHead& head);

/// The host and port that a request was sent to. Its head must have passed `request_from`.
std::string authority_of(const RequestHead& head);

/// The answer to a request with that head, which may have been read only in part.
ResponseMessage message_for(HttpResponse response, const RequestHead& head, bool keep_alive);

}  // namespace troupe::server
