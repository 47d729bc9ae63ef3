#include "generator/mutate/mutate.h"

#include "generator/edit/declarations.h"
#include "generator/gen/expressions.h"
#include "generator/gen/rules.h"
#include "generator/gen/variety.h"
#include "generator/interp/interpret.h"
#include "generator/ir/layout.h"
#include "generator/ir/usage.h"
#include "generator/ir/validate.h"
#include "generator/mutate/mutators.h"
#include "generator/mutate/relaunch.h"
#include "generator/mutate/slot_rows.h"

namespace warpdiff {
namespace {

using namespace mutation;
using Level = Mutator::Level;

constexpr int kAttempts = 4;
// Each mutant moves from its parent's size towards these. Dense code shows more of a compiler for its cost.
constexpr int kUsualStatements = 22;
constexpr int kUsualOperations = 60;
// Below this a program is copied whole, as a reduced finding should be.
constexpr int kTinyOperations = 10;
constexpr int kMostCopies = 10;
constexpr int kFewestOutputs = 4;
constexpr size_t kMostStatements = 60;
// Many programs share a module's constant memory.
constexpr size_t kMostConstantBytes = 2048;

bool keeps_to(const Program& program, const GenerationOptions& options) {
  return options.allowed.has_all(features_of(program)) && options.target.meets(needs_of(program));
}

const Mutator& mutator_named(std::string_view name) {
  const std::span<const Mutator> mutators = all_mutators();
  return *find_named(mutators, name);
}

int towards(int size, int usual) { return size < usual ? usual : size - (size - usual + 3) / 4; }

// Applies a stack of mutators to one program.
class Breeder {
 public:
  Breeder(Program parent, const Program& donor, const GenerationOptions& options, uint64_t seed)
      : mutation_(std::move(parent), donor, options, seed),
        rng_(mutation_.rng()),
        wanted_statements_(towards(statements(), kUsualStatements)),
        wanted_operations_(towards(count_operations(mutation_.program), kUsualOperations)) {}

  void copy_if_tiny() {
    const int operations = count_operations(mutation_.program);
    if (operations > kTinyOperations) return;
    const int copies =
        std::min({kUsualStatements / std::max(statements(), 1), kUsualOperations / (operations + 1), kMostCopies});
    for (int copy = 1; copy < copies; ++copy) is_copied_ |= apply(mutator_named("splice_kernel"));
  }

  bool take_from_donor() {
    const bool has_statements = apply(mutator_named("splice_kernel")) || apply(mutator_named("splice_statements"));
    int trees = 0;
    for (int left = rng_.between(1, 3); left > 0; --left) trees += apply(mutator_named("splice_tree")) ? 1 : 0;
    return has_statements || trees > 0;
  }

  // Compiling unchanged code teaches nothing, so most mutants change most statements. The rest stay close.
  void change() {
    if (!is_copied_) change_statements(rng_.between(0, 2));
    change_sites(is_copied_ ? rng_.pick({100, 100, 200}) : rng_.pick({80, 200, 300, 400, 400, 600}));
    for (int count = count_outputs(); count < kFewestOutputs; ++count) apply(mutator_named("add_output"));
    if (rng_.percent(85)) apply(mutator_named("remove_unused_code"));
    change_statements(rng_.between(0, 1));
    for (int left = 3; left > 0 && !is_copied_ && std::abs(statements() - wanted_statements_) > 4; --left) {
      change_statements(1);
    }
  }

  void show(const FeatureSet& required) {
    for (const FeatureInfo& row : kFeatures) {
      if (!required.has(row.feature) || features_of(mutation_.program).has(row.feature)) continue;
      const std::vector<ProgramPoint>& positions = mutation_.positions();
      const auto last = std::ranges::find(positions.rbegin(), positions.rend(), true, &ProgramPoint::has_whole_block);
      if (last == positions.rend()) return;
      insert_before(*last, mutation_.write(*last, [&] { gen::show_feature(mutation_.context, row.feature); }));
      mutation_.survey_again();
    }
  }

  void tidy() {
    sweep_declarations(mutation_.program);
    close_slots(mutation_.program);
    mutation_.survey_again();
  }

  Mutant finish() { return {std::move(mutation_.program), std::move(applied_)}; }

 private:
  [[nodiscard]] int statements() const { return static_cast<int>(count_statements(mutation_.program)); }

  [[nodiscard]] int count_outputs() const {
    int count = 0;
    for_each_stmt(mutation_.program.kernel.body, [&](const Stmt& stmt) {
      const auto* assign = std::get_if<Assign>(&stmt.node);
      const Variable* row =
          assign != nullptr ? find_named(mutation_.program.globals, base_name(assign->place)) : nullptr;
      if (row != nullptr && is_output(*row)) ++count;
    });
    return count;
  }

  bool apply(const Mutator& mutator) {
    if (!apply_somewhere(mutation_, mutator)) return false;
    applied_.push_back(mutator.name);
    return true;
  }

