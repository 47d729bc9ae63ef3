#include "corpus/triage/triager.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "corpus/testing/planted_bugs.h"
#include "corpus/testing/small_kernel.h"
#include "corpus/triage/cure_tree.h"
#include "generator/edit/queries.h"
#include "generator/gen/known_range.h"
#include "generator/interp/interpret.h"
#include "generator/ir/build.h"
#include "generator/ir/walk.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using End = Examination::End;

constexpr const char* kMaximumOfProduct = "out[0] = xor.u32(in[3], max.u32(mulhi.u32(in[0], in[1]), in[2]))";
constexpr const char* kNegatedMinimum = "out[1] = add.u32(min.u32(neg.u32(in[0]), in[1]), 5:u32)";

class Examine : public testing::Test {
 protected:
  Examine() {
    backend.can_try = [](const Program&, const Failure&) { return true; };
    backend.test = [this](std::span<const Specimen> specimens, const Failure& sought, int tries) {
      std::vector<Outcome> outcomes;
      for (const Specimen& specimen : specimens) {
        Outcome& outcome = outcomes.emplace_back(outcome_in(sought.build, specimen));
        for (int left = is_steady ? 1 : tries; left > 1 && is_pass(outcome.verdict); --left)
          outcome = outcome_in(sought.build, specimen);
      }
      return outcomes;
    };
    backend.repeat = [this](const Specimen& specimen, const Failure&, int tries, Processes processes) {
      std::vector<Outcome> outcomes;
      while (std::ssize(outcomes) < tries && (outcomes.empty() || outcomes.back().verdict != Verdict::kHang)) {
        outcomes.push_back(processes == Processes::kFresh && is_right_afresh ? Outcome() : compiler(specimen));
      }
      return outcomes;
    };
    backend.explain = [this](const Specimen& specimen, const Failure&, int, Builds) {
      return Explanation{"ptxas", {{"G", "-G", outcome_in("G", specimen).verdict}}};
    };
    backend.inspect = [](const Program&, const std::string&) { return CompiledCode(); };
    backend.should_stop = [] { return false; };
  }

  Outcome outcome_in(const std::string& build, const Specimen& specimen) {
    return build == "G" && !is_wrong_unoptimised ? Outcome() : compiler(specimen);
  }

  Triager triager() {
    return {*tracker, [this](const Neighbours&) { return backend; },
            [this](const Dossier& finding) { findings.push_back(finding); }};
  }

  Examination examine(const Program& program, std::optional<Outcome> seen = {}) {
    const Specimen specimen = specimen_of(program).value();
    return triager().examine({specimen, {seen ? *seen : compiler(specimen), "O3"}, "a test"});
  }

  // From now on only every so manieth failure shows.
  void make_unsteady(int one_in) {
    is_steady = false;
    compiler = [steady = compiler, one_in, failures = 0](const Specimen& specimen) mutable {
      const Outcome outcome = steady(specimen);
      return is_bug(outcome.verdict) && ++failures % one_in == 0 ? outcome : Outcome();
    };
  }

  std::vector<PlantedBug> bugs = {{"max.u32", "mulhi.u32"}, {"min.u32", "neg.u32"}};
  std::function<Outcome(const Specimen&)> compiler = [this](const Specimen& specimen) {
    return Outcome{is_miscompiled(specimen, bugs) ? Verdict::kMismatch : Verdict::kAgree};
  };
  bool is_steady = true;
  bool is_right_afresh = false;
  bool is_wrong_unoptimised = false;
  TriageBackend backend = {{"13.0", 90, "a GPU"}};
  std::optional<Tracker> tracker{backend.setting};
  std::vector<Dossier> findings;
};

TEST_F(Examine, NamesTheOperationsThatMatterAndNoOthers) {
  examine(small_kernel(kMaximumOfProduct));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0].title, "ptxas: wrong result for max(__umulhi(a, b), c) on unsigned");
  EXPECT_EQ(findings[0].workaround, "Hide `__umulhi(a, b)` from the compiler.");
  EXPECT_EQ(count_statements(findings[0].reduced), 1);
  EXPECT_EQ(findings[0].reduced.shape.threads(), 1);
}

