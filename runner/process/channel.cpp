#include "runner/process/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "runner/process/abandon.h"

namespace warpdiff {

using namespace std::chrono_literals;

void Channel::flush() {
  for (ByteView rest = outgoing_; !rest.empty();) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0 && (errno == EPIPE || errno == ECONNRESET)) return;
    if (sent < 0) system_call_failed("send");
    rest = rest.subspan(sent);
  }
}

// Waits in slices and counts each at its nominal length, so that time spent suspended together with the worker, as
// under a job scheduler, does not pass for a hang.
bool Channel::readable_within(std::chrono::milliseconds timeout) const {
  pollfd watched = {.fd = socket_.get(), .events = POLLIN};
  for (std::chrono::nanoseconds left = timeout; left > 0ns;) {
    throw_if_abandoned();
    const auto slice = std::min(std::chrono::ceil<std::chrono::milliseconds>(left), 100ms);
    const auto start = std::chrono::steady_clock::now();
    const int ready = poll(&watched, 1, static_cast<int>(slice.count()));
    if (ready > 0) return true;
    if (ready < 0 && errno != EINTR) system_call_failed("poll");
    left -= std::min<std::chrono::nanoseconds>(std::chrono::steady_clock::now() - start, slice);
  }
  return false;
}

bool Channel::read_exactly(void* destination, size_t size) {
  for (size_t done = 0; done < size && !closed_;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(socket_.get(), static_cast<char*>(destination) + done, size - done));
    if (count < 0 && errno != ECONNRESET) system_call_failed("read");
    closed_ = count <= 0;
    done += count;
  }
  return !closed_;
}

std::optional<WireReader> Channel::receive(std::optional<std::chrono::milliseconds> timeout) {
  if (timeout && !readable_within(*timeout)) return std::nullopt;
  size_t size = 0;
  if (!read_exactly(&size, sizeof(size))) return std::nullopt;
  incoming_.resize(size);
  if (!read_exactly(incoming_.data(), size)) return std::nullopt;
  return WireReader(incoming_);
}

}  // namespace warpdiff
