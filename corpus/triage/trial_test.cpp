#include "corpus/triage/trial.h"

#include <gmock/gmock.h>

#include "corpus/testing/small_kernel.h"

namespace warpdiff {
namespace {

TEST(Trial, BuildsNoFurtherModuleOnceItIsStopped) {
  int modules = 0;
  TriageBackend backend;
  backend.test = [&](std::span<const Specimen> specimens, const Failure&, int) {
    ++modules;
    return std::vector<Outcome>(specimens.size());
  };
  backend.should_stop = [&] { return modules > 0; };
  const PatternSet none;
  Trial trial(backend, {{Verdict::kMismatch}, "O3"}, {}, none);
  const std::vector<bool> passes = trial.passes(std::vector(200, specimen_of(small_kernel("out[0] = in[0]")).value()));
  EXPECT_EQ(modules, 1);
  EXPECT_TRUE(passes.front());
  EXPECT_FALSE(passes.back());
}

}  // namespace
}  // namespace warpdiff
