#include "runner/process/descriptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "runner/machine_error.h"

namespace warpdiff {

void system_call_failed(std::string_view call) {
  const std::string reason = std::generic_category().message(errno);
  throw MachineError(std::string(call) + ": " + reason);
}

Descriptor::Descriptor(int fd, std::string_view call) : fd_(fd) {
  if (fd < 0) system_call_failed(call);
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

Descriptor memory_file() {
  Descriptor file(memfd_create("warpdiff", MFD_CLOEXEC), "memfd_create");
  // Several processes may write to it at once.
  if (fcntl(file.get(), F_SETFL, O_APPEND) != 0) system_call_failed("fcntl");
  return file;
}

std::string contents_of(const Descriptor& file) {
  struct stat status = {};
  if (fstat(file.get(), &status) != 0) system_call_failed("fstat");
  std::string text(status.st_size, '\0');
  const ssize_t size = TEMP_FAILURE_RETRY(pread(file.get(), text.data(), text.size(), 0));
  if (size < 0) system_call_failed("pread");
  text.resize(size);
  return text;
}

}  // namespace warpdiff
