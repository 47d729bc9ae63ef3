#include "generator/mutate/context.h"

#include <charconv>

#include "generator/edit/names.h"
#include "generator/gen/expressions.h"
#include "generator/gen/functions.h"
#include "generator/gen/objects.h"
#include "generator/gen/profiles.h"
#include "generator/gen/rules.h"
#include "generator/ir/layout.h"
#include "generator/ir/usage.h"

namespace warpdiff::mutation {
namespace {

using namespace gen;

constexpr int kWholeTablePercent = 75;
// Tables would otherwise multiply, since each read brings an index that may read another.
constexpr int kReadsConstantsPercent = 30;
// Rules that fill shared memory count on this many threads.
constexpr uint32_t kSmallestCooperatingBlock = 16;

// Random programs already draw by how common a row is, so here the rare ones catch up.
int even_weight(const Op& op) {
  if (op.family() == "cvt" || op.feature == Feature::kDivide) return 1;
  return op.feature == Feature::kCore ? 2 + op.weight / 3 : 4;
}

// A random program's features for statements, but every type, since the parent may hold any.
Swarm swarm_for(const GenerationOptions& options, Rng& rng) {
  Swarm swarm = draw_swarm(options, rng);
  for (const FeatureInfo& row : kFeatures) {
    if (is_costly(row.feature) && !options.required.has(row.feature)) swarm.features.remove(row.feature);
  }
  for (const ScalarInfo& row : kScalars) {
    const FeatureSet needed = features_of(row.scalar);
    if (!options.allowed.has_all(needed)) continue;
    swarm.features.add(needed);
    int& weight = swarm.type_weights[static_cast<size_t>(row.scalar)];
    weight = std::max(weight, 1);
  }
  const bool takes_whole_table = options.profile == nullptr && rng.percent(kWholeTablePercent);
  swarm.ops.clear();
  swarm.ops_by_result = {};
  for (const Op& op : all_ops()) {
    if (takes_whole_table && options.allowed.has(op.feature)) swarm.features.add(op.feature);
    if (!swarm.permits(op)) continue;
    swarm.ops.push_back({&op, takes_whole_table ? even_weight(op) : op.weight});
    swarm.ops_by_result[static_cast<size_t>(op.result)].push_back(swarm.ops.back());
  }
  return swarm;
}

bool is_scalar_row(const Variable& global) { return global.storage == Storage::kRow && global.type.record.empty(); }

}  // namespace

MutationContext::MutationContext(Program subject, const Program& source, const GenerationOptions& options,
                                 uint64_t seed)
    : program(std::move(subject)), donor(source), context{.rng = Rng(seed)}, allowed_(options.allowed) {
  context.swarm = swarm_for(options, context.rng);
  context.fill_seed = context.rng.next();
  context.program.shape = program.shape;
  reads_constants_ = context.rng.percent(kReadsConstantsPercent);
  note_names();
}

// The generator's names are a letter and a number, so it goes on from the highest.
void MutationContext::note_names() {
  const auto note = [&](const std::string& name) {
    uint16_t number = 0;
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + 1, end, number) != std::from_chars_result{end, {}}) return;
    int& next = context.name_counts[name[0]];
    next = std::max(next, number + 1);
  };
  for (const Record& record : program.records) note(record.name);
  for (const Variable& global : program.globals) note(global.name);
  for_each_function(program, [&](Function& function) {
    note(function.name);
    for (const Variable& parameter : function.parameters) note(parameter.name);
    for (const Variable& local : function.locals) note(local.name);
    for_each_label(function.body, note);
  });
}

bool MutationContext::has_kernels_launch(const ProgramPoint& position) const {
  return is_kernel(position) || !has_children(program);
}

const std::vector<ProgramPoint>& MutationContext::positions() {
  if (positions_.empty()) positions_ = survey(program);
  return positions_;
}

MutationSafety& MutationContext::safety() { return safety_ ? *safety_ : safety_.emplace(program); }

void MutationContext::survey_again() {
  entered_ = nullptr;
  positions_.clear();
  safety_.reset();
  note_names();  // Edits name locals and labels without asking the generator.
}

std::vector<FreeOperand> MutationContext::sites_at(const ProgramPoint& position) {
  return safety().sites_in(*position.function, position.stmt());
}

