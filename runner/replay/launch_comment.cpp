#include "runner/replay/launch_comment.h"

#include <fmt/format.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "generator/input_error.h"
#include "generator/launch/contents.h"
#include "generator/launch/elements.h"
#include "reports/shell.h"

namespace warpdiff {
namespace {

constexpr std::string_view kLaunchMarker = "// warpdiff launch:";

// A program is defined for any values in a seeded buffer of scalars. All else is written out, as bits.
std::string contents_spec(const Variable& variable, size_t bytes, const Bytes& contents) {
  const bool is_value = variable.storage == Storage::kArgument;
  if (variable.fill.seed && variable.type.record.empty() && !is_value) {
    return fmt::format("{}:{}", info(variable.type.scalar).name, bytes / bytes_of(variable.type.scalar));
  }
  const Scalar type = bits_type(variable.type);
  const size_t count = bytes / bytes_of(type);
  std::vector<std::string> values;
  for (size_t index = 0; index < count && !contents.empty(); ++index) {
    values.push_back(fmt::format("{:#x}", element_of(contents, type, index)));
  }
  if (values.empty()) values.emplace_back("0");
  return fmt::format("{}{}={}", info(type).name, is_value ? "" : fmt::format(":{}", count), fmt::join(values, ","));
}

}  // namespace

std::string launch_comment(const Program& program) {
  if (std::ranges::none_of(program.globals, is_output)) return "";
  const Launch launch = launch_of(program);
  std::string text =
      fmt::format("{} --grid {} --block {}", kLaunchMarker, launch.grid[0], fmt::join(launch.block, ","));
  if (launch.dynamic_shared_bytes > 0) text += fmt::format(" --shared {}", launch.dynamic_shared_bytes);
  auto argument = launch.arguments.begin();
  auto symbol = launch.symbols.begin();
  for (const Variable& global : program.globals) {
    if (global.storage == Storage::kHostConstant) {
      const SymbolContents& table = *symbol++;
      text += fmt::format(" --arg symbol:{}:{}", table.symbol,
                          contents_spec(global, table.contents.size(), table.contents));
    } else if (is_kernel_parameter(global.storage)) {
      const char* role = global.is_const ? "in:" : "inout:";
      text += fmt::format(" --arg {}{}", global.storage == Storage::kArgument ? "" : role,
                          contents_spec(global, argument->size, argument->contents));
      ++argument;
    }
  }
  return text + "\n";
}

std::vector<std::string> LaunchFlags::words() const {
  std::vector<std::string> words;
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  add("--kernel", kernel);
  add("--grid", grid);
  add("--block", block);
  if (dynamic_shared_bytes) add("--shared", std::to_string(*dynamic_shared_bytes));
  for (const std::string& argument : arguments) add("--arg", argument);
  return words;
}

std::string launch_comment(const LaunchFlags& launch) {
  std::ostringstream text;
  text << kLaunchMarker;
  for (const std::string& word : launch.words()) {
    text << ' ';
    word.find_first_of(" \t\"") == std::string::npos ? text << word : text << std::quoted(word);
  }
  return on_one_line(text.str()) + "\n";
}

std::optional<LaunchFlags> read_launch_comment(std::string_view source) {
  const size_t marker = source.find(kLaunchMarker);
  if (marker == std::string_view::npos) return std::nullopt;
  source.remove_prefix(marker + kLaunchMarker.size());
  std::istringstream words{std::string(source.substr(0, source.find('\n')))};
  LaunchFlags flags;
  for (std::string flag; words >> flag;) {
    if (flag == "--kernel") {
      words >> std::quoted(flags.kernel);
    } else if (flag == "--grid") {
      words >> flags.grid;
    } else if (flag == "--block") {
      words >> flags.block;
    } else if (flag == "--shared") {
      words >> flags.dynamic_shared_bytes.emplace();
    } else if (flag == "--arg") {
      words >> std::quoted(flags.arguments.emplace_back());
    } else {
      words.setstate(std::ios::failbit);
    }
    if (!words) throw InputError(fmt::format("cannot read \"{}\" in the \"{}\" comment", flag, kLaunchMarker));
  }
  return flags;
}

}  // namespace warpdiff
