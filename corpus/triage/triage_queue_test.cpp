#include "corpus/triage/triage_queue.h"

#include <gtest/gtest.h>

#include "corpus/testing/small_kernel.h"

namespace warpdiff {
namespace {

Program using_op(const std::string& op) { return small_kernel("out[0] = " + op + ".u32(in[0], in[1])"); }

TEST(TriageQueue, GivesNewLookingHitsFirst) {
  const Failure wrong = {{Verdict::kMismatch}, "O3"};
  const Knowledge knowledge = {.entries = {{"known", {seal({using_op("min"), wrong})}}}};
  TriageQueue queue;
  for (const char* op : {"min", "max", "mul"}) queue.push({{using_op(op)}, wrong, op}, knowledge);
  for (const char* op : {"max", "mul", "min"}) EXPECT_EQ(queue.pop({}).value().origin, op);
}

TEST(TriageQueue, GivesSmallHitsFirstAndLastThoseThatAreNoLongerGenerated) {
  const Failure wrong = {{Verdict::kMismatch}, "O3"};
  TriageQueue queue;
  queue.push({{using_op("min")}, wrong, "excluded"}, {});
  queue.push({{small_kernel("out[0] = in[0]\nout[0] = in[1]")}, wrong, "large"}, {});
  queue.push({{using_op("max")}, wrong, "small"}, {});
  const Knowledge later = {.not_to_generate = {{{"min"}}}};
  for (const char* origin : {"small", "large", "excluded"}) EXPECT_EQ(queue.pop(later).value().origin, origin);
}

TEST(TriageQueue, GivesOneFaultAtATime) {
  TriageQueue queue;
  for (const char* error : {"illegal", "misaligned"}) queue.push({{}, {{Verdict::kFault, error}}, error}, {});
  for (const char* origin : {"wrong", "also wrong"}) queue.push({{}, {{Verdict::kMismatch}}, origin}, {});
  const Hit first = queue.pop({}).value();
  for (const char* origin : {"wrong", "also wrong"}) EXPECT_EQ(queue.pop({}).value().origin, origin);
  EXPECT_FALSE(queue.pop({}));
  queue.finish(first);
  EXPECT_EQ(queue.pop({}).value().origin, "misaligned");
}

TEST(TriageQueue, HoldsBackASignatureWhileItIsExamined) {
  TriageQueue queue;
  for (const char* site : {"here", "here", "there"}) queue.push({{}, {{Verdict::kCompilerCrash, site}}, site}, {});
  const Hit first = queue.pop({}).value();
  EXPECT_EQ(queue.pop({}).value().origin, "there");
  EXPECT_FALSE(queue.pop({}));
  queue.finish(first);
  EXPECT_EQ(queue.pop({}).value().origin, "here");
}

}  // namespace
}  // namespace warpdiff