TEST_F(Examine, AFaultThatComesOfAWrongIndexIsReducedAsAWrongValue) {
  int faults = 0;
  compiler = [&](const Specimen& specimen) -> Outcome {
    const Interpretation run = interpret(miscompiled(specimen.program, bugs));
    if (run.defined()) return {digest_of(run.outputs) == specimen.expected ? Verdict::kAgree : Verdict::kMismatch};
    ++faults;
    return {Verdict::kFault, "CUDA_ERROR_ILLEGAL_ADDRESS"};
  };
  bugs = {{"min.u32", "neg.u32"}};
  examine(small_kernel("out[0] = table[min.u32(neg.u32(in[0]), 2:u32)]", "constant u32 table[3] = {5, 6, 7}"));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0].failure.outcome.verdict, Verdict::kMismatch);
  EXPECT_THAT(faults, testing::AllOf(testing::Gt(0), testing::Lt(10)));
}

TEST_F(Examine, FaultsInIndicesOfOneWidthAreOneBug) {
  compiler = [](const Specimen& specimen) {
    const std::string text = print(specimen.program);
    const bool faults = text.find("[sub.u32") != std::string::npos || text.find("[mulhi.u32") != std::string::npos;
    return faults ? Outcome{Verdict::kFault, "CUDA_ERROR_ILLEGAL_ADDRESS"} : Outcome();
  };
  for (const std::string index : {"sub.u32(in[0], in[0])", "mulhi.u32(in[0], 3:u32)"}) {
    examine(small_kernel("out[0] = table[" + index + "]", "constant u32 table[3] = {5, 6, 7}"));
  }
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(tracker->knowledge()->bugs.at(0).links(),
              testing::Contains(testing::Pair(testing::_, testing::Field(&Link::why, testing::HasSubstr("an index")))));
}

TEST_F(Examine, ALibraryCallThatIsWrongInEveryBuildAccusesNoCompiler) {
  is_wrong_unoptimised = true;
  for (const Spelling spelling : {Spelling::kHalfTypes, Spelling::kFolds}) {
    compiler = [=](const Specimen& specimen) {
      return specimen.program.is_spelled(spelling) ? Outcome{Verdict::kMismatch} : Outcome();
    };
    Program program = small_kernel(kMaximumOfProduct);
    program.spellings = {spelling};
    EXPECT_EQ(examine(program).end, spelling == Spelling::kFolds ? End::kExplained : End::kDisputed);
  }
  EXPECT_THAT(findings, SizeIs(1));
}

TEST_F(Examine, TwoBugsThatNeedAConstantIndexAreNoWrongIndices) {
  compiler = [this](const Specimen& specimen) {
    const bool reads_first = print(specimen.program).find("[0]))") != std::string::npos;
    const bool hides_index = print(specimen.program).find("[opaque") != std::string::npos;
    return Outcome{reads_first && !hides_index && is_miscompiled(specimen, bugs) ? Verdict::kMismatch
                                                                                 : Verdict::kAgree};
  };
  examine(small_kernel("out[0] = max.u32(in[2], mulhi.u32(in[1], in[0]))"));
  examine(small_kernel("out[0] = min.u32(in[1], neg.u32(in[0]))"));
  EXPECT_THAT(findings, SizeIs(2));
}

TEST_F(Examine, ABugThatNeedsASpellingNamesItAndIsWorkedRoundWithoutIt) {
  compiler = [](const Specimen& specimen) {
    return specimen.program.is_spelled(Spelling::kFolds) ? Outcome{Verdict::kCompilerCrash, "SIGSEGV at a+1"}
                                                         : Outcome{Verdict::kCompiled};
  };
  Program program = small_kernel(kMaximumOfProduct);
  program.spellings = {Spelling::kOperators, Spelling::kFolds};
  examine(program);
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(findings[0].title, testing::EndsWith("with fold expression"));
  EXPECT_EQ(findings[0].workaround, "Write the code without the fold expression.");
}

