#include "runner/compile/kernel_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "generator/input_error.h"
#include "runner/compile/source_text.h"

namespace warpdiff {
namespace {

// What kernels take from the host's headers, which NVRTC cannot read, and that it does not declare by itself.
// The 64-bit types are spelled as in <cuda/std/cstdint>, which declares them again.
constexpr std::string_view kStandIn = R"(#ifndef WARPDIFF_STAND_IN
#define WARPDIFF_STAND_IN
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
namespace std {
using ::int8_t; using ::uint8_t; using ::int16_t; using ::uint16_t; using ::int32_t; using ::uint32_t;
using ::int64_t; using ::uint64_t; using ::intptr_t; using ::uintptr_t; using ::size_t; using ::ptrdiff_t;
using ::memcpy; using ::memset; using ::printf; using ::abs; using ::fabs; using ::fma; using ::fmin; using ::fmax;
using ::sqrt; using ::floor; using ::ceil; using ::trunc; using ::round; using ::isnan; using ::isinf;
}
#define INT8_MIN (-128)
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MIN (-32768)
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MIN (-2147483647 - 1)
#define INT32_MAX 2147483647
#define UINT32_MAX 4294967295U
#define INT64_MIN (-9223372036854775807LL - 1)
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL
#define SIZE_MAX UINT64_MAX
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) n##LL
#define UINT64_C(n) n##ULL
#define CHAR_BIT 8
#define SCHAR_MIN INT8_MIN
#define SCHAR_MAX INT8_MAX
#define UCHAR_MAX UINT8_MAX
#define SHRT_MIN INT16_MIN
#define SHRT_MAX INT16_MAX
#define USHRT_MAX UINT16_MAX
#define INT_MIN INT32_MIN
#define INT_MAX INT32_MAX
#define UINT_MAX UINT32_MAX
#define LONG_MIN INT64_MIN
#define LONG_MAX INT64_MAX
#define ULONG_MAX UINT64_MAX
#define LLONG_MIN INT64_MIN
#define LLONG_MAX INT64_MAX
#define ULLONG_MAX UINT64_MAX
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define FLT_EPSILON 0x1p-23f
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_EPSILON 0x1p-52
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#define M_PI 3.14159265358979323846
#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
#endif
)";

constexpr std::array kCHeaders = {"assert", "float", "limits", "math", "stddef", "stdint", "stdio", "stdlib", "string"};

std::vector<Header> stand_in_headers(bool has_toolkit_headers) {
  std::vector<Header> headers;
  const auto add = [&](std::string name) { headers.push_back({std::move(name), std::string(kStandIn)}); };
  for (const char* name : kCHeaders) {
    add(fmt::format("{}.h", name));
    add(fmt::format("c{}", name));
  }
  add("cuda.h");
  add("device_launch_parameters.h");
  if (!has_toolkit_headers) add("cuda_runtime.h");
  return headers;
}

bool breaks_ptx_string(char letter) { return letter == '"' || letter == '\\' || letter == '\n'; }

// NVRTC takes a header's byte-order mark for code, and under -G puts its path into the PTX unescaped. So it is handed
// such headers from memory.
class AwkwardHeaders {
 public:
  explicit AwkwardHeaders(CompileRequest& request) : request_(request) {
    for (const Header& header : request.headers) names_.insert(header.name);
    for (const std::string& flag : request.extra_flags) {
      if (flag.starts_with("-I")) folders_.emplace_back(flag.substr(2));
    }
  }

  void add_those_of(const std::string& source, const std::filesystem::path& own_folder) {
    for (const std::string& name : included_names(source)) {
      std::filesystem::path header = own_folder / name;
      for (auto folder = folders_.begin(); folder != folders_.end() && !is_regular_file(header); ++folder) {
        header = *folder / name;
      }
      if (!is_regular_file(header) || !names_.insert(name).second) continue;
      std::string text;
      try {
        text = read_source(header);
      } catch (const InputError&) {
        continue;  // Such as a program called "random", which is not what <random> means.
      }
      if (has_byte_order_mark(header) || std::ranges::any_of(header.native(), breaks_ptx_string)) {
        request_.headers.push_back({name, text});
        request_.extra_flags.push_back("-I" + header.parent_path().string());
      }
      add_those_of(text, header.parent_path());
    }
  }

 private:
  CompileRequest& request_;
  std::vector<std::filesystem::path> folders_;
  std::set<std::string> names_;  // NVRTC refuses two headers of one name.
};

}  // namespace

CompileRequest read_kernel_file(const std::filesystem::path& file,
                                const std::vector<std::filesystem::path>& toolkit_folders,
                                const std::vector<std::string>& flags) {
  CompileRequest request = {.source = read_source(file),
                            .file_name = file.filename(),
                            .extra_flags = {"-I" + absolute(file).parent_path().string()},
                            .headers = stand_in_headers(!toolkit_folders.empty()),
                            .minimal = false};
  std::ranges::replace_if(request.file_name, breaks_ptx_string, '_');
  std::erase_if(request.headers, [&](const Header& header) {
    return is_regular_file(file.parent_path() / header.name) && header.name.ends_with(".h");
  });
  request.extra_flags.insert(request.extra_flags.end(), flags.begin(), flags.end());
  AwkwardHeaders(request).add_those_of(request.source, absolute(file).parent_path());
  for (const std::filesystem::path& folder : toolkit_folders) request.extra_flags.push_back("-I" + folder.string());
  return request;
}

}  // namespace warpdiff
