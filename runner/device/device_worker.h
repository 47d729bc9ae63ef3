#pragma once

#include <array>
#include <string>
#include <tuple>
#include <vector>

#include "runner/device/executor.h"
#include "runner/process/channel.h"

namespace warpdiff {

// Sends one GpuSurvey.
void serve_survey(Channel& channel);

// Sends an empty message when the GPU is ready. Each request is the size of a batch that lies in the shared file:
// whether outputs are wanted, the cubin and the launches. For each launch it sends kRunning if the kernel starts, then
// kDone with a RunResult. After a fault or a hang it does nothing more.
// `gpu` is "INDEX:UUID", and the index counts only if the UUID is empty.
void serve_launches(Channel& channel, const std::string& gpu);

enum class LaunchProgress : uint8_t { kRunning, kDone };

inline constexpr std::string_view kHangError = "timeout";

inline bool poisons_context(const RunResult& result) {
  return result.status == RunResult::kFaulted || result.status == RunResult::kHung;
}

// A Launch as the worker reads it, with the contents left where they lie.
struct ArgumentView {
  Argument::Kind kind = Argument::Kind::kValue;
  size_t size = 0;
  ByteView contents;
  bool is_field = false;
};

struct SymbolView {
  std::string symbol;
  ByteView contents;
};

struct LaunchView {
  std::string kernel;
  std::array<uint32_t, 3> grid = {};
  std::array<uint32_t, 3> block = {};
  uint32_t dynamic_shared_bytes = 0;
  std::vector<ArgumentView> arguments;
  std::vector<SymbolView> symbols;
};

template <typename T, typename... Choices>
concept OneOf = (std::is_same_v<T, Choices> || ...);

auto fields_of(OneOf<Argument, ArgumentView> auto& argument) {
  return std::tie(argument.kind, argument.size, argument.contents, argument.is_field);
}
auto fields_of(OneOf<SymbolContents, SymbolView> auto& symbol) { return std::tie(symbol.symbol, symbol.contents); }
auto fields_of(OneOf<Launch, LaunchView> auto& launch) {
  auto& [kernel, grid, block, dynamic_shared_bytes, arguments, symbols] = launch;  // Fails to compile if one is added.
  return std::tie(kernel, grid, block, dynamic_shared_bytes, arguments, symbols);
}
inline auto fields_of(RunResult& result) {
  return std::tie(result.status, result.digest, result.outputs, result.error);
}
inline auto fields_of(Gpu& gpu) {
  return std::tie(gpu.index, gpu.name, gpu.arch, gpu.uuid, gpu.compute_mode, gpu.is_under_mps);
}
inline auto fields_of(GpuSurvey& survey) {
  return std::tie(survey.gpus, survey.driver, survey.cuda_version, survey.why_none);
}

}  // namespace warpdiff