TEST_F(Examine, AFaultThatNeedsASpellingIsNotReducedAgainAmongOtherOperations) {
  int faults = 0;
  compiler = [&](const Specimen& specimen) -> Outcome {
    if (!specimen.program.is_spelled(Spelling::kFolds) || families_of(specimen.program).empty()) return {};
    ++faults;
    return {Verdict::kFault, "CUDA_ERROR_ILLEGAL_ADDRESS"};
  };
  for (const char* code : {"out[0] = xor.u32(in[0], in[1])", kNegatedMinimum}) {
    Program program = small_kernel(code);
    program.spellings = {Spelling::kFolds};
    faults = 0;
    examine(program);
  }
  EXPECT_THAT(findings, SizeIs(1));
  EXPECT_LE(faults, 1);
}

Program kernel_with_atomic(std::string_view atomic) {
  return parse(fmt::format(R"(warpdiff 2
launch blocks(1) threads(32)
row const u64 in[1] = seed 1
row u64 out[1]
kernel {{
  {}(out[0], in[0])
}})",
                           atomic),
               "test");
}

TEST_F(Examine, IntrinsicsThatAreWrongInEveryBuildAreOneFindingIfOnlyTheirFallbackCuresThem) {
  is_wrong_unoptimised = true;
  compiler = [](const Specimen& specimen) {
    bool is_wrong = false;
    for_each_intrinsic(specimen.program,
                       [&](const Intrinsic& one) { is_wrong |= one.row->fallback.kind == "atomic on 64 bits"; });
    return Outcome{is_wrong ? Verdict::kMismatch : Verdict::kAgree};
  };
  examine(kernel_with_atomic("@atomic_max"));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0].workaround, "Replace each `atomic on 64 bits` by a loop around `atomicCAS`.");
  EXPECT_THAT(examine(kernel_with_atomic("@atomic_xor")).bugs, ElementsAre(findings[0].id));
  Program other = kernel_with_atomic("@atomic_or");
  EXPECT_TRUE(tracker->knowledge()->to_avoid_lightly.avoid(other));
  EXPECT_EQ(other, kernel_with_atomic("@cas_loop_or_u64"));
}

TEST_F(Examine, AnIntrinsicThatIsWrongWithAConstantLosesOnlyItsConstants) {
  compiler = [](const Specimen& specimen) {
    bool is_wrong = false;
    for_each_intrinsic(specimen.program, [&](const Intrinsic& one) {
      is_wrong |= one.row->name == "@movmatrix" && one.operands[0].kind == Expr::Kind::kConstant;
    });
    return Outcome{is_wrong ? Verdict::kMismatch : Verdict::kAgree};
  };
  examine(small_kernel("out[0] = @movmatrix(256:u32)"));
  ASSERT_THAT(findings, SizeIs(1));
  const PatternSet& patterns = tracker->knowledge()->to_avoid_lightly;
  EXPECT_TRUE(patterns.matches(small_kernel("@syncthreads()\nout[1] = @movmatrix(9:u32)")));
  EXPECT_FALSE(patterns.matches(small_kernel("out[1] = @movmatrix(in[0])")));
}

TEST_F(Examine, AProgramWithTwoBugsGivesTwoFindings) {
  const Examination examination = examine(small_kernel(std::string(kMaximumOfProduct) + "\n" + kNegatedMinimum));
  ASSERT_THAT(findings, SizeIs(2));
  EXPECT_THAT(examination.bugs, ElementsAre(findings[0].id, findings[1].id));
}

TEST_F(Examine, BugsBuriedInRandomProgramsGiveOneFindingEach) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const size_t which = seed % bugs.size();
    const Examination examination = examine(program_with(bugs[which], seed));
    ASSERT_GT(findings.size(), which);
    EXPECT_THAT(examination.bugs, testing::Contains(findings[which].id));
  }
  EXPECT_THAT(findings, SizeIs(2));
}

