#pragma once

#include <array>
#include <csignal>
#include <string>

#include "runner/process/run_program.h"

namespace warpdiff {

inline constexpr std::array kCrashSignals = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

// In a worker: from now on, a crash on this thread first writes its place in NVIDIA's libraries to stderr.
void report_crash_sites();

// In the supervisor: "SIGSEGV at libnvrtc+0x1a2b3c", "SIGSEGV from a stack overflow", or at least the signal.
std::string crash_signature(const ProgramResult& ending);

}  // namespace warpdiff
