#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "runner/process/channel.h"
#include "runner/process/child.h"

namespace warpdiff {

// A worker is this program, run as `warpdiff --worker ROLE ARGUMENT` with these descriptors.
inline constexpr std::string_view kWorkerFlag = "--worker";
inline constexpr std::string_view kCompileRole = "compile";
inline constexpr std::string_view kExecuteRole = "execute";
inline constexpr std::string_view kSurveyRole = "survey";
inline constexpr std::string_view kGuideRole = "guide";
inline constexpr int kWorkerSocket = 3;
inline constexpr int kWorkerSharedFile = 4;

// Its exit status when the machine let it down. The reason is the last line on its stderr.
inline constexpr int kWorkerGaveUp = 75;

// For loading NVRTC or starting the driver, from a slow disk on a busy machine.
inline constexpr std::chrono::seconds kWorkerStartLimit{120};

// The supervisor's side of a worker.
class Worker {
 public:
  Worker(std::string_view role, const std::string& argument, const Descriptor* shared_file = nullptr);

  Channel& channel() { return channel_; }

  // What its stderr holds now.
  [[nodiscard]] std::string errors() const { return contents_of(errors_); }

  [[nodiscard]] uint64_t resident_bytes() const;

  // Call once a receive has given nothing. Kills it if it still runs. `errors` holds its stderr.
  ProgramResult finish();

 private:
  struct SocketPair;
  Worker(std::string_view role, const std::string& argument, const Descriptor* shared_file, SocketPair sockets);

  Channel channel_;
  Descriptor errors_;
  Child child_;
};

// Whether it died by a fault of its own, as opposed to being killed or giving up.
bool crashed(const ProgramResult& ending);

// One line for a MachineError.
std::string why_it_stopped(const ProgramResult& ending);

}  // namespace warpdiff