TEST_F(Examine, LearnsTheOtherOperationsThatShowABug) {
  bugs.push_back({"max.u32", "mul.u32"});
  examine(small_kernel(kMaximumOfProduct));
  Program sibling = small_kernel("out[0] = max.u32(mul.u32(in[0], in[1]), in[2])");
  Program stranger = small_kernel("out[0] = max.u32(add.u32(in[0], in[1]), in[2])");
  EXPECT_TRUE(tracker->knowledge()->to_avoid.avoid(sibling));
  EXPECT_FALSE(tracker->knowledge()->to_avoid.avoid(stranger));
}

TEST_F(Examine, BlamesAValueThatGoesWrongUnderManyConsumers) {
  for (const char* consumer : {"shr.u32", "and.u32", "div.u32", "rem.u32"}) bugs.push_back({consumer, "mulhi.u32"});
  examine(small_kernel(kMaximumOfProduct));
  examine(small_kernel("out[0] = rem.u32(mulhi.u32(in[0], in[1]), 7:u32)"));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(findings[0].workaround, HasSubstr("`__umulhi(a, b)`"));
  EXPECT_THAT(tracker->knowledge()->bugs.at(0).evidence().at(0)->culprit_cures.at(0).consumer,
              testing::IsSupersetOf({kAnyConsumer, "shr.u32", "rem.u32"}));
}

TEST_F(Examine, AStandInThatFailsUnderOneConsumerIsNoCulprit) {
  for (const char* consumer : {"shr.u32", "and.u32", "div.u32", "rem.u32"}) bugs.push_back({consumer, "mulhi.u32"});
  bugs.push_back({"max.u32", "mul.u32"});
  examine(small_kernel(kMaximumOfProduct));
  EXPECT_FALSE(tracker->knowledge()->by_cure.matches(small_kernel("out[0] = min.u32(mul.u32(in[0], in[1]), in[2])")));
}

TEST_F(Examine, TheSameValueGoingWrongOnlyInACalledFunctionIsOneBug) {
  bugs = {{"max.u32", "mulhi.u32"}, {"brev.u32", "mulhi.u32"}, {"min.u32", "neg.u32"}};
  compiler = [this](const Specimen& specimen) {
    const bool has_call = constructs_of(specimen.program).contains("noinline function");
    return Outcome{has_call && is_miscompiled(specimen, bugs) ? Verdict::kMismatch : Verdict::kAgree};
  };
  for (const std::string wrong :
       {"max.u32(mulhi.u32(a, b), b)", "brev.u32(mulhi.u32(a, b))", "min.u32(neg.u32(a), b)"}) {
    examine(small_kernel("out[0] = f(in[0], in[1])",
                         "function f(u32 a, u32 b) -> u32 noinline {\nreturn " + wrong + "\n}"));
  }
  ASSERT_THAT(findings, SizeIs(2));
  EXPECT_THAT(findings[1].title, HasSubstr("min(-"));
}

TEST_F(Examine, TheSameValueGoingWrongBesideABystanderIsOneBug) {
  bugs = {{"max.u32", "mulhi.u32"}, {"popc.u32", "mulhi.u32"}};
  compiler = [this](const Specimen& specimen) {
    const bool is_set_off = families_of(specimen.program).contains("brev");
    return Outcome{is_set_off && is_miscompiled(specimen, bugs) ? Verdict::kMismatch : Verdict::kAgree};
  };
  for (const std::string wrong :
       {"max.u32(mulhi.u32(in[0], in[1]), in[2])", "cvt.u32.i32(popc.u32(mulhi.u32(in[0], in[1])))"}) {
    examine(small_kernel("out[0] = " + wrong + "\nout[1] = brev.u32(in[3])"));
  }
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(tracker->knowledge()->bugs.at(0).links(),
              testing::Contains(testing::Pair(testing::_, testing::Field(&Link::why, HasSubstr("bystander")))));
}

