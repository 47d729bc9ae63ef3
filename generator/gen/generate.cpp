#include "generator/gen/generate.h"

#include <algorithm>

#include "generator/gen/aim_inputs.h"
#include "generator/gen/expressions.h"
#include "generator/gen/functions.h"
#include "generator/gen/objects.h"
#include "generator/gen/profiles.h"
#include "generator/gen/rules.h"
#include "generator/gen/shared.h"
#include "generator/gen/spellings.h"
#include "generator/gen/stages.h"
#include "generator/gen/tables.h"
#include "generator/ir/layout.h"
#include "generator/ir/usage.h"

namespace warpdiff {
namespace {

using namespace gen;
using Dimensions = std::array<uint32_t, 3>;

constexpr uint32_t kLeastThreads = 4096;
constexpr uint32_t kLeastThreadsIfLarge = 512;
// The statements that follow its stages, which may return, and its outputs.
constexpr int kEndOfLargeKernel = 12;
// What a multiprocessor of any supported architecture can hold.
constexpr uint32_t kResidentThreads = 1024;

// A batch pays for a compile and a link if even one of its programs has children, so these come in runs of seeds.
GenerationOptions options_for(uint64_t seed, GenerationOptions options) {
  constexpr uint64_t kRunLength = 24;
  constexpr uint64_t kOneRunIn = 64;
  constexpr uint64_t kFirstRun = 60;
  if (options.profile != nullptr && options.profile->name == kLargeProfile) {
    const std::vector<const Profile*> skeletons = skeleton_profiles(options.allowed);
    options.profile = skeletons[seed % skeletons.size()];
  }
  const bool is_in_run = seed / kRunLength % kOneRunIn == kFirstRun;
  if (!is_in_run || options.profile != nullptr || options.required.has(Feature::kDistributedShared) ||
      !options.allowed.has(Feature::kChildLaunches))
    return options;
  options.profile = &Rng(~seed).weighted(all_profiles(), [&](const Profile& row) {
    return row.has_children() && !row.lacks(options.allowed) ? row.share : 0;
  });
  return options;
}

// Most large programs are of the smaller sizes, since compile time grows faster than size.
int draw_size(Context& context) {
  Rng& rng = context.rng;
  if (!context.is_large) return rng.percent(6) ? rng.between(30, kLargestSmallSize) : rng.between(10, 23);
  const int least = rng.pick({60, 60, 100, 100, 100, 200, 200, 400});
  return rng.between(least, 2 * least);
}

Shape draw_shape(Context& context) {
  Rng& rng = context.rng;
  Dimensions block = {rng.pick({32U, 64U, 64U, 64U, 96U, 128U, 128U}), 1, 1};
  if (context.has(Feature::kBlockShapes)) {
    constexpr std::array kNeedWholeWarps = {Feature::kMma, Feature::kNamedBarriers, Feature::kElect,
                                            Feature::kMatrixMoves, Feature::kTensorCores};
    const bool whole_warps =
        std::ranges::any_of(kNeedWholeWarps, [&](Feature one) { return context.has(one); }) || rng.percent(45);
    block = whole_warps ? rng.pick<Dimensions>({{8, 8, 1}, {32, 2, 1}, {16, 2, 2}, {4, 4, 4}, {1, 64, 1}, {2, 3, 16}})
                        : rng.pick<Dimensions>({{33, 1, 1}, {48, 1, 1}, {20, 1, 1}, {7, 9, 1}, {5, 5, 3}, {10, 4, 2}});
  }
  if (context.swarm.profile->skeleton != nullptr) {
    const uint32_t size = rng.pick({32, 64, 128});
    block = context.has(Feature::kBlockShapes) ? Dimensions{16, size / 16, 1} : Dimensions{size, 1, 1};
  }
  if (context.has(Feature::kWgmma))
    block = context.has(Feature::kBlockShapes) ? Dimensions{32, 4, 1} : Dimensions{kWarpGroupSize, 1, 1};
  Shape shape = {.block = block};
  if (context.has(Feature::kDistributedShared)) shape.cluster = rng.pick({2, 2, 4});
  const uint32_t threads = context.is_large ? kLeastThreadsIfLarge : kLeastThreads;
  shape.blocks = round_up((threads + shape.block_size() - 1) / shape.block_size(), shape.cluster);
  return shape;
}

void limit_registers(Context& context) {
  Program& program = context.program;
  if (context.has(Feature::kWgmma) || context.has(Feature::kTensorCores)) {
    // All of a product's operands must fit at once.
    if (context.swarm.target.meets(kMaxRegistersNeeds)) {
      program.max_registers = 64;
    } else {
      program.resident_blocks = 1;
    }
  } else if (context.has(Feature::kChildLaunches)) {
    program.max_registers = context.rng.pick({24, 32, 32});  // Each cap takes a module of its own.
  } else if (context.swarm.target.meets(kMaxRegistersNeeds) && context.rng.percent(context.is_large ? 85 : 60)) {
    program.max_registers =
        context.is_large ? context.rng.pick({24, 24, 24, 32, 32, 40, 48, 64}) : context.rng.pick({24, 24, 32, 40, 64});
  } else {
    const int most = static_cast<int>(std::min(kResidentThreads / (context.block_size() + kWarpSize - 1), 16U));
    program.resident_blocks = context.rng.pick({1, 2, most, most});
  }
}

// Few variables, so that values meet. The first is a whole word, which can take in any other.
void add_inputs(Context& context) {
  const int count = context.rng.between(3, 5);
  for (int index = 0; index < count; ++index) {
    Scalar type = index == 0 ? word_type(context) : any_type(context);
    if (type == Scalar::kBool) type = Scalar::kU32;
    const Expr value = index > 1 && context.rng.percent(10) ? convert(builtin(Builtin::kThread), type)
                                                            : new_input(context.program, type, context.fill_seed);
    new_variable(context, value);
  }
  introduce_uniform_input(context);
  if (context.swarm.uniform_percent > 25) introduce_uniform_input(context);
  if (context.has(Feature::kTables)) introduce_table(context);
}

void add_outputs(Context& context) {
  for (Object& object : context.frame.objects) {
    if (std::optional<Expr> value = unseen_value(context, object)) {
      context.append(store_to_new_output(context.program, *std::move(value)));
    }
  }
  if (std::ranges::none_of(context.program.globals, is_output)) {
    context.append(store_to_new_output(context.program, read_any(context)));
  }
}

Program program_so_far(const Context& context) {
  Program program = context.program;
  program.kernel = context.frame.function;
  program.kernel.body = context.frame.block;
  return program;
}

FeatureSet features_shown(const Context& context, const Program& program) {
  FeatureSet features = features_of(program);
  if (context.used_idiom) features.add(Feature::kIdioms);
  return features;
}

void follow_recipe(Context& context) {
  const auto recipe = context.swarm.profile->recipe;
  if (recipe == nullptr) return;
  if (context.rng.percent(35)) {
    // More tables would take the room that the recipe's own need.
    const auto no_tables = without(context, Feature::kTables);
    add_statements(context, context.rng.between(1, 3));
  }
  recipe(context);
}

// Tables and clusters are declared before anything uses them, so a declaration proves nothing.
void keep_promises(Context& context) {
  std::vector<Feature> promised;
  for (const FeatureInfo& row : kFeatures) {
    if (context.swarm.promised.has(row.feature)) promised.push_back(row.feature);
  }
  context.rng.shuffle(promised);
  for (const Feature feature : promised) {
    if (context.rng.percent(30)) add_statements(context, 1);
    if (feature == Feature::kTables || feature == Feature::kDistributedShared ||
        !features_shown(context, program_so_far(context)).has(feature)) {
      show_feature(context, feature);
    }
  }
}

}  // namespace

Generated generate(uint64_t seed, const GenerationOptions& options) {
  Rng rng(seed);
  Swarm swarm = draw_swarm(options_for(seed, options), rng);
  Context context = {.rng = rng, .swarm = std::move(swarm)};
  context.is_large = options.size > kLargestSmallSize || context.swarm.profile->skeleton != nullptr;
  context.fill_seed = context.rng.below(kRowSeeds);
  context.program.shape = draw_shape(context);
  context.frame = {.function = context.program.kernel,
                   .is_kernel = true,
                   .convergence = whole_block_convergence(context.program.shape)};
  const int size = options.size > 0 ? options.size : draw_size(context);
  context.statement_limit = context.is_large ? kEndOfLargeKernel : size;
  if (context.has(Feature::kRegisters)) limit_registers(context);

  add_inputs(context);
  follow_recipe(context);
  keep_promises(context);
  if (context.is_large) {
    add_stages(context, size - kEndOfLargeKernel);
    context.statement_limit = context.statements + kEndOfLargeKernel / 2;
  }
  if (context.has(Feature::kReturnBeforeBarrier)) add_return_before_barrier(context);
  add_function_body(context, context.room());
  add_outputs(context);

  Program program = program_so_far(context);
  draw_spellings(program, context.swarm, context.rng);
  aim_inputs(program);
  const FeatureSet features = features_shown(context, program);
  return {std::move(program), features, context.swarm.profile->name};
}

}  // namespace warpdiff
