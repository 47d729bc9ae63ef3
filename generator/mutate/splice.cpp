// Mutators that plant statements of the donor's kernel at the top level of this one.
#include <map>

#include "generator/edit/declarations.h"
#include "generator/edit/names.h"
#include "generator/edit/slots.h"
#include "generator/gen/expressions.h"
#include "generator/gen/objects.h"
#include "generator/mutate/mutators.h"
#include "generator/mutate/slot_rows.h"

namespace warpdiff::mutation {
namespace {

using namespace gen;

constexpr size_t kLongestWindow = 5;
constexpr size_t kLargestPiece = 16;

// The donor with only those statements of its kernel.
Program piece_of(const Program& donor, size_t first, size_t count) {
  Program piece = donor;
  Block& body = piece.kernel.body;
  erase_statements(body, {first + count, body.size()});
  erase_statements(body, {0, first});
  sweep_declarations(piece);
  return piece;
}

// Whether it counts on the shape of its launch, or on the other threads.
bool involves_other_threads(const Program& piece) {
  return has_collectives(piece) || std::ranges::any_of(piece.globals, is_common_memory);
}

// A planted piece starts from the host's values and ends in them, which a policy cannot.
bool has_policies(const Program& piece) {
  return any_stmt(piece, [](const Stmt& stmt) {
    const auto* intrinsic = std::get_if<Intrinsic>(&stmt.node);
    return intrinsic != nullptr && (intrinsic->row->takes_policy() || intrinsic->row->gives_policy);
  });
}

bool fits(const Program& piece, const Program& host, const ProgramPoint& position) {
  const auto clashes = [&](const Record& record) {
    const Record* own = find_named(host.records, record.name);
    return own != nullptr && *own != record;
  };
  const auto lists_rows = [](const Variable& global) {
    return global.storage == Storage::kRow && !global.fill.values.empty();
  };
  const auto is_dynamic = [](const Variable& global) { return global.storage == Storage::kDynamicShared; };
  return !piece.kernel.body.empty() && count_statements(piece) <= kLargestPiece && !any_stmt(piece, is_rationed) &&
         !has_policies(piece) && std::ranges::none_of(piece.records, clashes) &&
         std::ranges::none_of(piece.globals, lists_rows) && std::ranges::none_of(piece.globals, is_dynamic) &&
         std::ranges::none_of(piece.kernel.body, [](const Stmt& stmt) { return any_stmt(stmt, is<Return>); }) &&
         (!involves_other_threads(piece) || (piece.shape == host.shape && position.has_whole_block));
}

// Its rows go on at the end of the host's, and all else gets new names.
void move_declarations(MutationContext& mutation, Program& piece) {
  Program& host = mutation.program;
  std::map<std::string, std::string> names;
  for (Variable& row : piece.globals) {
    const std::vector<Expr*> slots = is_slot_row(row) ? slot_indices(piece, row) : std::vector<Expr*>{};
    if (slots.empty()) continue;
    names[row.name] = row.name;
    const Variable* own = find_named(host.globals, row.name);
    if (own == nullptr) continue;
    for (Expr* slot : slots) *slot = constant(Scalar::kI32, slot->bits + own->type.extents[0]);
    row.type.extents[0] += own->type.extents[0];
  }
  for_each_name(piece, [&](std::string& name) {
    std::string& renamed = names[name];
    if (renamed.empty()) renamed = mutation.context.new_name(name[0] == '_' ? 'v' : name[0]);
    name = renamed;
  });
  for (Variable& global : piece.globals) {
    // It may hold a value for each block.
    if (global.storage == Storage::kBuffer && global.fill.values.empty() &&
        global.type.extents[0] >= piece.shape.blocks) {
      global.type.extents[0] = std::max(global.type.extents[0], host.shape.blocks);
    }
    Variable* own = find_named(host.globals, global.name);
    own != nullptr ? void(own->type = global.type) : host.globals.push_back(std::move(global));
  }
  for (Record& record : piece.records) {
    if (find_named(host.records, record.name) == nullptr) host.records.push_back(std::move(record));
  }
  std::ranges::move(piece.functions, std::back_inserter(host.functions));
  std::ranges::copy(piece.kernel.locals, std::back_inserter(host.kernel.locals));
}

bool assigns(const Stmt& stmt, const Expr& variable) {
  const auto* assign = std::get_if<Assign>(&stmt.node);
  return assign != nullptr && assign->place == variable;
}

// Whether the first statement to mention it gives it a value.
bool starts_assigned(const Block& code, const Expr& variable) {
  const auto first = std::ranges::find_if(code, [&](const Stmt& stmt) { return mentions(stmt, variable.name); });
  return first != code.end() && assigns(*first, variable) &&
         !any_node(std::get<Assign>(first->node).value, [&](const Expr& node) { return node == variable; });
}

// Whether the last statement to mention it may change it.
bool ends_unread(const Block& code, const Expr& variable) {
  const auto last =
      std::find_if(code.rbegin(), code.rend(), [&](const Stmt& stmt) { return mentions(stmt, variable.name); });
  return last != code.rend() && any_stmt(*last, [&](const Stmt& stmt) { return assigns(stmt, variable); });
}

bool is_counter(const Block& code, const std::string& name) {
  bool found = false;
  for_each_stmt(code, [&](const Stmt& stmt) { found |= is<Loop>(stmt) && std::get<Loop>(stmt.node).counter == name; });
  return found;
}

// The piece's variables start from the host's values unless it is whole, and what it leaves in them stays live.
void plant(MutationContext& mutation, const ProgramPoint& position, Program piece, bool is_whole) {
  move_declarations(mutation, piece);
  Context& context = mutation.context;
  const Block& code = piece.kernel.body;
  insert_before(position, mutation.write(position, [&] {
    std::optional<Expr> digest;
    for (const Variable& local : piece.kernel.locals) {
      const Expr place = variable(local);
      if (!local.type.is_scalar() || is_counter(code, local.name)) continue;
      if (!starts_assigned(code, place)) {
        if (is_whole) continue;
        context.assign(place, leaf(context, local.type.scalar));
      }
      if (ends_unread(code, place)) digest = digest ? mixed(context, *digest, place) : convert(place, Scalar::kU32);
    }
    std::ranges::copy(code, std::back_inserter(context.frame.block));
    if (digest) absorb(context, *std::move(digest));
  }));
}

}  // namespace

bool splice_statements(MutationContext& mutation, const ProgramPoint& position) {
  const size_t length = mutation.donor.kernel.body.size();
  if (position.block != &mutation.program.kernel.body || position.assigned.empty() || length == 0) return false;
  const size_t first = mutation.rng().below(length);
  const size_t count = 1 + mutation.rng().below(std::min(kLongestWindow, length - first));
  Program piece = piece_of(mutation.donor, first, count);
  // Only scalars can be given values in place of those from the donor's earlier statements, if any value will do.
  const auto needs_history = [&, safety = MutationSafety(piece)](const Variable& local) {
    return !local.type.is_scalar() || (safety.is_pinned(local.name) && !is_counter(piece.kernel.body, local.name));
  };
  if (count_operations(piece) < 2 || involves_other_threads(piece) ||
      std::ranges::any_of(piece.kernel.locals, needs_history) || !fits(piece, mutation.program, position)) {
    return false;
  }
  plant(mutation, position, std::move(piece), false);
  return true;
}

bool splice_kernel(MutationContext& mutation, const ProgramPoint& position) {
  if (position.block != &mutation.program.kernel.body || !fits(mutation.donor, mutation.program, position))
    return false;
  plant(mutation, position, mutation.donor, true);
  return true;
}

}  // namespace warpdiff::mutation