TEST_F(Examine, ABystanderStaysBesideTheCulpritEvenIfHidingItsConstantCures) {
  for (const char* consumer : {"shr.u32", "and.u32", "div.u32", "rem.u32"}) bugs.push_back({consumer, "mulhi.u32"});
  compiler = [this](const Specimen& specimen) {
    const bool is_set_off = std::ranges::any_of(values_of(specimen.program), [](const Expr* value) {
      return value->op == find_op("rhadd.u32") && value->operands[0].kind == Expr::Kind::kConstant;
    });
    return Outcome{is_set_off && is_miscompiled(specimen, bugs) ? Verdict::kMismatch : Verdict::kAgree};
  };
  examine(small_kernel("out[0] = rhadd.u32(0:u32, in[3])\nout[1] = max.u32(mulhi.u32(in[0], in[1]), in[2])"));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(findings[0].workaround, HasSubstr("`__umulhi(a, b)`"));
}

TEST_F(Examine, ABystanderIsNotBlamedThoughAsManyOfItsValuesCure) {
  for (const char* consumer : {"shr.u32", "and.u32", "div.u32", "rem.u32"}) bugs.push_back({consumer, "mulhi.u32"});
  compiler = [this](const Specimen& specimen) {
    const bool is_set_off = std::ranges::any_of(values_of(specimen.program), [](const Expr* value) {
      return value->op == find_op("brev.u32") && value->operands[0].op == find_op("rhadd.u32");
    });
    return Outcome{is_set_off && is_miscompiled(specimen, bugs) ? Verdict::kMismatch : Verdict::kAgree};
  };
  examine(small_kernel("out[0] = brev.u32(rhadd.u32(in[2], in[3]))\nout[1] = max.u32(mulhi.u32(in[0], in[1]), in[2])"));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(findings[0].title, HasSubstr("__umulhi"));
}

// This compiler gets two operations wrong, each only where a pointer is restricted.
TEST_F(Examine, ARemedyForAWholeConstructDoesNotHideAnotherBugForGood) {
  compiler = [](const Specimen& specimen) {
    const Labels families = families_of(specimen.program);
    const bool fails = std::ranges::any_of(specimen.program.globals, &Variable::is_restrict) &&
                       (families.contains("brev") || families.contains("mulhi"));
    return Outcome{fails ? Verdict::kMismatch : Verdict::kAgree};
  };
  const auto restricted = [](const std::string& value) {
    return small_kernel("out[0] = " + value, "buffer restrict const u32 table[1] = seed 2");
  };
  examine(restricted("brev.u32(table[0])"));
  const Hit other = {
      specimen_of(restricted("mulhi.u32(table[0], in[0])")).value(), {{Verdict::kMismatch}, "O3"}, "a test"};
  EXPECT_THAT(triager().examine(other).bugs, ElementsAre(findings.at(0).id));
  EXPECT_NE(tracker->knowledge()->worth_another_look(other.specimen.program, other.failure), nullptr);
  triager().look_again(other);
  EXPECT_THAT(findings, SizeIs(2));
}

TEST_F(Examine, IdsDoNotDependOnTheProgramThatShowedTheBug) {
  examine(small_kernel(kNegatedMinimum));
  tracker.emplace(backend.setting);
  EXPECT_THAT(examine(small_kernel("u32 v\nv = neg.u32(in[3])\nout[0] = min.u32(v, in[2])")).bugs,
              ElementsAre(findings.at(0).id));
}

TEST_F(Examine, BugsThatLookAlikeButAreCuredElsewhereStayApart) {
  bugs = {{"min.u32", "neg.u32"}, {"min.u32", "mul.u32"}, {"shr.u32", "neg.u32"}};
  for (const char* value :
       {"min.u32(neg.u32(in[0]), in[1])", "min.u32(mul.u32(in[0], in[2]), in[1])", "shr.u32(neg.u32(in[0]), 3:u32)"}) {
    examine(small_kernel(std::string("out[0] = ") + value));
  }
  EXPECT_THAT(findings, SizeIs(3));
}

