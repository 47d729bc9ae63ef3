#include "runner/ptx/simplifications.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace warpdiff {
namespace {

using Simplifications = std::vector<Simplification>;

// Wide and aligned enough for any load or store.
constexpr size_t kPlaceBytes = 32;

// One function, with what may safely change in it.
class Scope {
 public:
  Scope(const PtxListing& listing, const PtxFunction& function, const PtxRun* run)
      : body(body_of(listing, function)), first(function.head + 1), registers(body), run_(run) {
    for (const PtxStatement& statement : body) {
      for (const std::string& name : names_written_by(statement)) ++writes_[name];
    }
    if (run == nullptr) return;
    slots_ = signature_of(listing, function.name).value().slots;
    parameters_ = names_in(listing[function.head].text);
    has_private_reads =
        std::ranges::any_of(body, [&](const auto& statement) { return reads_private_memory(statement); });
    for (const PtxStatement& statement : body) pin_sources_of(statement);
    pinned_ = flowing_into(body, std::move(pinned_));
    // What comes out of memory into an address may be anything that was put in.
    const auto is_pinned_read = [&](const auto& statement) {
      return reads_private_memory(statement) && is_pinned(statement);
    };
    pins_all_ = std::ranges::any_of(body, is_pinned_read);
  }

  [[nodiscard]] bool may_change(const PtxStatement& statement) const {
    return statement.is_instruction() && !has_effect(statement) && !pins_all_ && !is_pinned(statement);
  }
  [[nodiscard]] bool is_written_once(const std::string& name) const {
    return writes_.contains(name) && writes_.at(name) == 1;
  }

  [[nodiscard]] const ParameterSlot* buffer_of(const PtxStatement& statement) const {
    const std::vector<PtxAccess> accesses = accesses_of(statement);
    if (accesses.size() != 1) return nullptr;
    const auto slot = std::ranges::find_if(slots_, [&](const ParameterSlot& one) {
      return one.use == ParameterSlot::Use::kPointer && one.registers.contains(accesses.front().base);
    });
    return slot == slots_.end() ? nullptr : &*slot;
  }

  [[nodiscard]] const ParameterSlot* input() const {
    const auto slot =
        std::ranges::find_if(slots_, [](const ParameterSlot& one) { return one.is_read && !one.is_written; });
    return slot == slots_.end() ? nullptr : &*slot;
  }

  // The register that points at the buffer's start. Empty if there is none.
  [[nodiscard]] std::string start_of(const ParameterSlot& slot, bool is_global) const {
    std::string start;
    for (const PtxStatement& statement : body) {
      if (statement.operands.size() != 2 || !slot.registers.contains(statement.operands[0])) continue;
      const bool converts = is_global && statement.operation() == "cvta" && statement.operands[1] == start;
      if ((converts || (start.empty() && statement.has("param"))) && is_written_once(statement.operands[0]))
        start = statement.operands[0];
    }
    return start;
  }

  // An address inside the buffer, and another for each `number` as far as there is room. Empty if there is none.
  [[nodiscard]] std::string place_in(const ParameterSlot& slot, bool is_global, size_t number) const {
    const std::string start = start_of(slot, is_global);
    const size_t places = run_->buffer_bytes(slot) / kPlaceBytes;
    return start.empty() || places == 0 ? "" : fmt::format("[{}+{}]", start, number % places * kPlaceBytes);
  }

  PtxBody body;
  size_t first;  // The index of its start in the listing.
  PtxRegisters registers;
  bool has_private_reads = false;  // Of memory that only its own writes fill.

 private:
  [[nodiscard]] bool reads_private_memory(const PtxStatement& statement) const {
    const auto is_private = [&](const PtxAccess& access) {
      return access.reads && std::ranges::count(parameters_, access.base) == 0;
    };
    return statement.operation() == "wgmma" || statement.operation() == "tcgen05" ||
           (!statement.has("const") && buffer_of(statement) == nullptr &&
            std::ranges::any_of(accesses_of(statement), is_private));
  }

  [[nodiscard]] bool is_pinned(const PtxStatement& statement) const {
    return std::ranges::any_of(names_written_by(statement),
                               [&](const std::string& name) { return pinned_.contains(name); });
  }

