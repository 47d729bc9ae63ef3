#include "runner/compile/nvrtc.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <memory>

#include "runner/machine_error.h"

namespace warpdiff {
namespace {

constexpr int kSuccess = 0;
constexpr int kCompilationError = 6;
constexpr int kInternalError = 11;

template <typename Range, typename TextOf = std::identity>
std::vector<const char*> c_strings(const Range& range, TextOf text_of = {}) {
  std::vector<const char*> strings;
  strings.reserve(range.size());
  for (const auto& element : range) strings.push_back(std::invoke(text_of, element).c_str());
  return strings;
}

}  // namespace

Nvrtc::Nvrtc(const std::filesystem::path& file) : library_(file) {
  // NVRTC opens this by its bare name, which finds nothing in some packagings unless it is already loaded.
  const int version = describe().version;
  const auto builtins =
      library_.file().replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", version / 100, version % 100));
  if (exists(builtins)) std::ignore = SharedLibrary(builtins);
}

void Nvrtc::check(int result) const {
  if (result != kSuccess) throw MachineError(error_string_(result));
}

NvrtcDescription Nvrtc::describe() const {
  int major = 0;
  int minor = 0;
  int count = 0;
  check(version_(&major, &minor));
  check(count_archs_(&count));
  std::vector<int> archs(count);
  check(get_archs_(archs.data()));
  return {.file = library_.file(), .version = major * 100 + minor, .archs = std::move(archs)};
}

template <typename Buffer>
Buffer Nvrtc::fetch(Handle program, GetSize get_size, GetData get_data) const {
  size_t size = 0;
  check(get_size(program, &size));
  Buffer buffer(size, 0);
  if (size > 0) check(get_data(program, buffer.data()));
  if constexpr (std::is_same_v<Buffer, std::string>) std::erase(buffer, '\0');
  return buffer;
}

ToolOutput Nvrtc::compile(const ToolInput& input) const {
  Handle program = nullptr;
  check(create_(&program, input.code.c_str(), input.file_name.c_str(), static_cast<int>(input.headers.size()),
                c_strings(input.headers, &Header::text).data(), c_strings(input.headers, &Header::name).data()));
  const std::unique_ptr<Handle, decltype(destroy_)> owner(&program, destroy_);
  for (const std::string& expression : input.name_expressions) check(add_name_(program, expression.c_str()));

  const int result = compile_(program, static_cast<int>(input.flags.size()), c_strings(input.flags).data());
  ToolOutput output = {.log = fetch<std::string>(program, log_size_, log_)};
  if (result == kInternalError) output.log += "\nnvrtc: internal error\n";
  if (result == kCompilationError || result == kInternalError) return output;
  if (result != kSuccess) {
    std::ranges::replace(output.log, '\n', ' ');
    throw MachineError(fmt::format("{} {}", error_string_(result), output.log));
  }

  if (input.output == Artifact::kLtoIr) {
    output.binary = fetch<Bytes>(program, lto_ir_size_, lto_ir_);
  } else {
    output.binary = fetch<Bytes>(program, cubin_size_, cubin_);
    if (input.want_ptx || input.output == Artifact::kPtx) output.ptx = fetch<std::string>(program, ptx_size_, ptx_);
  }
  if (output.binary.empty() && input.output != Artifact::kPtx)
    throw MachineError("NVRTC made no cubin with these flags");
  for (const std::string& expression : input.name_expressions) {
    const char* lowered = nullptr;
    check(lowered_name_(program, expression.c_str(), &lowered));
    output.lowered_names.emplace_back(lowered);
  }
  return output;
}

}  // namespace warpdiff