// This compiler sees a negation in a product with -1, which no pattern does.
TEST_F(Examine, ABugInANewSpellingIsReducedToTheKnownOneAndAvoidedInBoth) {
  compiler = [this](Specimen specimen) {
    rewrite_exprs(specimen.program, specimen.program.kernel.body, [](Expr& expr) {
      if (expr.op != find_op("mul.u32") || std::ranges::count(expr.operands, constant(Scalar::kU32, -1)) == 0) return;
      expr = operation(*find_op("neg.u32"), {expr.operands[expr.operands[0].kind == Expr::Kind::kConstant ? 1 : 0]});
    });
    return Outcome{is_miscompiled(specimen, bugs) ? Verdict::kMismatch : Verdict::kAgree};
  };
  examine(small_kernel(kNegatedMinimum));
  Program disguised = small_kernel("out[0] = min.u32(mul.u32(in[0], 0xffffffff:u32), in[1])");
  EXPECT_THAT(examine(disguised).bugs, ElementsAre(findings.at(0).id));
  EXPECT_THAT(tracker->knowledge()->bugs.at(0).links(),
              testing::Contains(testing::Pair(testing::_, testing::Field(&Link::why, kReducesToIt))));
  EXPECT_TRUE(tracker->knowledge()->to_avoid.avoid(disguised));
}

TEST_F(Examine, OperationsOfWhichOnlyTheNarrowRangeMattersAreOneBug) {
  bugs = {{"max.u32", "cvt.u32.u8"}};
  compiler = [this](Specimen specimen) {
    rewrite_exprs(specimen.program, specimen.program.kernel.body, [](Expr& expr) {
      if (!is_application(expr) || expr.type.scalar != Scalar::kU32 || known_range(expr).high != 255) return;
      expr = convert(convert(expr, Scalar::kU8), Scalar::kU32);
    });
    return Outcome{is_miscompiled(specimen, bugs) ? Verdict::kMismatch : Verdict::kAgree};
  };
  examine(small_kernel("out[0] = max.u32(and.u32(in[0], 255:u32), in[1])"));
  examine(small_kernel("out[0] = max.u32(shr.u32(in[0], 24:u32), in[1])"));
  EXPECT_THAT(findings, SizeIs(1));
}

TEST_F(Examine, AKernelThatIsWrongInSomeLaunchesIsReducedAndFiledWithItsRate) {
  make_unsteady(4);
  examine(small_kernel(kMaximumOfProduct), Outcome{Verdict::kMismatch});
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0].title, "ptxas: wrong result for max(__umulhi(a, b), c) on unsigned, at times");
  EXPECT_EQ(describe(findings[0].rate, findings[0].failure), "in 64 of 256 launches");
}

// After a branch that does something, this compiler gets every collective wrong.
TEST_F(Examine, WhateverALostConvergenceUpsetsIsOneBug) {
  compiler = [](const Specimen& specimen) {
    const Labels constructs = constructs_of(specimen.program);
    const bool cooperates = constructs.contains("warp operation") || constructs.contains("barrier");
    const bool diverges = std::ranges::any_of(specimen.program.kernel.body, [&](const Stmt& stmt) {
      const auto* branch = std::get_if<If>(&stmt.node);
      return branch != nullptr && std::ranges::any_of(branch->then_body, [&](const Stmt& inner) {
               return stores_output(specimen.program, inner);
             });
    });
    return Outcome{diverges && cooperates ? Verdict::kMismatch : Verdict::kAgree};
  };
  for (const std::string upset : {"@syncthreads()", "out[1] = reduce_add.u32(0xffffffff:u32, in[1])"}) {
    examine(small_kernel("if (lt.u32(in[0], 9:u32)) {\nout[0] = in[2]\n}\n" + upset));
  }
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(families_of(findings[0].reduced), testing::Contains("ballot"));
}

