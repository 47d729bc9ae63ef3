#include "corpus/reduce/rename.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "generator/edit/names.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

class Numbering {
 public:
  explicit Numbering(std::string prefix) : prefix_(std::move(prefix)) {}

  size_t number_of(const std::string& name) { return numbers_.emplace(name, numbers_.size()).first->second; }
  void rename(std::string& name) { name = prefix_ + std::to_string(number_of(name)); }

 private:
  std::string prefix_;
  std::map<std::string, size_t> numbers_;
};

bool keeps_name(const Variable& global) {
  return is_kernel_parameter(global.storage) && (global.name.starts_with("in") || global.name.starts_with("out"));
}

void remove_unused_labels(Block& body) {
  std::set<std::string> targets;
  for_each_stmt(body, [&](const Stmt& stmt) {
    if (const auto* jump = std::get_if<Jump>(&stmt.node)) targets.insert(jump->label);
  });
  for_each_label(body, [&](std::string& label) {
    if (!targets.contains(label)) label.clear();
  });
}

void rename_variables(const Program& program, Function& function, Numbering& globals) {
  remove_unused_labels(function.body);
  Numbering locals("v");
  Numbering labels("l");
  for (const Variable& parameter : function.parameters) locals.number_of(parameter.name);
  const auto rename_variable = [&](std::string& name) {
    const Variable* global = find_named(program.globals, name);
    if (global == nullptr) {
      locals.rename(name);
    } else if (!keeps_name(*global)) {
      globals.rename(name);
    }
  };
  for_each_variable_name(function.body, rename_variable);
  for_each_label(function.body, [&](std::string& label) { labels.rename(label); });
  for (const Variable& local : function.locals) locals.number_of(local.name);
  std::ranges::sort(function.locals, {}, [&](const Variable& local) { return locals.number_of(local.name); });
  for (Variable& parameter : function.parameters) locals.rename(parameter.name);
  for (Variable& local : function.locals) locals.rename(local.name);
}

void rename_functions(Program& program) {
  Numbering functions("f");
  for (Function& function : program.functions) functions.rename(function.name);
  for_each_function(program, [&](Function& function) {
    for_each_callee_name(function.body, [&](std::string& name) { functions.rename(name); });
  });
}

}  // namespace

Program with_canonical_names(Program program) {
  Numbering globals("g");
  for_each_function(program, [&](Function& function) { rename_variables(program, function, globals); });
  const auto group_of = [](const Variable& global) {
    return std::pair(is_kernel_parameter(global.storage), is_output(global));
  };
  // Unused globals are numbered in the order that they end up in.
  std::ranges::stable_sort(program.globals, {}, group_of);
  for (Variable& global : program.globals) {
    if (!keeps_name(global)) globals.rename(global.name);
  }
  std::ranges::sort(program.globals, {}, [&](const Variable& global) {
    return std::tuple(group_of(global), global.name.size(), global.name);
  });
  rename_functions(program);
  return program;
}

}  // namespace warpdiff
