#include "runner/harness/load_trace.h"

#include <fmt/format.h>

#include <set>

#include "generator/emit/emit.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"
#include "generator/launch/contents.h"
#include "runner/machine_error.h"

namespace warpdiff {
namespace {

// What the driver made of two things in a module that have nothing to do with its programs.
struct Probe {
  RunResult empty_kernel;
  RunResult look_up;

  [[nodiscard]] bool is_poisoned() const { return empty_kernel.status == RunResult::kLoadFailed; }
};

// The programs themselves are never launched, so they need no right answer.
Probe probe_module(Harness& harness, std::vector<const Program*> programs, const BuildMode& mode) {
  const Program bystander = {.globals = {{.name = "bystander", .storage = Storage::kHostConstant}}};
  programs.push_back(&bystander);
  const CompileResult compiled = harness.compile(programs, mode, false);
  if (compiled.status != CompileResult::kCompiled) return {};
  const Launch both = launch_of(bystander, {programs.size() - 1, programs.size()});
  const std::array<Launch, 2> launches = {Launch{.kernel = both.kernel}, Launch{.symbols = both.symbols}};
  const std::vector<RunResult> results = harness.testbed().executor->run(compiled.cubin, launches);
  return {results[0], results[1]};
}

// A result comes from memory, so that the compiler cannot drop the callers' code along with the function's.
Program with_emptied(Program program, size_t position) {
  Function& function = program.functions[position];
  function.body.clear();
  function.locals.clear();
  if (!function.result) return program;
  Variable stand_in = {.name = function.name + "_result", .type = *function.result, .storage = Storage::kDevice};
  if (!stand_in.type.is_pointer()) stand_in.type.pointer = Pointer::kMutable;
  function.body = {{Return{function.result->is_pointer() ? variable(stand_in) : element(variable(stand_in), 0)}}};
  program.globals.push_back(std::move(stand_in));
  return program;
}

// Empties every function that the failure can do without. Of the rest, one that leads to another is only its way in.
std::vector<std::string> poisonous_functions(Program program, const std::function<bool(const Program&)>& is_poisoned) {
  std::set<std::string> needed;
  for (size_t position = program.functions.size(); position-- > 0;) {
    if (Program emptied = with_emptied(program, position); is_poisoned(emptied)) {
      program = std::move(emptied);
    } else {
      needed.insert(program.functions[position].name);
    }
  }
  std::vector<std::string> innermost;
  for (const Function& function : program.functions) {
    bool is_innermost = needed.contains(function.name);
    for_each_expr(program, function.body, [&](const Expr& expr, Use) {
      const auto is_another = [&](const std::string& name) { return name != function.name && needed.contains(name); };
      if (expr.is_call() && (is_another(expr.name) || is_another(expr.other_name))) is_innermost = false;
    });
    if (is_innermost) innermost.push_back(function.name);
  }
  return innermost;
}

}  // namespace

std::string trace_load_failure(Harness& harness, const Program& program, const Neighbours& neighbours,
                               const BuildMode& mode) {
  const Probe probe = probe_module(harness, neighbours.around(program), mode);
  if (!probe.is_poisoned()) return "";
  const auto is_poisoned = [&](const Program& variant) {
    return probe_module(harness, neighbours.around(variant), mode).is_poisoned();
  };
  const bool look_up_fails = probe.look_up.status == RunResult::kLoadFailed;
  const char* victims =
      look_up_fails ? "an unrelated kernel and a symbol look-up fail too" : "an unrelated kernel fails too";
  // No part of the program is to blame if the module fails without it.
  if (is_poisoned({})) return victims;

  const ModuleSlot slot = {neighbours.position, neighbours.programs.size() + 1};
  std::vector<std::string> names = poisonous_functions(program, is_poisoned);
  if (names.empty()) return fmt::format("kernel {} poisons it: {}", symbol_name(program.kernel.name, slot), victims);
  for (std::string& name : names) name = symbol_name(name, slot);
  if (names.size() == 1) return fmt::format("function {} poisons it: {}", names.front(), victims);
  return fmt::format("functions {} together poison it: {}", fmt::join(names, " and "), victims);
}

void require_empty_module_loads(Harness& harness, const BuildMode& mode) {
  const Program empty;
  if (const Probe probe = probe_module(harness, {&empty}, mode); probe.is_poisoned()) {
    throw MachineError(fmt::format("the driver refuses even an empty kernel from NVRTC {} ({})",
                                   harness.testbed().toolkit.name(), probe.empty_kernel.error));
  }
}

}  // namespace warpdiff