// After a recursion, even one without effect, this compiler gets votes and atomics wrong in a full warp. It also
// gets a bit reversal wrong there in any thread.
TEST_F(Examine, ALostConvergenceNeedsNoCollectiveButDoesNeedOtherThreads) {
  compiler = [](const Specimen& specimen) {
    const Labels vocabulary = vocabulary_of(specimen.program);
    const bool cooperates = vocabulary.contains("warp operation") || vocabulary.contains("atomic");
    const bool is_upset = (cooperates && specimen.program.shape.threads() > 1) || vocabulary.contains("brev");
    const bool calls = std::ranges::any_of(
        specimen.program.kernel.body, [](const Stmt& stmt) { return std::holds_alternative<Evaluate>(stmt.node); });
    return Outcome{calls && vocabulary.contains("recursion") && is_upset ? Verdict::kMismatch : Verdict::kAgree};
  };
  constexpr const char* kRecursion =
      "buffer u32 sum[1]\nfunction f(u32 n) {\nif (cvt.bool.u32(n)) {\nf(sub.u32(n, 1:u32))\n}\n}";
  const auto examine_after_recursion = [&](const std::string& upset) {
    examine(small_kernel("f(and.u32(in[0], 3:u32))\n" + upset, kRecursion));
  };
  examine_after_recursion("@atomic_add(sum[0:u32], in[1])");
  examine_after_recursion("out[0] = reduce_add.u32(0xffffffff:u32, in[1])");
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(families_of(findings[0].reduced), testing::Contains("ballot"));
  const Program with_barrier = small_kernel("f(1:u32)\n@syncthreads()", kRecursion);
  EXPECT_TRUE(is_excluded(with_barrier, tracker->knowledge()->not_to_generate, "raw-ptx"));
  EXPECT_FALSE(is_excluded(small_kernel("f(1:u32)", kRecursion), tracker->knowledge()->not_to_generate, "O3"));
  examine_after_recursion("out[0] = brev.u32(in[1])");
  ASSERT_THAT(findings, SizeIs(2));
  EXPECT_THAT(families_of(findings[1].reduced), testing::Contains("brev"));
}

TEST_F(Examine, AKernelThatIsUnsteadyWithoutOptimisationTooAccusesNobody) {
  make_unsteady(4);
  is_wrong_unoptimised = true;
  EXPECT_EQ(examine(small_kernel(kMaximumOfProduct), Outcome{Verdict::kMismatch}).end, End::kFlaky);
}

TEST_F(Examine, ACrashInSomeProcessesAtVaryingSitesIsOneBug) {
  compiler = [crashes = 0](const Specimen& specimen) mutable {
    if (!families_of(specimen.program).contains("mulhi")) return Outcome{Verdict::kCompiled};
    return Outcome{Verdict::kCompilerCrash, "site " + std::to_string(++crashes % 3)};
  };
  make_unsteady(2);
  examine(small_kernel(kMaximumOfProduct), Outcome{Verdict::kCompilerCrash, "site 0"});
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_THAT(describe(findings[0].rate, findings[0].failure),
              HasSubstr("at varying sites, in 8 of 16 fresh processes"));
  for (const char* site : {"site 0", "site 1", "site 2"}) {
    EXPECT_FALSE(tracker->knowledge()->is_new_signature({Verdict::kCompilerCrash, site}));
  }
}

TEST_F(Examine, FailuresWithoutAMessageAreNotOneBugForThat) {
  compiler = [](const Specimen& specimen) {
    const Labels families = families_of(specimen.program);
    const bool fails = families.contains("mulhi") || families.contains("neg");
    return fails ? Outcome{Verdict::kCompilerError, std::string(kNoMessage)} : Outcome{Verdict::kCompiled};
  };
  for (const char* body : {kMaximumOfProduct, kNegatedMinimum, kMaximumOfProduct}) examine(small_kernel(body));
  ASSERT_THAT(findings, SizeIs(2));
  EXPECT_NE(findings[0].id, findings[1].id);
  EXPECT_TRUE(is_excluded(small_kernel(kNegatedMinimum), tracker->knowledge()->not_to_build, "O3"));
}