  const Mutator& draw(Level level, int excess) {
    const Mutator::Growth wanted = excess > 0 ? Mutator::Growth::kShrinks : Mutator::Growth::kGrows;
    return rng_.weighted(all_mutators(), [&](const Mutator& mutator) {
      if (mutator.level != level) return 0;
      if (mutator.growth == Mutator::Growth::kLevel) return 4 * mutator.weight;
      return mutator.weight * (mutator.growth == wanted ? std::min(4 + 2 * std::abs(excess), 24) : 1);
    });
  }

  void change_statements(int count) {
    for (int tries = 3 * count; count > 0 && tries > 0; --tries) {
      if (apply(draw(Level::kStatement, statements() - wanted_statements_))) --count;
    }
  }

  // `percent` is the number of edits for a hundred statements of middling size.
  void change_sites(int percent) {
    int excess = count_operations(mutation_.program) - wanted_operations_;
    for (const ProgramPoint& position : mutation_.positions()) {
      const int before = count_own_operations(position.stmt());
      // A bare load or copy mostly stays one.
      const int share = before == 0 ? 1 : std::min(before + 2, 10);
      const int edits = (percent * share / 4 + static_cast<int>(rng_.below(100))) / 100;
      if (edits > 0) edit_statement(position, edits, is_copied_ ? 0 : excess);
      keep_varied(position);
      drop_idle_casts(position.stmt());
      excess += count_own_operations(position.stmt()) - before;
    }
  }

  void edit_statement(const ProgramPoint& position, int edits, int excess) {
    if (mutation_.sites_at(position).empty()) return;
    for (int tries = 3 * edits; edits > 0 && tries > 0; --tries) {
      const Mutator& mutator = draw(Level::kSite, excess);
      if (!mutator.edit(mutation_, position)) continue;
      applied_.push_back(mutator.name);
      --edits;
    }
  }

  // Without new inputs, generations of masks and comparisons would leave every thread with the same values.
  void keep_varied(const ProgramPoint& position) {
    auto* assign = std::get_if<Assign>(&position.stmt().node);
    if (assign == nullptr || assign->place.kind != Expr::Kind::kVariable || !assign->value.type.is_scalar()) return;
    mutation_.enter(position);
    gen::Context& context = mutation_.context;
    Expr& value = assign->value;
    const Scalar type = value.type.scalar;
    const bool is_nested = position.block != &position.function->body;
    if (gen::is_thin(gen::varied_bits(context, value), type) && rng_.percent(is_nested ? 30 : 90) &&
        is_site(position, value)) {
      Expr input = mutation_.is_kernel(position) ? new_input(mutation_.program, type, context.fill_seed)
                                                 : gen::leaf(context, type);
      value = count_operations(value) == 0 ? std::move(input) : gen::mixed(context, std::move(input), std::move(value));
    }
    int& known = mutation_.varied_bits[assign->place.name];
    known = std::max(is_nested ? known : 0, gen::varied_bits(context, value));
  }

  bool is_site(const ProgramPoint& position, const Expr& expr) {
    return std::ranges::count(mutation_.sites_at(position), &expr, &FreeOperand::expr) > 0;
  }

  MutationContext mutation_;
  Rng& rng_;
  int wanted_statements_;
  int wanted_operations_;
  bool is_copied_ = false;
  std::vector<std::string_view> applied_;
};

Program prepared(Program program, Rng& rng) {
  relaunch(program, rng);
  free_slot_names(program);
  return program;
}

bool is_acceptable(const Program& mutant, const Program& parent, const GenerationOptions& options) {
  FeatureSet shown = features_of(mutant);
  shown.add(Feature::kIdioms);  // They are ordinary operations.
  return shown.has_all(options.required) && keeps_to(mutant, options) &&
         std::ranges::any_of(mutant.globals, is_output) &&
         count_statements(mutant) <= std::max(count_statements(parent), kMostStatements) && !validate(mutant) &&
         constant_bytes(mutant) <= std::max(constant_bytes(parent), kMostConstantBytes) && mutant != parent;
}

std::optional<Mutant> breed(const Program& parent, const Program* donor, const GenerationOptions& options, Rng& rng) {
  if (!keeps_to(parent, options) || (donor != nullptr && !keeps_to(*donor, options))) return std::nullopt;
  const Program source = prepared(donor != nullptr ? *donor : parent, rng);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Program subject = donor != nullptr ? prepared(parent, rng) : source;
    Breeder breeder(std::move(subject), source, options, rng.next());
    if (donor == nullptr) {
      breeder.copy_if_tiny();
    } else if (!breeder.take_from_donor()) {
      continue;
    }
    breeder.change();
    breeder.tidy();
    breeder.show(options.required);
    Mutant mutant = breeder.finish();
    if (is_acceptable(mutant.program, parent, options)) return mutant;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Mutant> mutate(const Program& parent, const GenerationOptions& options, Rng& rng) {
  return breed(parent, nullptr, options, rng);
}

std::optional<Mutant> cross_over(const Program& parent, const Program& donor, const GenerationOptions& options,
                                 Rng& rng) {
  return breed(parent, &donor, options, rng);
}

bool is_defined(const Program& program) { return interpret(program).defined(); }

}  // namespace warpdiff
