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
  for (const char* op : {"max", "mul", "min"}) EXPECT_EQ(queue.pop().value().origin, op);
}

TEST(TriageQueue, HoldsBackASignatureWhileItIsExamined) {
  TriageQueue queue;
  for (const char* site : {"here", "here", "there"}) queue.push({{}, {{Verdict::kCompilerCrash, site}}, site}, {});
  const Hit first = queue.pop().value();
  EXPECT_EQ(queue.pop().value().origin, "there");
  EXPECT_FALSE(queue.pop());
  queue.finish(first);
  EXPECT_EQ(queue.pop().value().origin, "here");
}

}  // namespace
}  // namespace warpdiff