  void pin_sources_of(const PtxStatement& statement) {
    const auto pin = [&](std::string_view operand) {
      std::ranges::move(names_in(operand), std::inserter(pinned_, pinned_.end()));
    };
    const std::string_view operation = statement.operation();
    const bool only_writes_value =
        (operation == "st" && !statement.has("param")) || operation == "red" || operation == "atom";
    const bool is_matrix_product = operation == "mma" || operation == "wgmma";
    pin(statement.guard);
    for (size_t index = 0; index < statement.operands.size(); ++index) {
      const std::string& operand = statement.operands[index];
      // Divisors, lanes and masks.
      const bool must_be_valid =
          operation == "div" || operation == "rem" || (statement.has("sync") && !is_matrix_product);
      const bool steers =
          has_effect(statement) && !only_writes_value && !(is_matrix_product && operand.starts_with('{'));
      if (operand.starts_with('[') || steers || (must_be_valid && index >= 2)) pin(operand);
    }
  }

  const PtxRun* run_;
  std::vector<ParameterSlot> slots_;
  std::vector<std::string> parameters_;
  std::map<std::string, int> writes_;
  PtxNames pinned_;
  bool pins_all_ = false;
};

// Of code that runs, only the kernel is changed: what a function is called with is not known.
void for_each_instruction(const PtxCandidate& candidate, const PtxRun* run,
                          const std::function<void(const Scope&, const PtxStatement&, size_t index)>& visit) {
  for (const PtxFunction& function : functions_of(candidate.listing)) {
    if (run != nullptr && function.name != run->kernel) continue;
    const Scope scope(candidate.listing, function, run);
    for (size_t offset = 0; offset < scope.body.size(); ++offset) {
      if (scope.body[offset].is_instruction()) visit(scope, scope.body[offset], scope.first + offset);
    }
  }
}

bool jumps_back(const Scope& scope, const PtxStatement& branch) {
  return std::any_of(scope.body.data(), &branch, [&](const PtxStatement& statement) {
    return statement.kind == PtxStatement::kLabel && std::ranges::count(branch.operands, statement.text) > 0;
  });
}

Simplifications drop_kernels(const PtxCandidate& candidate, const PtxRun* run) {
  Simplifications steps;
  for (const PtxFunction& function : functions_of(candidate.listing)) {
    // As a function that nothing calls, it is then tidied away.
    if (run == nullptr && function.is_kernel)
      steps.push_back({function.head, {{PtxStatement::kHead, ".func " + function.name}}});
  }
  return steps;
}

Simplifications delete_effects(const PtxCandidate& candidate, const PtxRun* run) {
  Simplifications steps;
  for_each_instruction(candidate, run, [&](const Scope& scope, const PtxStatement& statement, size_t index) {
    const bool is_last = &statement == &scope.body.back() - 1;
    if (is_last || (run != nullptr && (!has_effect(statement) || is_branch(statement)))) return;
    const ParameterSlot* buffer = scope.buffer_of(statement);
    const bool passes_argument =
        statement.has("param") && std::ranges::count(scope.body, "call", &PtxStatement::operation) > 0;
    if (buffer == nullptr && run != nullptr && (scope.has_private_reads || passes_argument)) return;
    steps.push_back({.index = index, .is_risky = buffer == nullptr || buffer->is_read});
  });
  return steps;
}

Simplifications end_loops(const PtxCandidate& candidate, const PtxRun* run) {
  Simplifications steps;
  for_each_instruction(candidate, run, [&](const Scope& scope, const PtxStatement& statement, size_t index) {
    if (is_branch(statement) && jumps_back(scope, statement)) steps.push_back({.index = index, .is_risky = true});
  });
  return steps;
}

Simplifications fix_addresses(const PtxCandidate& candidate, const PtxRun* run) {
  Simplifications steps;
  for_each_instruction(candidate, run, [&](const Scope& scope, PtxStatement statement, size_t index) {
    const ParameterSlot* buffer = scope.buffer_of(statement);
    const bool is_plain = statement.operation() == "ld" || statement.operation() == "st";
    if (buffer == nullptr || !is_plain || (buffer->is_written && !candidate.has_one_thread)) return;
    const PtxAccess access = accesses_of(statement).front();
    const std::string place = scope.place_in(*buffer, statement.has("global"), index - scope.first);
    if (place.empty() || access.base == scope.start_of(*buffer, statement.has("global"))) return;
    statement.operands[access.operand] = place;
    steps.push_back({.index = index, .replacement = {std::move(statement)}, .is_risky = buffer->holds_indices});
  });
  return steps;
}

// A loop's way out stays.
Simplifications decide_guards(const PtxCandidate& candidate, const PtxRun* run) {
  Simplifications steps;
  for_each_instruction(candidate, run, [&](const Scope& scope, const PtxStatement& statement, size_t index) {
    if (statement.guard.empty() || jumps_back(scope, statement)) return;
    PtxStatement always = statement;
    always.guard.clear();
    steps.push_back({.index = index, .replacement = {std::move(always)}, .is_risky = true});
    const auto loops = [&](const PtxStatement& other) { return is_branch(other) && jumps_back(scope, other); };
    if (is_branch(statement) && (run == nullptr || std::ranges::none_of(scope.body, loops)))
      steps.push_back({.index = index, .is_risky = true});
  });
  return steps;
}

Simplifications forward_operands(const PtxCandidate& candidate, const PtxRun* run) {
  Simplifications steps;
  for_each_instruction(candidate, run, [&](const Scope& scope, const PtxStatement& statement, size_t index) {
    const std::vector<std::string> results = names_written_by(statement);
    if (results.size() != 1 || !scope.is_written_once(results.front())) return;
    for (const std::string& operand : std::span(statement.operands).subspan(1)) {
      const bool is_copy = statement.operation() == "mov" && statement.guard.empty() && scope.is_written_once(operand);
      const bool fits = scope.registers.bits_of(operand) == scope.registers.bits_of(results.front());
      if (fits && (is_copy || scope.may_change(statement))) steps.push_back({index, {}, results.front(), operand});
    }
  });
  return steps;
}

// `write` gives the instruction that fills a register of so many bits, or nothing.
Simplifications replace_values(const PtxCandidate& candidate, const PtxRun* run,
                               const std::function<std::string(const Scope&, const std::string&, int bits)>& write) {
  Simplifications steps;
  for_each_instruction(candidate, run, [&](const Scope& scope, const PtxStatement& statement, size_t index) {
    if (!scope.may_change(statement)) return;
    Simplification step = {index};
    for (const std::string& result : names_written_by(statement)) {
      const int bits = scope.registers.bits_of(result);
      const std::string text = bits == 16 || bits == 32 || bits == 64 ? write(scope, result, bits) : "";
      if (text.empty()) return;
      step.replacement.push_back(parse_ptx_statement(text));
    }
    steps.push_back(std::move(step));
  });
  return steps;
}

Simplifications replace_by_inputs(const PtxCandidate& candidate, const PtxRun* run) {
  size_t loads = 0;
  return replace_values(candidate, run, [&](const Scope& scope, const std::string& result, int bits) {
    const std::string place = scope.input() == nullptr ? "" : scope.place_in(*scope.input(), true, ++loads);
    return place.empty() ? "" : fmt::format("ld.global.b{} {}, {};", bits, result, place);
  });
}

Simplifications replace_by_zeros(const PtxCandidate& candidate, const PtxRun* run) {
  return replace_values(candidate, run, [](const Scope&, const std::string& result, int bits) {
    return fmt::format("mov.b{} {}, 0;", bits, result);
  });
}

void rename_in(std::string& operand, const std::string& from, const std::string& to) {
  const std::string before = operand;
  const std::vector<std::string_view> words = ptx_words(before);
  for (const std::string_view word : std::views::reverse(words)) {
    if (word == from) operand.replace(word.data() - before.data(), from.size(), to);
  }
}

}  // namespace

