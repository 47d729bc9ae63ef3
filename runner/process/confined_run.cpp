#include "runner/process/confined_run.h"

#include <sys/stat.h>

#include "runner/process/child.h"

namespace warpdiff {
namespace {

size_t bytes_in(const Descriptor& file) {
  struct stat status = {};
  if (fstat(file.get(), &status) != 0) system_call_failed("fstat");
  return status.st_size;
}

}  // namespace

ConfinedResult run_confined(const Command& command, const std::filesystem::path& folder,
                            std::chrono::milliseconds timeout, Streams streams,
                            const std::function<bool()>& must_stop) {
  const Descriptor output = memory_file();
  const Descriptor errors = memory_file();
  const auto has_flooded = [&] { return bytes_in(output) + bytes_in(errors) > kMostOutputBytes; };
  Child child(command.argv, {.folder = folder,
                             .descriptors = {output.get(), (streams == Streams::kApart ? errors : output).get()},
                             .environment = command.environment});
  ConfinedResult result = {child.finish(timeout, [&] { return has_flooded() || (must_stop && must_stop()); })};
  result.flooded = has_flooded();
  result.timed_out |= result.flooded;
  if (result.flooded) return result;
  result.output = contents_of(output);
  result.errors = contents_of(errors);
  return result;
}

}  // namespace warpdiff
