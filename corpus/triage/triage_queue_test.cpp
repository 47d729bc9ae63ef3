#include "corpus/triage/triage_queue.h"

#include <gtest/gtest.h>

#include "corpus/testing/small_kernel.h"

namespace warpdiff {
namespace {

Program using_op(const std::string& op) { return small_kernel("out[0] = " + op + ".u32(in[0], in[1])"); }

Hit hit_on(const std::string& op) { return {{using_op(op)}, {{Verdict::kMismatch}, "O3"}, op}; }

KnownBug bug_in(const std::string& op) { return {op, {{Verdict::kMismatch}, "O3"}, "ptxas", {{using_op(op)}}}; }

TEST(TriageQueue, GivesNewLookingHitsFirst) {
  Catalog catalog;
  catalog.learn(bug_in("min"));
  TriageQueue queue(8);
  for (const char* op : {"min", "max", "mul"}) queue.push(hit_on(op), *catalog.knowledge());
  queue.note(bug_in("max"));
  EXPECT_EQ(queue.pop().value().origin, "mul");
}

TEST(TriageQueue, DropsTheMostFamiliarWhenFull) {
  Catalog catalog;
  catalog.learn(bug_in("min"));
  TriageQueue queue(2);
  EXPECT_FALSE(queue.push(hit_on("max"), *catalog.knowledge()));
  EXPECT_FALSE(queue.push(hit_on("min"), *catalog.knowledge()));
  EXPECT_EQ(queue.push(hit_on("mul"), *catalog.knowledge()).value().origin, "min");
  EXPECT_EQ(queue.size(), 2);
}

}  // namespace
}  // namespace warpdiff
