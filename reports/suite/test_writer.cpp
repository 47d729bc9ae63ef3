#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "generator/emit/emit.h"
#include "generator/emit/ptx_in_source.h"
#include "generator/interp/interpret.h"
#include "generator/ir/usage.h"
#include "generator/launch/contents.h"
#include "generator/launch/elements.h"
#include "reports/reproducer.h"
#include "reports/suite/test_file.h"

namespace warpdiff {
namespace {

constexpr size_t kLineWidth = 116;

// The text may quote a compiler. No line break may end the comment, and no last backslash continue it.
std::string comment_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  text.erase(text.find_last_not_of(' ') + 1);
  return fmt::format("//{}{}{}\n", text.empty() ? "" : " ", text, text.ends_with('\\') ? "." : "");
}

std::string settings_lines(const TestSettings& settings) {
  std::string text = fmt::format("// Verdict: {}\n// Compiler: {}\n// Flags: {}\n", name_of(settings.verdict),
                                 settings.through_nvrtc ? "nvrtc" : "nvcc", fmt::join(settings.flags, " "));
  if (!settings.build.empty()) text += fmt::format("// Build: {}\n", settings.build);
  if (settings.tries > 1) text += fmt::format("// Tries: {}\n", settings.tries);
  const int arch = settings.needs.arch;
  const int toolkit = settings.needs.toolkit;
  std::vector<std::string> needs;
  if (arch > 0) needs.push_back(Arch(arch, settings.needs.is_specific ? 'a' : 0).name());
  if (toolkit > 0) needs.push_back(fmt::format("CUDA {}.{}", toolkit / 100, toolkit % 100));
  return needs.empty() ? text : text + fmt::format("// Needs: {}\n", fmt::join(needs, ", "));
}

// Without the zeros at its end, and on lines of its own unless it is short.
std::string table(Scalar type, const Bytes& contents) {
  std::vector<Word> values(contents.size() / bytes_of(type));
  for (size_t index = 0; index < values.size(); ++index) values[index] = element_of(contents, type, index);
  while (!values.empty() && values.back() == 0) values.pop_back();
  std::string short_form = fmt::format("{{{:#x}}}", fmt::join(values, ", "));
  if (short_form.size() <= kLineWidth / 3) return short_form;

  const size_t digits = 2 * size_t{1} * bytes_of(type);
  const size_t values_a_line = std::bit_floor(kLineWidth / (digits + 4));
  std::string text = "{";
  for (size_t index = 0; index < values.size(); ++index) {
    text += fmt::format("{}0x{:0{}x},", index % values_a_line == 0 ? "\n      " : " ", values[index], digits);
  }
  return text + "\n  }";
}

std::string call(std::string_view method, const std::string& subject, const Type& of, size_t bytes,
                 const Bytes& contents, const Bytes* expected = nullptr) {
  const Scalar type = bits_type(of);
  return fmt::format("  test.{}<uint{}_t>({}, {}, {}{});\n", method, bits_of(type), subject, bytes / bytes_of(type),
                     table(type, contents), expected == nullptr ? "" : ", /* expected */ " + table(type, *expected));
}

std::string main_function(const Program& program, ModuleSlot slot) {
  const Launch launch = launch_of(program, slot);
  std::string text =
      fmt::format("int main() {{\n  suite::Test test(KERNEL({}));\n  test.grid({});\n  test.block({});\n",
                  launch.kernel, fmt::join(launch.grid, ", "), fmt::join(launch.block, ", "));
  if (launch.dynamic_shared_bytes > 0) text += fmt::format("  test.dynamic_shared({});\n", launch.dynamic_shared_bytes);
  if (needs_stack(program)) text += fmt::format("  test.stack({});\n", kStackBytes);

  const Outputs outputs = interpret(program).outputs;
  auto output = outputs.begin();
  auto argument = launch.arguments.begin();
  auto symbol = launch.symbols.begin();
  for (const Variable& global : program.globals) {
    if (global.storage == Storage::kHostConstant) {
      const auto& [name, contents] = *symbol++;
      text += call("variable", fmt::format("VARIABLE({})", name), global.type, contents.size(), contents);
    } else if (is_kernel_parameter(global.storage)) {
      const auto& [kind, size, contents, is_field] = *argument++;
      const char* method = is_output(global) ? "output" : kind == Argument::Kind::kValue ? "value" : "input";
      text +=
          call(method, '"' + global.name + '"', global.type, size, contents, is_output(global) ? &*output++ : nullptr);
    }
  }
  if (has_children(program)) {
    text += fmt::format("  test.variable<uint32_t>(VARIABLE({}), 1, {{}});\n", kLaunchErrorSymbol);
  }
  return text + "  return test.run();\n}\n";
}

}  // namespace

std::string write_test(const std::vector<std::string>& comment, const TestSettings& settings, const Program& program,
                       const Neighbours& neighbours, std::string_view ptx) {
  std::string text;
  for (const std::string& line : comment) text += comment_line(line);
  return text +
         fmt::format(
             "//\n{}\n#ifdef __CUDACC__\n{}#endif\n\n#ifndef __CUDACC_RTC__\n#include \"../check.h\"\n\n{}#endif\n",
             settings_lines(settings), ptx.empty() ? emit_module(neighbours.around(program)) : source_holding_ptx(ptx),
             main_function(program, {neighbours.position, neighbours.programs.size() + 1}));
}

}  // namespace warpdiff