void MutationContext::enter(const ProgramPoint& position) {
  if (std::exchange(entered_, &position) == &position) return;
  std::deque<Object>& objects = context.frame.objects;
  objects.clear();
  context.callees.clear();
  for (const Variable& parameter : position.function->parameters) {
    if (!parameter.type.is_scalar() || parameter.storage != Storage::kLocal) continue;
    objects.push_back({.place = variable(parameter), .addressable = false});
  }
  for (const uint32_t index : position.assigned) {
    objects.push_back({.place = variable(position.function->locals[index]), .addressable = false});
  }
  for (Object& object : objects) {
    const auto known = varied_bits.find(object.place.name);
    if (known != varied_bits.end()) object.varied_bits = known->second;
  }
  for (const Variable& global : program.globals) {
    if (!global.type.record.empty() || !reads_constants_) continue;
    const bool is_table = global.storage == Storage::kConstant || global.storage == Storage::kHostConstant;
    if (!is_table && !(global.storage == Storage::kArgument && is_kernel(position))) continue;
    objects.push_back({.place = variable(global),
                       .extent = global.type.is_array() ? global.type.extents[0] : 0,
                       .spaces = only(is_table ? Space::kConstant : Space::kGlobal),
                       .addressable = false,
                       .uniform = true});
  }
}

Block MutationContext::write(const ProgramPoint& position, const std::function<void()>& fill) {
  Function& function = *position.function;
  const bool in_kernel = is_kernel(position);
  if (!has_kernels_launch(position)) return {};
  Frame& frame = context.frame;
  frame.function = {.name = function.name, .result = function.result};
  frame.block.clear();
  frame.accumulators.clear();
  frame.is_kernel = in_kernel;
  frame.is_pure = safety().is_pure(function.name);
  frame.in_lambda = position.in_lambda;
  frame.call_depth = in_kernel ? 0 : kMaxRepeats;  // A new function could only come after this one.
  frame.repeats = frame.most_repeats = in_kernel && !position.in_loop ? 1 : kMaxRepeats / 3;
  enter(position);
  const Uses uses(function);
  for (Object& object : context.frame.objects) {
    const std::string& name = object.place.name;
    // A bool may be the condition that a warp's mask was taken for.
    object.writable = !object.uniform && object.place.type.scalar != Scalar::kBool && uses.is_plain(name) &&
                      !safety().is_pinned(name) && uses.is_read_from(name, position.number);
    object.observed = true;
    object.written_at_depth = 1;
  }
  const bool has_outlet = can_find(context, {.writable = true});
  entered_ = nullptr;
  if (!has_outlet && !in_kernel) return {};

  // The generator sees none of the parent's declarations, whose rules it does not know, but shares its rows.
  context.program = {.shape = program.shape};
  std::ranges::copy_if(program.globals, std::back_inserter(context.program.globals), is_scalar_row);
  if (std::ranges::count(program.globals, Storage::kDynamicShared, &Variable::storage) > 0) {
    context.swarm.features.remove(Feature::kDynamicShared);
  }
  const Object* outlet =
      has_outlet ? nullptr : &new_variable(context, new_input(context.program, Scalar::kU32, context.fill_seed));
  const bool cooperates = position.has_whole_block && context.block_size() >= kSmallestCooperatingBlock;
  splice(context, nested(context, cooperates ? whole_block_convergence(program.shape) : Convergence{}, fill));
  if (outlet != nullptr) context.append(store_to_new_output(context.program, outlet->place));
  adopt_declarations(function);
  return std::move(context.frame.block);
}

void MutationContext::adopt_declarations(Function& function) {
  std::ranges::move(context.frame.function.locals, std::back_inserter(function.locals));
  for (Record& record : context.program.records) {
    if (find_named(program.records, record.name) == nullptr) program.records.push_back(std::move(record));
  }
  for (Variable& global : context.program.globals) {
    Variable* existing = find_named(program.globals, global.name);
    (existing != nullptr ? *existing : program.globals.emplace_back()) = std::move(global);
  }
  std::ranges::move(context.program.functions, std::back_inserter(program.functions));
}

}  // namespace warpdiff::mutation