std::span<const Simplifier> ptx_simplifiers() {
  // Guards come after addresses, since most keep an address within bounds.
  static constexpr auto kAll =
      std::to_array<Simplifier>({drop_kernels, delete_effects, end_loops, fix_addresses, decide_guards,
                                 replace_by_inputs, forward_operands, replace_by_zeros});
  return kAll;
}

PtxListing simplified(const PtxListing& listing, std::span<const Simplification> steps) {
  std::map<size_t, const Simplification*> chosen;
  for (const Simplification& step : steps) chosen.emplace(step.index, &step);
  PtxListing renamed = listing;
  for (const PtxFunction& function : functions_of(listing)) {
    // Backwards, so that a chain of renamings ends at its first register.
    for (const auto& [index, step] : std::views::reverse(chosen)) {
      const Simplification& one = *step;
      if (one.renamed.empty() || one.index < function.head || one.index >= function.end) continue;
      for (PtxStatement& statement : std::span(renamed).subspan(function.head, function.end - function.head)) {
        rename_in(statement.guard, one.renamed, one.new_name);
        for (std::string& operand : statement.operands) rename_in(operand, one.renamed, one.new_name);
      }
    }
  }
  PtxListing result;
  for (size_t index = 0; index < listing.size(); ++index) {
    if (chosen.contains(index)) {
      std::ranges::copy(chosen.at(index)->replacement, std::back_inserter(result));
    } else {
      result.push_back(std::move(renamed[index]));
    }
  }
  return result;
}

}  // namespace warpdiff
