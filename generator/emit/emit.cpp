#include "generator/emit/emit.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "generator/emit/cuda_words.h"
#include "generator/emit/expression.h"
#include "generator/emit/libraries.h"
#include "generator/emit/linkage.h"
#include "generator/emit/records.h"
#include "generator/emit/second_file.h"
#include "generator/emit/statement.h"
#include "generator/emit/support.h"
#include "generator/ir/layout.h"
#include "generator/ir/names.h"
#include "generator/ir/usage.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace emitter {
namespace {

// The variable is kLaunchErrorSymbol.
constexpr std::string_view kCheckLaunch = R"(__device__ int launch_error;
__device__ void check_launch() {
  if (int error = cudaGetLastError()) atomicExch(&launch_error, error);
})";

std::string in_first_file(const std::string& code) {
  return code.empty() ? "" : fmt::format("{}{}#endif\n", kUnlessSecondFile, code);
}

// The definitions that a module's operations need, each once.
class Helpers {
 public:
  explicit Helpers(bool has_second_file) : has_second_file_(has_second_file) {}

  void add(const Program& program) {
    if (has_children(program)) add(kCheckLaunch);
    for_each_function(program, [&](const Function& function) {
      for_each_stmt(function.body, [&](const Stmt& stmt) {
        if (const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node)) {
          for (const std::string_view helper : intrinsic->row->helpers) add(helper);
        }
        for_each_operand(stmt, [&](const Expr& operand, Use) { add(operand); });
      });
    });
  }

  std::string text() && { return std::move(text_); }

 private:
  void add(const Expr& expr, bool keeps_nans = false) {
    for (size_t position = 0; position < expr.operands.size(); ++position) {
      add(expr.operands[position], may_keep_nans(expr, position));
    }
    if (expr.op == nullptr) return;
    const std::span<const std::string> helpers = expr.op->helpers;
    for (const std::string_view helper : keeps_nans ? helpers.last(1) : helpers) add(helper);
  }

  void add(std::string_view helper) {
    if (helper.empty() || !seen_.insert(helper).second) return;
    const std::string lines = std::string(helper) + (helper.ends_with('\n') ? "" : "\n");
    // The others are inline.
    text_ += has_second_file_ && helper.starts_with("__constant__") ? in_first_file(lines) : lines;
  }

  bool has_second_file_;
  std::unordered_set<std::string_view> seen_;
  std::string text_;
};

std::string global_declaration(const Program& program, const Variable& global, ModuleSlot slot) {
  const std::string named = qualified_type(program, global, slot) + ' ' + cuda_name(global.name, slot);
  const std::string sized = named + cuda_extents(global.type);
  switch (global.storage) {
    case Storage::kShared: return "__shared__ " + sized + ";\n";
    case Storage::kDynamicShared: return "extern __shared__ " + named + "[];\n";
    case Storage::kConstant: return "__constant__ " + sized + " = " + emit_initialiser(program, global) + ";\n";
    case Storage::kHostConstant: return "__constant__ " + sized + ";\n";
    case Storage::kDevice: return "__device__ " + sized + ";\n";
    case Storage::kLocal:
    case Storage::kReference:
    case Storage::kArgument:
    case Storage::kBuffer:
    case Storage::kRow: break;
  }
  return "";
}

std::string parameter_declaration(const Variable& parameter, std::string type) {
  const std::string name = cuda_name(parameter.name);
  if (parameter.is_grid_constant) type = "const __grid_constant__ " + type;
  if (parameter.is_volatile) type = "volatile " + type;
  if (parameter.is_const) type = parameter.type.pointer == Pointer::kNone ? "const " + type : type + " const";
  if (parameter.decays) return type + ' ' + name + cuda_extents(parameter.type);
  if (parameter.storage == Storage::kReference) {
    return parameter.type.is_array() ? type + " (&" + name + ')' + cuda_extents(parameter.type) : type + "& " + name;
  }
  if (parameter.type.is_array()) type += parameter.is_restrict ? "* __restrict__" : "*";
  return type + ' ' + name;
}

std::string function_head(const Program& program, const Function& function, ModuleSlot slot) {
  constexpr std::array<std::string_view, 4> kInlining = {"", "inline ", "__forceinline__ ", "__noinline__ "};
  std::vector<std::string> parameters;
  for (const Variable& parameter : function.parameters) {
    const bool is_generic = function.is_template && parameters.empty();
    parameters.push_back(parameter_declaration(parameter, is_generic ? "T" : cuda_type(program, parameter.type, slot)));
  }
  return fmt::format("{}{} {}{} {}({})", function.is_template ? "template <typename T> " : "",
                     function.is_child ? "__global__" : "__device__", kInlining[static_cast<size_t>(function.inlining)],
                     function.result ? cuda_type(program, *function.result, slot) : "void",
                     cuda_name(function.name, slot), fmt::join(parameters, ", "));
}

bool needs_cluster(const Expr& expr) {
  return expr.kind == Expr::Kind::kSpace && find_named(kSpaceOps, expr.name)->feature == Feature::kClusters;
}

