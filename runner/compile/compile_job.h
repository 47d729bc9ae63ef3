#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "generator/emit/linkage.h"
#include "generator/launch/launch.h"
#include "runner/compile/modes.h"

namespace warpdiff {

struct Header {
  std::string name;
  std::string text;
};

struct CompileRequest {
  std::string source;
  const BuildMode* mode = nullptr;
  bool want_ptx = false;
  std::chrono::milliseconds timeout = std::chrono::seconds(60);  // Starting a worker does not count.
  std::string file_name = "kernel.cu";
  std::vector<std::string> extra_flags = {};
  std::vector<Header> headers = {};
  std::vector<std::string> name_expressions = {};
  bool ptx_only = false;                    // Stops before ptxas, and gives no cubin.
  bool minimal = true;                      // False drops kMinimalFlag, for sources that may need what it leaves out.
  uint64_t memory_cap = uint64_t{4} << 30;  // For its worker, in resident bytes.
  Linkage linkage = {};
  bool is_generated = false;  // Then passing the cap is the compiler's failure. A user's source may fairly need more.
};

struct CompileResult {
  enum class Status : uint8_t {
    kCompiled,
    kRejected,  // An error in the source, or a limit that it exceeds.
    kInternalError,
    kCrashed,
    kTimedOut,
    kSkipped,  // This build cannot take the source, which accuses nobody.
  };
  using enum Status;

  Status status = kCompiled;
  Bytes cubin;
  Bytes second_file;  // Between the steps of a build that links two.
  std::string ptx;    // As ptxas gets it.
  std::string log;
  // The same for the same failure in any run and program: "SIGSEGV at libnvrtc+0x1a2b3c", or the first error with its
  // numbers and names removed. Empty on success.
  std::string signature;
  std::vector<std::string> lowered_names;  // One for each name expression.
  std::string stage;         // "front end", "optimiser", "ptxas", "linker" or kRetargetedStage, where that is known.
  bool has_aborted = false;  // See Diagnosis.
};

}  // namespace warpdiff
