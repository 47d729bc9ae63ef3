// The emitter's promise, which only a real compiler can check: what validates compiles.
#include <gtest/gtest.h>

#include "generator/emit/emit.h"
#include "generator/text/testing/samples.h"
#include "generator/text/text.h"
#include "runner/compile/compiler.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

TEST(EmittedCode, CompilesForEveryConstructTwiceInOneModule) {
  if (test_toolkit().version < 1204) GTEST_SKIP() << "__maxnreg__ needs CUDA 12.4";
  Compiler compiler(test_toolkit(), 90);
  for (const std::string& text : sample_texts()) {
    const Program program = parse(text, "sample");
    const std::string source = emit_module(std::array{&program, &program});
    const Linkage linkage = linkage_of(program);
    if (linkage.has_children && !test_toolkit().has_device_runtime()) continue;
    for (const char* mode : {"G", "O3"}) {
      const CompileResult result = compiler.compile({.source = source, .mode = &mode_named(mode), .linkage = linkage});
      EXPECT_EQ(result.status, CompileResult::kCompiled) << mode << '\n' << result.log;
    }
  }
}

}  // namespace
}  // namespace warpdiff