std::string kernel_head(const Program& program, ModuleSlot slot) {
  std::string limits;
  if (program.resident_blocks > 0) {
    limits = fmt::format("__launch_bounds__({}, {}) ", program.shape.block_size(), program.resident_blocks);
  }
  if (program.max_registers != register_cap_of(program))
    limits = fmt::format("__maxnreg__({}) ", program.max_registers);
  bool has_cluster = program.shape.cluster > 1 || has_expression(program, needs_cluster);
  for_each_intrinsic(program, [&](const Intrinsic& intrinsic) {
    has_cluster |= intrinsic.row->feature == Feature::kDistributedShared;
  });
  if (has_cluster) limits += fmt::format("__cluster_dims__({}, 1, 1) ", program.shape.cluster);
  std::vector<std::string> parameters;
  for (const Variable& global : program.globals) {
    if (!is_kernel_parameter(global.storage)) continue;
    parameters.push_back(parameter_declaration(global, cuda_type(program, global.type, slot)));
  }
  return fmt::format("extern \"C\" __global__ void {}{}({})", limits, symbol_name(kKernelName, slot),
                     fmt::join(parameters, ", "));
}

// Moves each row's pointer to this thread's part.
std::string row_prologue(const FunctionInModule& site) {
  std::string moves;
  for (const Variable& global : site.program.globals) {
    if (global.storage != Storage::kRow || !site.mentions.contains(global.name)) continue;
    const uint32_t length = global.type.extents[0];
    moves += fmt::format(" {} += thread{};", cuda_name(global.name), length == 1 ? "" : fmt::format(" * {}", length));
  }
  if (moves.empty()) return "";
  const Shape& shape = site.program.shape;
  return fmt::format("  unsigned thread = blockIdx.x * {} + {};\n {}\n", block_size(shape).text,
                     thread_in_block(shape).text, moves);
}

// One line for each type, but a pointer to itself: its star would not carry over.
std::string local_declarations(const FunctionInModule& site) {
  std::vector<std::string> lines;
  std::unordered_map<std::string, size_t> line_of_type;
  for (const Variable& local : site.function.locals) {
    const auto mention = site.mentions.find(local.name);
    if (mention == site.mentions.end() || is_declared_by_statement(mention->second)) continue;
    std::string type = qualified_type(site.program, local, site.slot);
    std::string declarator = cuda_name(local.name);
    if (is_std_array(site.program, local, mention->second.is_only_indexed)) {
      type = fmt::format("cuda::std::array<{}, {}>", type, local.type.extents[0]);
    } else {
      declarator += cuda_extents(local.type);
    }
    if (local.type.pointer != Pointer::kNone || line_of_type.try_emplace(type, lines.size()).second) {
      lines.push_back(fmt::format("  {} {}", type, declarator));
    } else {
      lines[line_of_type[type]] += ", " + declarator;
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line + ";\n";
  return text;
}

std::string definition_of(const FunctionInModule& site, const std::string& own_shared) {
  const auto& [program, function, mentions, slot] = site;
  const std::string start = &function == &program.kernel
                                ? kernel_head(program, slot) + " {\n" + row_prologue(site) + library_prologue(program)
                                : function_head(program, function, slot) + " {\n";
  return start + own_shared + local_declarations(site) + emit_statements(site) + "}\n";
}

// A shared variable goes inside its only user, and is left out if it has none.
std::string emit_program(const Program& program, ModuleSlot slot, bool has_second_file) {
  std::vector<Mentions> mentions;
  for_each_function(program, [&](const Function& function) { mentions.push_back(mentions_in(function)); });
  std::string code;
  std::vector<std::string> own_shared(mentions.size());
  for (const Variable& global : program.globals) {
    const auto uses = [&](const Mentions& each) { return each.contains(global.name); };
    if (!is_shared(global.storage) || std::ranges::count_if(mentions, uses) > 1) {
      code += global_declaration(program, global, slot);
    } else if (const auto user = std::ranges::find_if(mentions, uses); user != mentions.end()) {
      own_shared[user - mentions.begin()] += "  " + global_declaration(program, global, slot);
    }
  }
  const std::vector<bool> is_apart = functions_in_second_file(program);
  std::string second_file;
  size_t position = 0;
  for_each_function(program, [&](const Function& function) {
    const bool moves = has_second_file && position < is_apart.size() && is_apart[position];
    if (moves) code += function_head(program, function, slot) + ";\n";
    (moves ? second_file : code) += definition_of({program, function, mentions[position], slot}, own_shared[position]);
    ++position;
  });
  if (!second_file.empty()) second_file = "#if PART != 1\n" + second_file + "#endif\n";
  return emit_records(program, slot) + (has_second_file ? in_first_file(code) : code) + second_file;
}

}  // namespace
}  // namespace emitter

std::string emit_module(std::span<const Program* const> programs) {
  const Linkage linkage = linkage_of(programs);
  emitter::Helpers helpers(linkage.has_second_file);
  std::string code;

  for (size_t position = 0; position < programs.size(); ++position) {
    helpers.add(*programs[position]);
    code += emitter::emit_program(*programs[position], {position, programs.size()}, linkage.has_second_file);
  }
  std::vector<std::string> flags = linkage.flags();
  if (linkage.has_children) flags.emplace_back("-lcudadevrt");
  return (flags.empty() ? "" : fmt::format("// Needs {}\n", fmt::join(flags, " "))) +
         (linkage.is_spelled ? emitter::support_for(code) : "") + std::move(helpers).text() + code;
}

std::string emit(const Program& program) { return emit_module(std::array{&program}); }

}  // namespace warpdiff
