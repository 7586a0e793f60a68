// Loads a story server on loopback, and prints turns a second and their latency as JSON.
//
//     server_load PORT CONNECTIONS FLOWS SECONDS [RATE [STORED [WORLDS]]]
//
// It starts FLOWS flows, untimed, and then takes turns for SECONDS, each flow in its turn, with one request in
// flight on each connection. A flow that ends is replaced. RATE caps the requests a second. With STORED, one
// request in ten plays one of the flows 1 to STORED in place of an active one. The flows are in one
// world, or spread over WORLDS. The token is TROUPE_ADMIN_TOKEN.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <unistd.h>
#include <utility>
#include <vector>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>

namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Play {
  long flow = 0;  ///< 0 until it is started.
  long turn = 0;  ///< 0 until it is read.
  std::size_t choices = 0;
  std::size_t world = 0;
};

struct Connection {
  int socket = -1;
  Play play;
  Clock::time_point sent;
  std::string received;
};

void require(bool holds, std::string_view problem) {
  if (!holds) throw std::runtime_error(std::string(problem));
}

long number_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  require(at != std::string_view::npos, text);
  return std::strtol(&text[at + label.size()], nullptr, 10);
}

class Driver {
public:
  Driver(int port, std::size_t connections, std::string token) : connections_(connections), token_(std::move(token)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    for (Connection& connection : connections_) {
      connection.socket = socket(AF_INET, SOCK_STREAM, 0);
      require(connect(connection.socket, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0,
              "cannot connect");
      const int yes = 1;
      setsockopt(connection.socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
      epoll_event event{EPOLLIN, {&connection}};
      epoll_ctl(epoll_, EPOLL_CTL_ADD, connection.socket, &event);
    }
  }

  void start_flows(std::size_t count, std::size_t worlds) {
    run([&] { return count > 0; }, [&] { return Play{.world = --count % worlds}; });
    latencies_.clear();
  }

  void take_turns(Seconds length, double rate, long stored) {
    const Clock::time_point start = Clock::now();
    double sent = 0;
    const auto goes_on = [&] {
      if (rate > 0) std::this_thread::sleep_until(start + Seconds(sent++ / rate));
      return Clock::now() - start < length;
    };
    run(goes_on, [&] {
      Play play = waiting_.front();
      waiting_.pop_front();
      // A stride that shares no factor with any likely count visits each stored flow once.
      if (stored > 0 && random_() % 10 == 0) play = {.flow = 1 + ++revivals_ * 7919 % stored};
      return play;
    });
    const Seconds took = Clock::now() - start;
    require(length == Seconds() || !latencies_.empty(), "no turn was answered");
    std::ranges::sort(latencies_);
    const auto percentile = [&](std::size_t percent) {
      return latencies_.empty() ? 0 : latencies_[latencies_.size() * percent / 100] * 1000;
    };
    fmt::print(R"({{"turns":{},"turns_per_second":{:.0f},"p50_ms":{:.2f},"p99_ms":{:.2f}}})"
               "\n",
               latencies_.size(), static_cast<double>(latencies_.size()) / took.count(), percentile(50),
               percentile(99));
  }

private:
  void run(const auto& goes_on, const auto& next_play) {
    std::size_t in_flight = 0;
    const auto send_next = [&](Connection& connection) {
      if (!goes_on()) return;
      connection.play = next_play();
      send(connection);
      ++in_flight;
    };
    std::ranges::for_each(connections_, send_next);
    for (std::array<epoll_event, 256> events{}; in_flight > 0;) {
      const int ready = epoll_wait(epoll_, events.data(), events.size(), 60'000);
      require(ready > 0, "the server has said nothing for a minute");
      for (const epoll_event& event : std::span(events).first(ready)) {
        Connection& connection = *static_cast<Connection*>(event.data.ptr);
        if (!receive(connection)) continue;
        --in_flight;
        send_next(connection);
      }
    }
  }

  void send(Connection& connection) {
    const Play& play = connection.play;
    std::string line = fmt::format("POST /v1/worlds/bench{}/flows", play.world);
    std::string body = "{}";
    if (play.flow != 0 && play.turn == 0) {
      line = fmt::format("GET /v1/worlds/bench{}/flows/{}", play.world, play.flow);
      body = "";
    } else if (play.choices > 0) {
      line += fmt::format("/{}/choose", play.flow);
      body = fmt::format(R"({{"turn":{},"choice":{}}})", play.turn, 1 + random_() % play.choices);
    }
    const std::string request =
        fmt::format("{} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {}\r\nContent-Length: {}\r\n\r\n{}", line,
                    token_, body.size(), body);
    connection.sent = Clock::now();
    require(write(connection.socket, request.data(), request.size()) == std::ssize(request), "cannot send");
  }

  /// Returns whether the answer is whole.
  bool receive(Connection& connection) {
    const ssize_t size = read(connection.socket, block_.data(), block_.size());
    require(size > 0, "the server hung up");
    const std::string_view text = connection.received.append(block_.data(), size);
    const std::size_t head = text.find("\r\n\r\n");
    if (head == std::string_view::npos || text.size() - head - 4 < std::size_t(number_after(text, "Content-Length: ")))
      return false;
    require(text.starts_with("HTTP/1.1 20"), text);
    if (connection.play.flow == 0 || connection.play.turn != 0)
      latencies_.push_back(Seconds(Clock::now() - connection.sent).count());
    Play play{number_after(text, R"("flow":)"), number_after(text, R"("turn":)"), 0, connection.play.world};
    for (std::size_t at = 0; (at = text.find(R"({"text":)", at + 1)) != std::string_view::npos;) ++play.choices;
    waiting_.push_back(play);
    connection.received.clear();
    return true;
  }

  int epoll_ = epoll_create1(0);
  std::vector<Connection> connections_;
  std::string token_;
  std::deque<Play> waiting_;
  std::vector<double> latencies_;
  std::minstd_rand random_{1};
  long revivals_ = 0;
  std::array<char, 1 << 16> block_{};
};

}  // namespace

int main(int argc, char** argv) {
  const auto argument = [&](int index) { return index < argc ? std::stol(argv[index]) : 0; };
  const char* token = std::getenv("TROUPE_ADMIN_TOKEN");
  if (argc < 5 || token == nullptr || argument(2) < 1 || argument(3) < argument(2)) {
    fmt::print(stderr,
               "usage: TROUPE_ADMIN_TOKEN=... server_load PORT CONNECTIONS FLOWS SECONDS [RATE [STORED [WORLDS]]]\n");
    return 2;
  }
  try {
    Driver driver(static_cast<int>(argument(1)), argument(2), token);
    driver.start_flows(argument(3), std::max(argument(7), 1L));
    driver.take_turns(Seconds(argument(4)), static_cast<double>(argument(5)), argument(6));
  } catch (const std::exception& error) {
    fmt::print(stderr, "server_load: {}\n", error.what());
    return 1;
  }
}
