#include "../console.hpp"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <io.h>
#include <memory>
#include <string>
#include <thread>
#include <windows.h>

#include <boost/nowide/convert.hpp>

namespace troupe::cli {
namespace {

HANDLE handle_of(std::FILE* stream) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))); }

/// Set for good by the first request to stop.
const HANDLE stop_event = CreateEventW(nullptr, TRUE, FALSE, nullptr);
/// Set as each read ends.
const HANDLE read_event = CreateEventW(nullptr, FALSE, FALSE, nullptr);

BOOL WINAPI note_stop_request(DWORD request) {
  SetEvent(stop_event);
  // When the window closes, the process ends as soon as this returns. So it waits for `main` to save and exit.
  if (request != CTRL_C_EVENT && request != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

void prepare_streams() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
}

bool is_terminal(std::FILE* stream) {
  // `_isatty` is true of NUL too.
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

std::size_t terminal_columns(std::FILE* terminal) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(handle_of(terminal), &screen)) return 0;
  // A console that moves down as the last column fills would leave a blank line after a full one.
  return static_cast<std::size_t>(screen.srWindow.Right - screen.srWindow.Left);
}

bool write_text(std::FILE* stream, std::string_view text) {
  if (!is_terminal(stream))
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  // UTF-16 shows rightly whatever the console's code page, which other programs share.
  const std::wstring wide = boost::nowide::widen(text.data(), text.size());
  DWORD written = 0;
  if (WriteConsoleW(handle_of(stream), wide.data(), static_cast<DWORD>(wide.size()), &written, nullptr)) return true;
  errno = EIO;
  return false;
}

void catch_stop_requests() { SetConsoleCtrlHandler(note_stop_request, TRUE); }

bool stop_requested() { return WaitForSingleObject(stop_event, 0) == WAIT_OBJECT_0; }

std::optional<std::size_t> read_input(std::span<char> block) {
  // A pipe cannot be waited on, so another thread reads. After a stop it is left waiting, with its own buffer.
  const auto bytes = std::make_shared<std::string>(block.size(), '\0');
  std::thread reader([bytes, input = handle_of(stdin)] {
    DWORD size = 0;
    bytes->resize(ReadFile(input, bytes->data(), static_cast<DWORD>(bytes->size()), &size, nullptr) ? size : 0);
    SetEvent(read_event);
  });
  const HANDLE events[] = {stop_event, read_event};
  if (WaitForMultipleObjects(2, events, FALSE, INFINITE) == WAIT_OBJECT_0) {
    reader.detach();
    return std::nullopt;
  }
  reader.join();  // Exiting would kill it as it ends, perhaps with a lock that the exit then waits for.
  // Ctrl-Z at the start of a line is a console's end of input.
  if (bytes->starts_with('\x1A') && is_terminal(stdin)) return 0;
  return bytes->copy(block.data(), block.size());
}

void sleep_unless_stopped(std::chrono::nanoseconds time) {
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(time).count();
  WaitForSingleObject(stop_event, static_cast<DWORD>(std::clamp<std::int64_t>(milliseconds, 0, INFINITE - 1)));
}

}  // namespace troupe::cli
