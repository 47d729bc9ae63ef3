#include "runner/ptx/dataflow.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "corpus/words.h"
#include "generator/ir/names.h"

namespace warpdiff {
namespace {

constexpr const char* kCarry = "%carry flag";

bool has_result_operand(const PtxStatement& instruction) {
  if (instruction.operands.empty() || instruction.operands.front().starts_with('[')) return false;
  const std::string_view operation = instruction.operation();
  if (operation == "call") return instruction.operands.front().starts_with('(');
  if (operation == "bar" || operation == "barrier") return instruction.has("red");
  if (operation == "tcgen05") return instruction.has("ld");
  return !is_one_of(operation, {"bra", "brx", "nanosleep", "stackrestore"});
}

void append_names(std::vector<std::string>& names, std::string_view operand) {
  std::ranges::move(names_in(operand), std::back_inserter(names));
}

// Repeats `step`, which gives the names that an instruction adds, until it adds none.
PtxNames closure(PtxBody body, PtxNames names,
                 const std::function<std::vector<std::string>(const PtxStatement&)>& links_of,
                 const std::function<std::vector<std::string>(const PtxStatement&)>& step) {
  std::multimap<std::string, const PtxStatement*> linked;
  for (const PtxStatement& statement : body) {
    for (std::string& name : links_of(statement)) linked.emplace(std::move(name), &statement);
  }
  for (std::vector<std::string> open(names.begin(), names.end()); !open.empty();) {
    const auto [first, last] = linked.equal_range(open.back());
    open.pop_back();
    for (auto link = first; link != last; ++link) {
      for (const std::string& name : step(*link->second)) {
        if (names.insert(name).second) open.push_back(name);
      }
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> names_in(std::string_view operand) {
  std::vector<std::string> names;
  for (const std::string_view word : ptx_words(operand)) {
    // What follows a dot selects a part of the register.
    if (!is_digit(word.front()) && word.front() != '.' && word != "_")
      names.emplace_back(word.substr(0, word.find('.')));
  }
  return names;
}

std::vector<std::string> names_written_by(const PtxStatement& instruction) {
  std::vector<std::string> names;
  if (has_result_operand(instruction)) append_names(names, instruction.operands.front());
  if (instruction.is_instruction() && instruction.has("cc")) names.emplace_back(kCarry);
  return names;
}

std::vector<std::string> names_read_by(const PtxStatement& instruction) {
  std::vector<std::string> names = names_in(instruction.guard);
  const bool accumulates = instruction.operation() == "wgmma";
  const size_t first = has_result_operand(instruction) && !accumulates ? 1 : 0;
  for (const std::string& operand : std::span(instruction.operands).subspan(first)) append_names(names, operand);
  if (instruction.is_instruction() && is_one_of(instruction.operation(), {"addc", "subc", "madc"}))
    names.emplace_back(kCarry);
  return names;
}

bool has_effect(const PtxStatement& instruction) {
  return instruction.is_instruction() &&
         (names_written_by(instruction).empty() ||
          is_one_of(instruction.operation(), {"atom", "call", "bar", "barrier", "mbarrier", "wgmma", "tcgen05"}));
}

bool is_branch(const PtxStatement& statement) {
  return statement.is_instruction() && is_one_of(statement.operation(), {"bra", "brx", "ret", "exit", "trap"});
}

std::vector<PtxAccess> accesses_of(const PtxStatement& instruction) {
  std::vector<PtxAccess> accesses;
  for (size_t index = 0; index < instruction.operands.size(); ++index) {
    std::string operand = instruction.operands[index];
    const std::vector<std::string> names = names_in(operand);
    if (!operand.starts_with('[') || names.empty()) continue;
    std::erase(operand, ' ');
    const char* offset = operand.c_str() + std::min(operand.find_first_of("+-"), operand.size());
    const bool is_update = instruction.operation() == "atom";
    const bool writes = is_update || (index == 0 && !instruction.operation().starts_with("prefetch"));
    accesses.push_back({index, names.front(), std::strtoll(offset + (*offset == '+' ? 1 : 0), nullptr, 0),
                        is_update || !writes, writes});
  }
  return accesses;
}

int bits_of_ptx_type(std::string_view type) {
  const int lanes = type.ends_with("x2") ? 2 : type.ends_with("x4") ? 4 : 1;
  if (lanes > 1) type.remove_suffix(2);
  if (type == "pred") return 1;
  if (type == "e4m3" || type == "e5m2") return 8 * lanes;
  if (type == "bf16" || type == "tf32") type.remove_prefix(1);
  const bool is_type = type.size() > 1 && std::string_view("bsuf").find(type.front()) != std::string_view::npos &&
                       is_one_of(type.substr(1), {"8", "16", "32", "64", "128"});
  return is_type ? std::stoi(std::string(type.substr(1))) * lanes : 0;
}

std::vector<std::string_view> types_of(const PtxStatement& instruction) {
  std::vector<std::string_view> types = instruction.opcode_parts();
  std::erase_if(types, [](std::string_view part) { return bits_of_ptx_type(part) == 0; });
  return types;
}

size_t bytes_moved_by(const PtxStatement& instruction) {
  const std::vector<std::string_view> types = types_of(instruction);
  const size_t lanes = instruction.has("v8") ? 8 : instruction.has("v4") ? 4 : instruction.has("v2") ? 2 : 1;
  return types.empty() ? 0 : lanes * bits_of_ptx_type(types.back()) / 8;
}

PtxRegisters::PtxRegisters(PtxBody body) {
  for (const PtxStatement& statement : body) {
    const std::vector<std::string_view> words = ptx_words(statement.text);
    if (words.size() < 3 || words.front() != ".reg") continue;
    for (const std::string& name : names_in(statement.text)) types_[name] = words[1].substr(1);
  }
}

std::string_view PtxRegisters::type_of(std::string_view name) const {
  auto found = types_.find(name);
  if (found == types_.end()) found = types_.find(name.substr(0, name.find_last_not_of("0123456789") + 1));
  return found == types_.end() ? std::string_view() : found->second;
}

PtxNames flowing_from(PtxBody body, PtxNames names, const std::function<bool(const PtxStatement&)>& passes) {
  return closure(body, std::move(names), names_read_by, [&](const PtxStatement& instruction) {
    return passes(instruction) ? names_written_by(instruction) : std::vector<std::string>();
  });
}

PtxNames flowing_into(PtxBody body, PtxNames names) {
  return closure(body, std::move(names), names_written_by, names_read_by);
}

PtxNames read_before_written(PtxBody body) {
  const PtxRegisters registers(body);
  std::map<std::string, PtxNames> live_at_label;
  PtxNames live;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    live.clear();
    for (const PtxStatement& statement : std::views::reverse(body)) {
      if (statement.kind == PtxStatement::kLabel)
        has_changed |= std::exchange(live_at_label[statement.text], live) != live;
      if (is_branch(statement) && statement.guard.empty()) live.clear();
      for (const auto& [label, needed] : live_at_label) {
        if (!is_branch(statement)) break;
        if (statement.operation() == "brx" || std::ranges::count(statement.operands, label) > 0)
          live.insert(needed.begin(), needed.end());
      }
      for (const std::string& name : statement.guard.empty() ? names_written_by(statement) : std::vector<std::string>())
        live.erase(name);
      for (std::string& name : names_read_by(statement)) {
        if (name == kCarry || !registers.type_of(name).empty()) live.insert(std::move(name));
      }
    }
  }
  return live;
}

}  // namespace warpdiff
