#include "corpus/reduce/halving.h"

#include <algorithm>

#include "corpus/reduce/cuts.h"
#include "corpus/reduce/plain_values.h"
#include "generator/edit/dead_code.h"
#include "generator/edit/declarations.h"
#include "generator/edit/queries.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

// Listing every candidate costs the square of the size, which up to here is less than a few compiles.
constexpr size_t kSmallEnough = 60;

// Replaces `best` if the program is a specimen that still fails.
bool take_if_failing(Program& best, Program program, const StillFails& still_fails, const ReductionLimits& limits) {
  if (limits.should_stop()) return false;
  std::optional<Specimen> specimen = specimen_of(std::move(program));
  if (!specimen || !still_fails({&*specimen, 1}).at(0)) return false;
  best = std::move(specimen->program);
  return true;
}

// Erases the statements that lie wholly in `range`. `next` counts them in source order.
void erase_within(Block& block, Stretch range, size_t& next, bool keeps_last) {
  Block kept;
  for (Stmt& stmt : block) {
    const size_t first = next++;
    for_each_body(stmt, [&](Block& body) { erase_within(body, range, next, false); });
    if (first < range.begin || next > range.end || (keeps_last && &stmt == &block.back()))
      kept.push_back(std::move(stmt));
  }
  block = std::move(kept);
}

// The kernel comes first, so that what becomes of its functions does not move its statements.
void erase_stretch(Program& program, Stretch range) {
  size_t next = 0;
  const auto erase_in = [&](Function& function) {
    const size_t first = next;
    erase_within(function.body, range, next, function.result.has_value());
    if (first < range.end && next > range.begin) initialise_locals(program, function);
  };
  erase_in(program.kernel);
  std::ranges::for_each(program.functions, erase_in);
}

class Halving {
 public:
  Halving(Program failing, const StillFails& still_fails, const ReductionLimits& limits)
      : best_(std::move(failing)), size_(count_statements(best_)), still_fails_(still_fails), limits_(limits) {}

  Program run() && {
    if (is_done()) return std::move(best_);
    Program swept = best_;
    sweep_dead_code(swept);
    // A crash may need dead code.
    sweeps_ = swept == best_ || take_if_failing(best_, std::move(swept), still_fails_, limits_);
    size_ = count_statements(best_);
    for (size_t parts = 2; !is_done() && parts < 2 * size_;) {
      const size_t before = size_;
      cut_ends(parts);
      drop_outputs(parts);
      drop_statements(parts);
      // The same number of parts is worth another round only if they are now much smaller.
      if (2 * size_ > before) parts = std::max<size_t>(2, (2 * parts * size_ + before - 1) / before + 1);
    }
    return std::move(best_);
  }

 private:
  [[nodiscard]] bool is_done() const { return size_ <= kSmallEnough || limits_.should_stop(); }

  bool attempt(const std::function<void(Program&)>& edit) {
    if (is_done()) return false;
    Program program = best_;
    edit(program);
    sweeps_ ? sweep_dead_code(program) : sweep_declarations(program);
    const size_t size = count_statements(program);
    if (size >= size_ || !take_if_failing(best_, std::move(program), still_fails_, limits_)) return false;
    size_ = size;
    return true;
  }

  void cut_ends(size_t parts) {
    const auto part_of = [&](const Program& program) { return (program.kernel.body.size() + parts - 1) / parts; };
    while (attempt([&](Program& program) { keep_start(program, program.kernel.body.size() - part_of(program)); })) {
    }
    while (attempt([&](Program& program) {
      const size_t index = part_of(program);
      keep_end(program, index);
      erase_statements(program.kernel.body, {0, index});
    })) {
    }
  }

  // From the last part to the first, so that a success moves no part that is still to come.
  void each_part(size_t count, size_t parts, void (*erase)(Program&, Stretch)) {
    const size_t length = (count + parts - 1) / parts;
    for (size_t end = count; end > 0; end -= std::min(end, length)) {
      attempt([&](Program& program) { erase(program, {end - std::min(end, length), end}); });
    }
  }

  void drop_outputs(size_t parts) {
    const size_t count = count_output_stores(best_);
    if (count < 2) return;
    each_part(count, parts, [](Program& program, Stretch range) {
      erase_output_stores(program, [&](size_t store) { return store >= range.begin && store < range.end; });
    });
  }

  void drop_statements(size_t parts) { each_part(size_, parts, erase_stretch); }

  Program best_;
  size_t size_;
  bool sweeps_ = true;
  const StillFails& still_fails_;
  const ReductionLimits& limits_;
};

}  // namespace

Program with_needed_spellings(Program failing, const StillFails& still_fails, const ReductionLimits& limits) {
  const auto keep_only = [&](std::vector<Spelling> spellings) {
    Program plainer = failing;
    plainer.spellings = std::move(spellings);
    return take_if_failing(failing, std::move(plainer), still_fails, limits);
  };
  if (failing.spellings.empty() || keep_only({}) || failing.spellings.size() == 1) return failing;
  for (const Spelling spelling : std::vector(failing.spellings)) {
    std::vector<Spelling> others = failing.spellings;
    std::erase(others, spelling);
    if (!others.empty()) keep_only(std::move(others));
  }
  return failing;
}

Program halved(Program failing, const StillFails& still_fails, const ReductionLimits& limits) {
  return Halving(std::move(failing), still_fails, limits).run();
}

}  // namespace warpdiff
