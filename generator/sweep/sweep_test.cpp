#include "generator/sweep/sweep.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "generator/interp/interpret.h"
#include "generator/ir/boundary.h"
#include "generator/ir/liveness.h"
#include "generator/ir/usage.h"
#include "generator/ir/validate.h"
#include "generator/ir/walk.h"
#include "generator/sweep/context_sweep.h"
#include "generator/sweep/op_class.h"
#include "generator/sweep/row_check.h"

namespace warpdiff {
namespace {

GenerationOptions with_everything() {
  GenerationOptions options;
  for (const FeatureInfo& row : kFeatures) options.allowed.add(row.feature);
  return options;
}

GenerationOptions with_only(std::initializer_list<Feature> features) {
  GenerationOptions options;
  options.allowed.add(Feature::kCore);
  for (const Feature feature : features) options.allowed.add(feature);
  return options;
}

void expect_valid_and_defined(Program program, uint32_t blocks) {
  const std::optional<Problem> problem = validate(program);
  ASSERT_EQ(problem ? problem->message : "", "");
  program.shape.blocks = blocks;
  const Interpretation run = interpret(program);
  ASSERT_TRUE(run.defined()) << run.problem;
}

using Key = std::tuple<const Op*, const Op*, size_t>;
Key key_of(const Pair& pair) { return {pair.producer, pair.consumer.op, pair.consumer.position}; }

std::vector<Key> pairs_by_brute_force() {
  const auto takes_part = [](const Op& op) { return op.weight > 0; };
  std::vector<Key> keys;
  for (const Op& producer : all_ops()) {
    for (const Op& consumer : all_ops()) {
      for (size_t position = 0; position < consumer.operands.size(); ++position) {
        const Operand& operand = consumer.operands[position];
        const bool fits =
            bits_of(operand.type) == bits_of(producer.result) && is_float(operand.type) == is_float(producer.result);
        if (fits && !operand.domain.literal && takes_part(producer) && takes_part(consumer)) {
          keys.emplace_back(&producer, &consumer, position);
        }
      }
    }
  }
  return keys;
}

TEST(Sweep, APassHoldsEveryPairOnce) {
  const Sweep sweep(with_everything());
  std::vector<Key> swept;
  for (uint64_t index = 0; index < sweep.kernels_a_pass(); ++index) {
    for (const Pair& pair : sweep.pairs_in(index)) swept.push_back(key_of(pair));
  }
  EXPECT_EQ(swept.size(), sweep.pair_count());
  std::ranges::sort(swept);
  EXPECT_TRUE(swept == pairs_by_brute_force());
}

TEST(Sweep, NinePassesGiveAPairEveryMixOfSides) {
  const Sweep sweep(with_everything());
  std::map<Key, std::set<std::pair<Sides, Sides>>> mixes;
  for (uint64_t pass = 0; pass < 9; ++pass) {
    for (const Pair& pair : sweep.pairs_in(pass * sweep.kernels_a_pass() + 5)) {
      mixes[key_of(pair)].emplace(pair.producer_sides, pair.consumer_sides);
    }
  }
  EXPECT_EQ(mixes.size(), kChainsInKernel);
  for (const auto& [key, seen] : mixes) EXPECT_EQ(seen.size(), 9);
}

TEST(Sweep, ReachesEveryFeatureOfSeveralRowsInItsFirstKernels) {
  const Sweep sweep(with_everything());
  std::set<Feature> early;
  for (uint64_t index = 0; index < 10; ++index) {
    for (const Pair& pair : sweep.pairs_in(index)) early.insert(pair.consumer.op->feature);
  }
  for (const Op& op : all_ops()) {
    EXPECT_TRUE(early.contains(op.feature) || std::ranges::count(all_ops(), op.feature, &Op::feature) < 5) << op.name;
  }
}

bool applies(const Expr& expr, const Op* op) {
  return expr.op == op || std::ranges::any_of(expr.operands, [op](const Expr& part) { return applies(part, op); });
}

bool holds(const Expr& expr, const Pair& pair) {
  if (expr.op == pair.consumer.op && applies(expr.operands[pair.consumer.position], pair.producer)) return true;
  return std::ranges::any_of(expr.operands, [&](const Expr& part) { return holds(part, pair); });
}

TEST(Sweep, EachStatementHoldsItsPair) {
  const Sweep sweep(with_everything());
  for (uint64_t index = 0; index < 100; ++index) {
    const Program program = sweep.kernel(index * 97);
    const std::vector<Pair> pairs = sweep.pairs_in(index * 97);
    ASSERT_EQ(program.kernel.body.size(), pairs.size());
    for (size_t chain = 0; chain < pairs.size(); ++chain) {
      EXPECT_TRUE(holds(std::get<Assign>(program.kernel.body[chain].node).value, pairs[chain]))
          << pairs[chain].producer->name << " into " << pairs[chain].consumer.op->name;
    }
  }
}

TEST(Sweep, KernelsAreValidDefinedAndRepeatable) {
  const GenerationOptions options = with_everything();
  const Sweep sweep(options);
  for (uint64_t index = 0; index < 100; ++index) {
    SCOPED_TRACE(index);
    expect_valid_and_defined(sweep.kernel(index * 1009), 1);
    expect_valid_and_defined(chain_kernel(index, options), 1);
    expect_valid_and_defined(tangle_kernel(index, options), 2);
  }
  EXPECT_EQ(Sweep(options).kernel(7), sweep.kernel(7));
  EXPECT_EQ(chain_kernel(7, options), chain_kernel(7, options));
  EXPECT_NE(chain_kernel(7, options), chain_kernel(8, options));
  EXPECT_EQ(sweep.kernel(0).shape.threads(), 4096);
}

TEST(Sweep, KeepsToTheAllowedFeaturesAndTarget) {
  for (GenerationOptions options :
       {with_only({}), with_only({Feature::kFloat, Feature::kPtx}), with_only({Feature::kNarrow, Feature::kHalf}),
        with_only({Feature::kInt64, Feature::kDouble, Feature::kLoops})}) {
    options.target = {.arch = 75, .toolkit = 1200};
    const Sweep sweep(options);
    for (uint64_t index = 0; index < 10; ++index) {
      for (const Program& program : {sweep.kernel(index), chain_kernel(index, options), tangle_kernel(index, options),
                                     ContextSweep(options).kernel(index)}) {
        EXPECT_TRUE(options.allowed.has_all(features_of(program))) << index;
        EXPECT_TRUE(options.target.meets(needs_of(program))) << index;
      }
    }
  }
}

TEST(ChainKernel, UsesEverySettingAndFavoursCommonRows) {
  FeatureSet features;
  std::map<std::string_view, int> uses;
  for (uint64_t index = 0; index < 30; ++index) {
    const Program program = chain_kernel(index, with_everything());
    features.add(features_of(program));
    for_each_expr(program, program.kernel.body, [&](const Expr& expr, Use) {
      if (expr.op != nullptr) ++uses[expr.op->family()];
    });
  }
  for (const Feature feature : {Feature::kBranches, Feature::kLoops, Feature::kFunctions, Feature::kPacked,
                                Feature::kPtx, Feature::kVideo, Feature::kRounding, Feature::kInt128}) {
    EXPECT_TRUE(features.has(feature)) << info(feature).name;
  }
  EXPECT_GT(uses["sub"], 10 * uses["vsub4"]);
  EXPECT_GT(uses["vsub4"], 0);
}

TEST(ChainKernel, MostlyGivesHalvesToRowsThatReadThem) {
  int halves = 0;
  int read_as_such = 0;
  for (uint64_t index = 0; index < 10; ++index) {
    const Program kernel = chain_kernel(index, generation_options({}, {}));
    for_each_expr(kernel, kernel.kernel.body, [&](const Expr& expr, Use) {
      for (size_t position = 0; expr.op != nullptr && position < expr.operands.size(); ++position) {
        const Op* producer = expr.operands[position].op;
        if (producer == nullptr || producer->format == nullptr || expr.op->family() == "cvt") continue;
        ++halves;
        read_as_such += producer->gives_numbers_to(expr.op->operands[position]) ? 1 : 0;
      }
    });
  }
  EXPECT_GT(read_as_such, halves / 3);
}

TEST(ChainKernel, SomeTakeAllInputsFromTablesByTheBlocksNumber) {
  int uniform = 0;
  for (uint64_t index = 0; index < 14; ++index) {
    const Program program = chain_kernel(index, generation_options());
    const auto is_input_row = [](const Variable& one) { return one.storage == Storage::kRow && one.is_const; };
    uniform += std::ranges::any_of(program.globals, is_input_row) ? 0 : 1;
    EXPECT_TRUE(std::ranges::any_of(chain_kernel(index, generation_options("", "-tables")).globals, is_input_row));
  }
  EXPECT_EQ(uniform, 1);
}

TEST(TangleKernel, NestsBranchesAndLoopsAndMostOfItReachesAnOutput) {
  size_t statements = 0;
  size_t live = 0;
  size_t nested = 0;
  for (uint64_t index = 0; index < 30; ++index) {
    const Program program = tangle_kernel(index, with_everything());
    statements += count_statements(program);
    live += count_live_statements(program);
    for_each_stmt(program.kernel.body, [&](const Stmt& stmt) {
      const auto* loop = std::get_if<Loop>(&stmt.node);
      if (loop == nullptr) return;
      nested +=
          std::ranges::any_of(loop->body, [](const Stmt& inner) { return std::holds_alternative<If>(inner.node); });
    });
  }
  EXPECT_GT(nested, 30);
  EXPECT_GT(live, statements * 9 / 10);
}

// Whether some operation has an operand that, casts and guards aside, leads through those classes in turn.
bool goes_through(const Expr& expr, std::span<const std::string_view> classes) {
  if (classes.empty()) return true;
  if (expr.op == nullptr) return false;
  const auto rest = class_of(*expr.op) == classes.front() ? classes.subspan(1) : classes;
  return std::ranges::any_of(expr.operands, [&](const Expr& operand) { return goes_through(operand, rest); });
}

TEST(ChainKernel, ConsecutiveKernelsWalkEveryTripleOfClasses) {
  const GenerationOptions options = with_only({Feature::kDivide, Feature::kIntrinsics});
  std::set<std::string_view> classes;
  for (const auto& [kind, junction] : junctions_for(options)) {
    for (const Op* op : junction.producers) {
      if (op->family() != "cvt") classes.insert(class_of(*op));
    }
  }
  ASSERT_GE(classes.size(), 8);
  const size_t triples = classes.size() * classes.size() * classes.size();
  std::vector<Expr> chains;
  for (uint64_t index = 1000; chains.size() < triples; ++index) {
    const Block body = chain_kernel(index, options).kernel.body;
    for (const Stmt& stmt : std::span(body).first(kTriplesInKernel))
      chains.push_back(std::get<Assign>(stmt.node).value);
  }
  for (const std::string_view last : classes) {
    for (const std::string_view middle : classes) {
      for (const std::string_view first : classes) {
        const auto is_it = [&](const Expr& chain) { return goes_through(chain, std::array{last, middle, first}); };
        ASSERT_TRUE(std::ranges::any_of(chains, is_it)) << first << ", " << middle << ", " << last;
      }
    }
  }
}

size_t uses_of(const Op& op, const Program& program) {
  size_t uses = 0;
  for_each_expr(program, program.kernel.body, [&](const Expr& expr, Use) { uses += expr.op == &op ? 1 : 0; });
  return uses;
}

TEST(ContextSweep, APassPutsEveryOperandInEveryContextOnce) {
  const ContextSweep sweep(with_everything());
  std::map<std::pair<const Op*, size_t>, std::multiset<const SweepContext*>> contexts;
  for (uint64_t index = 0; index < sweep.kernels_a_pass(); ++index) {
    for (const auto& [context, placement] : sweep.visits_in(index)) {
      contexts[{placement.socket.op, placement.socket.position}].insert(context);
    }
  }
  std::multiset<const SweepContext*> each_once;
  for (const SweepContext& context : all_contexts()) each_once.insert(&context);
  for (const Op& op : all_ops()) {
    for (size_t position = 0; position < op.operands.size() && op.weight > 0; ++position) {
      if (op.operands[position].domain.literal) continue;
      EXPECT_EQ((contexts[{&op, position}]), each_once) << op.name;
    }
  }
}

TEST(ContextSweep, AWholePassIsValidAndDefinedAndHoldsItsRows) {
  const ContextSweep sweep(with_everything());
  for (uint64_t index = 0; index < sweep.kernels_a_pass(); ++index) {
    SCOPED_TRACE(index);
    const Program program = sweep.kernel(index);
    expect_valid_and_defined(program, 1);
    if (index % 20 != 0) continue;
    for (const auto& [context, placement] : sweep.visits_in(index)) {
      EXPECT_GT(uses_of(*placement.socket.op, program), 0) << context->name;
    }
  }
  EXPECT_EQ(sweep.kernel(7), sweep.kernel(7));
  EXPECT_NE(sweep.kernel(7), sweep.kernel(7 + sweep.kernels_a_pass()));
}

TEST(Sweep, LeavesOutAFamilyAndKeepsTheRestOfTheKernel) {
  const GenerationOptions options = with_everything();
  const ContextSweep contexts(options);
  const std::vector<ContextSweep::Visit> visits = contexts.visits_in(3);
  const Op& unwanted = *std::ranges::find_if(visits, [](const ContextSweep::Visit& visit) {
                          return visit.placement.socket.op->feature == Feature::kVideo;
                        })->placement.socket.op;
  const Program program = contexts.kernel(3, {std::string(unwanted.family())});
  expect_valid_and_defined(program, 1);
  for (const auto& [context, placement] : visits) {
    const Op& op = *placement.socket.op;
    EXPECT_EQ(uses_of(op, program) == 0, op.family() == unwanted.family()) << op.name;
  }
}

TEST(RowChecks, AreValidAndDefinedForEveryRow) {
  for (const Op& op : all_ops()) {
    SCOPED_TRACE(op.name);
    for (const Program& check : row_checks(op)) expect_valid_and_defined(check, check.shape.blocks);
  }
}

TEST(RowChecks, CrossTheBoundaryValuesAndVaryLiterals) {
  const Program check = row_checks(op_for("sub", Scalar::kI64)).at(0);
  std::set<std::pair<Word, Word>> cases;
  for (uint32_t thread = 0; thread < check.shape.threads(); ++thread) {
    cases.emplace(check.globals[0].fill.values[thread], check.globals[1].fill.values[thread]);
  }
  for (const Word a : boundary_values(Scalar::kI64)) {
    for (const Word b : boundary_values(Scalar::kI64)) EXPECT_TRUE(cases.contains({a, b}));
  }
  EXPECT_EQ(describe_row_check(check, 1), "sub.i64(0x1, 0x0)");
  const std::vector<Program> tables = row_checks(op_for("ptx_lop3", Scalar::kU32));
  ASSERT_EQ(tables.size(), 12);
  EXPECT_NE(tables[4].kernel.body, tables[5].kernel.body);
}

TEST(Sweep, AKernelStaysValidWhereverAnOperationIsLeftOut) {
  const GenerationOptions options = with_everything();
  const FamiliesLeftOut left_out = {"sub", "mul", "shr", "min", "max", "xor", "dp4a", "ptx_lop3"};
  for (uint64_t index = 0; index < 8; ++index) {
    const Program kernel = chain_kernel(index, options, left_out);
    expect_valid_and_defined(kernel, 1);
    for_each_function(kernel, [&](const Function& function) {
      for_each_expr(kernel, function.body,
                    [](const Expr& expr, Use) { EXPECT_TRUE(expr.op == nullptr || expr.op->family() != "dp4a"); });
    });
  }
}

}  // namespace
}  // namespace warpdiff
