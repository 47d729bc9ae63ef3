#include "runner/ptx/tidy.h"

#include <algorithm>
#include <utility>

#include "corpus/words.h"
#include "runner/ptx/dataflow.h"

namespace warpdiff {
namespace {

// Returns whether there were any.
bool erase_marked(PtxListing& listing, const std::vector<bool>& marked) {
  PtxListing kept;
  for (size_t index = 0; index < listing.size(); ++index) {
    if (!marked[index]) kept.push_back(std::move(listing[index]));
  }
  listing = std::move(kept);
  return listing.size() != marked.size();
}

bool declares_data(const PtxStatement& statement) {
  const auto is_space = [](std::string_view word) {
    return is_one_of(word, {".reg", ".global", ".shared", ".const", ".local", ".param", ".func"});
  };
  return statement.kind == PtxStatement::kDirective && std::ranges::any_of(ptx_words(statement.text), is_space);
}

std::string_view declaring_part(const PtxStatement& statement) {
  return std::string_view(statement.text).substr(0, statement.text.find('='));
}

// With each numbered register, its name without the number, as it is declared.
PtxNames names_used_in(std::span<const PtxStatement> statements) {
  PtxNames used;
  const auto add = [&](std::string_view text) {
    for (const std::string& name : names_in(text))
      used.insert({name, name.substr(0, name.find_last_not_of("0123456789") + 1)});
  };
  for (const PtxStatement& statement : statements) {
    add(statement.guard);
    std::ranges::for_each(statement.operands, add);
    if (statement.kind != PtxStatement::kDirective && statement.kind != PtxStatement::kDebug) continue;
    add(std::string_view(statement.text).substr(declares_data(statement) ? declaring_part(statement).size() : 0));
  }
  return used;
}

void mark_unused(std::span<const PtxStatement> statements, std::vector<bool>::iterator marks) {
  const PtxNames used = names_used_in(statements);
  const auto is_used = [&](const std::string& name) { return used.contains(name); };
  for (size_t index = 0; index < statements.size(); ++index) {
    const PtxStatement& statement = statements[index];
    const auto mark = marks + static_cast<ptrdiff_t>(index);
    if (statement.kind == PtxStatement::kLabel && !is_used(statement.text)) *mark = true;
    if (declares_data(statement) && std::ranges::none_of(names_in(declaring_part(statement)), is_used)) *mark = true;
    const bool closes_empty_block = index > 1 && statement.kind == PtxStatement::kClose &&
                                    statements[index - 1].kind == PtxStatement::kOpen &&
                                    statements[index - 2].kind != PtxStatement::kHead;
    if (closes_empty_block) *(mark - 1) = *mark = true;
  }
}

bool drop_unused_names(PtxListing& listing, std::string_view kernel) {
  std::vector<bool> unused(listing.size());
  mark_unused(listing, unused.begin());
  const PtxNames used = names_used_in(listing);
  for (const PtxFunction& function : functions_of(listing)) {
    const auto first = unused.begin() + static_cast<ptrdiff_t>(function.head);
    mark_unused(std::span(listing).subspan(function.head, function.end - function.head), first);
    const bool is_wanted = function.is_kernel && (kernel.empty() || function.name == kernel);
    if (!is_wanted && !used.contains(function.name)) std::fill_n(first, function.end - function.head, true);
  }
  return erase_marked(listing, unused);
}

bool drop_dead_code(PtxListing& listing) {
  std::vector<bool> dead(listing.size());
  for (const PtxFunction& function : functions_of(listing)) {
    // A function's result may be a register.
    const std::vector<std::string> declared = names_in(listing[function.head].text);
    PtxNames needed(declared.begin(), declared.end());
    for (const PtxStatement& statement : body_of(listing, function)) {
      if (has_effect(statement)) std::ranges::move(names_read_by(statement), std::inserter(needed, needed.end()));
    }
    needed = flowing_into(body_of(listing, function), std::move(needed));
    bool is_reached = true;
    for (size_t index = function.head; index + 1 < function.end; ++index) {
      const PtxStatement& statement = listing[index];
      is_reached |= statement.kind == PtxStatement::kLabel;
      if (!statement.is_instruction()) continue;
      const bool goes_nowhere =
          statement.operation() == "bra" && statement.operands == std::vector{listing[index + 1].text};
      const auto is_needed = [&](const std::string& name) { return needed.contains(name); };
      dead[index] = !is_reached || goes_nowhere ||
                    (!has_effect(statement) && std::ranges::none_of(names_written_by(statement), is_needed));
      if (is_branch(statement) && statement.guard.empty()) is_reached = false;
    }
  }
  return erase_marked(listing, dead);
}

}  // namespace

PtxListing without_unused_names(PtxListing listing, std::string_view kernel) {
  while (drop_unused_names(listing, kernel)) {
  }
  return listing;
}

PtxListing without_dead_code(PtxListing listing) {
  while (drop_dead_code(listing)) listing = without_unused_names(std::move(listing), "");
  return listing;
}

}  // namespace warpdiff