TEST_F(Examine, WhatFreshProcessesDoNotShowIsFlaky) {
  is_right_afresh = true;
  EXPECT_EQ(examine(small_kernel(kMaximumOfProduct)).end, End::kFlaky);
  EXPECT_THAT(findings, IsEmpty());
  EXPECT_THAT(tracker->knowledge()->entries, IsEmpty());
}

TEST_F(Examine, ALaunchThatIsRefusedAccusesNobody) {
  compiler = [](const Specimen&) { return Outcome{Verdict::kInvalid}; };
  EXPECT_EQ(examine(small_kernel(kMaximumOfProduct)).end, End::kFlaky);
  EXPECT_THAT(findings, IsEmpty());
}

TEST_F(Examine, SuspectsTheInterpreterWhenNothingAgreesWithIt) {
  compiler = [](const Specimen& specimen) {
    return Outcome{families_of(specimen.program).contains("mulhi") ? Verdict::kMismatch : Verdict::kAgree};
  };
  is_wrong_unoptimised = true;
  EXPECT_EQ(examine(small_kernel(kMaximumOfProduct)).end, End::kDisputed);
  EXPECT_THAT(findings, IsEmpty());
}

TEST_F(Examine, GroupsCrashesByTheirSiteAndReducesWithoutLeavingIt) {
  compiler = [](const Specimen& specimen) {
    for (const char* family : {"max", "mulhi", "neg"}) {
      if (families_of(specimen.program).contains(family)) return Outcome{Verdict::kCompilerCrash, family};
    }
    return Outcome{Verdict::kCompiled};
  };
  for (const char* body : {kMaximumOfProduct, kNegatedMinimum, "out[0] = max.u32(in[0], 3:u32)"}) {
    examine(small_kernel(body));
  }
  ASSERT_THAT(findings, SizeIs(2));
  EXPECT_THAT(families_of(findings[0].reduced), ElementsAre("max"));
}

TEST_F(Examine, WhenTimeIsUpFilesOnlyANewCrash) {
  backend.should_stop = [] { return true; };
  EXPECT_EQ(examine(small_kernel(kNegatedMinimum)).end, End::kInterrupted);
  compiler = [](const Specimen&) { return Outcome{Verdict::kCompilerCrash, "here"}; };
  EXPECT_EQ(examine(small_kernel(kNegatedMinimum)).end, End::kExplained);
  EXPECT_THAT(examine(small_kernel(kMaximumOfProduct)).bugs, ElementsAre(findings.at(0).id));
  EXPECT_THAT(findings, SizeIs(1));
}

constexpr const char* kLoop = "i32 i\nfor (i = 0; i < 300; i += 1) {\nout[0] = add.u32(out[0], in[0])\n}";

TEST_F(Examine, TurnsAHangIntoAWrongValueWhereItCan) {
  compiler = [](const Specimen& specimen) {
    const Labels constructs = constructs_of(specimen.program);
    if (constructs.contains("jump")) return Outcome{Verdict::kMismatch};
    return Outcome{constructs.contains("loop") ? Verdict::kHang : Verdict::kAgree};
  };
  examine(small_kernel(kLoop));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_EQ(findings[0].failure.outcome.verdict, Verdict::kMismatch);
}

TEST_F(Examine, RationsHangingLaunches) {
  int hangs = 0;
  compiler = [&](const Specimen&) {
    ++hangs;
    return Outcome{Verdict::kHang};
  };
  examine(small_kernel(kLoop));
  ASSERT_THAT(findings, SizeIs(1));
  EXPECT_LE(hangs, 16);
}

}  // namespace
}  // namespace warpdiff
