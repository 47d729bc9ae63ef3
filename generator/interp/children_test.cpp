#include <fmt/format.h>
#include <gmock/gmock.h>

#include "generator/interp/interpret.h"
#include "generator/launch/elements.h"
#include "generator/text/text.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kFamilyPrelude = R"(warpdiff 1
launch blocks(2) threads(64)
buffer u32 out[4]
row u32 own[1]
shared u32 s
device u32 d
constant u32 table[1] = {5}
child append(u32* p, u32 digit) { p[0] = add.u32(mul.u32(p[0], 10:u32), digit) }
child copy(u32* to, const u32* from) { to[0] = from[0] }
child count(u32* p) { @atomic_add(p[0], add.u32(@blocks, @block_size)) }
child set_device() { d = 1:u32 }
child read_shared(u32* p) { p[0] = s }
child relay(u32* p) {
  if (eq.u32(@thread, 39:u32)) { s = 7:u32 }
  @syncthreads()
  if (eq.u32(@thread, 0:u32)) { p[@block] = add.u32(s, @block) }
}
child nest(u32* p) { @launch(1:u32, 1:u32) count(p) }
kernel {
  u32 v
  i32 i
  bool first
  bool second
  bool far
  first = eq.u32(or.u32(@block, @thread), 0:u32)
  second = land.bool(eq.u32(@block, 0:u32), eq.u32(@thread, 1:u32))
  far = land.bool(eq.u32(@block, 1:u32), eq.u32(@thread, 0:u32))
)";

// A bar ends a line, and ONE is a grid of one thread.
Interpretation run_family(std::string body) {
  for (size_t at = 0; (at = body.find("ONE")) != std::string::npos;) body.replace(at, 3, "1:u32, 1:u32");
  std::ranges::replace(body, '|', '\n');
  return interpret(parse(fmt::format("{}{}\n}}\n", kFamilyPrelude, body), "test"));
}

std::vector<Word> out_after(const std::string& body) {
  const Interpretation result = run_family(body);
  EXPECT_EQ(result.problem, "") << body;
  std::vector<Word> words;
  for (size_t index = 0; result.defined() && index < 4; ++index) {
    words.push_back(element_of(result.outputs[0], Scalar::kU32, index));
  }
  return words;
}

TEST(Children, TailLaunchesComeLastAndEachStreamKeepsItsOrder) {
  EXPECT_THAT(out_after("if (first) { @launch(ONE, tail) append(&out[0], 4:u32) | out[0] = 1:u32 |"
                        "@launch(ONE) append(&out[0], 2:u32) | @launch(ONE, tail) append(&out[0], 5:u32) |"
                        "@launch(ONE) append(&out[0], 3:u32) }"),
              ElementsAre(12345, 0, 0, 0));
}

TEST(Children, ATailLaunchSeesTheWholeKernelAndAllOtherChildren) {
  EXPECT_THAT(
      out_after("if (first) { @launch(ONE, tail) copy(&out[1], &out[0]) | @launch(ONE, tail) copy(&out[3], &out[2]) } |"
                "if (far) { out[0] = 8:u32 | @launch(ONE, fire_and_forget) copy(&out[2], &const table[0]) }"),
      ElementsAre(8, 8, 5, 5));
}

TEST(Children, AChildSeesWhatABarrierHasShownItsLauncher) {
  EXPECT_THAT(
      out_after("if (second) { out[0] = 3:u32 } | @syncthreads() | if (first) { @launch(ONE) copy(&out[1], &out[0]) }"),
      ElementsAre(3, 3, 0, 0));
}

TEST(Children, EqualAtomicsOfAllGridsCommute) {
  EXPECT_THAT(out_after("@launch(2:u32, 3:u32, fire_and_forget) count(&out[0]) | @atomic_add(out[0], 1:u32)"),
              ElementsAre(128 * (6 * 5 + 1), 0, 0, 0));
}

TEST(Children, EachBlockOfAChildHasItsOwnSharedMemory) {
  EXPECT_THAT(out_after("if (first) { s = 1:u32 | @launch(2:u32, 40:u32) relay(&out[0]) | out[2] = s }"),
              ElementsAre(7, 8, 1, 0));
}

TEST(Children, WhatHasNoOneAnswerIsRefused) {
  constexpr const char* kRace = "race with another grid";
  constexpr const char* kPointer = "a child may point only to";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"if (first) { @launch(ONE) append(&out[0], 1:u32) | v = out[0] }", kRace},
      {"if (first) { @launch(ONE) copy(&out[1], &out[0]) | out[0] = 1:u32 }", kRace},
      {"if (first) { @launch(ONE) set_device() } | @syncthreads() | v = d", kRace},
      {"if (first) { @launch(ONE) set_device() } | if (far) { v = d }", kRace},
      {"if (first) { v = d } | if (far) { @launch(ONE) set_device() }", kRace},
      {"if (second) { out[0] = 3:u32 } | if (first) { @launch(ONE) copy(&out[1], &out[0]) }", kRace},
      {"if (first) { @launch(ONE) set_device() } | @syncthreads() | if (second) { @launch(ONE) set_device() }", kRace},
      {"if (first) { @launch(ONE) set_device() | @launch(ONE, fire_and_forget) set_device() }", kRace},
      {"if (first) { @launch(ONE, fire_and_forget) set_device() | @launch(ONE, fire_and_forget) set_device() }", kRace},
      {"if (lor.bool(first, far)) { @launch(ONE, tail) set_device() }", kRace},
      {"if (first) { @launch(ONE) count(&out[0]) | @atomic_max(out[0], 1:u32) }", kRace},
      {"if (first) { @launch(2:u32, 1:u32) set_device() }", "child set_device, block 1, thread 0: race"},
      {"if (first) { @launch(1:u32, 2:u32, tail) set_device() }", "thread 1: race"},
      {"if (first) { s = 1:u32 | @launch(ONE) read_shared(&out[0]) }", "uninitialised"},
      {"if (first) { v = 1:u32 | @launch(ONE) count(&v) }", kPointer},
      {"if (first) { s = 1:u32 | @launch(ONE) count(&s) }", kPointer},
      {"if (first) { @launch(ONE) count(&own[0]) }", kPointer},
      {"if (first) { @launch(ONE) nest(&out[0]) }", "only the kernel's own threads"},
      {"for (i = 0; i < 5; i += 1) { @launch(ONE) count(&out[0]) }", "too many launches"},
      {"@launch(@block, 1:u32) count(&out[0])", "too few or too many blocks"},
      {"@launch(1:u32, 257:u32) count(&out[0])", "too few or too many threads"},
      {"@printf(v)", "uninitialised"},
      {"for (i = 0; i < 33; i += 1) { @printf(i) }", "prints too many lines"},
      {"for (i = 0; i < 5; i += (cvt.i32.u32(@thread))) {}", "stride is not positive"},
  };
  for (const auto& [body, cause] : cases) EXPECT_THAT(run_family(body).problem, HasSubstr(cause)) << body;
}

TEST(Interpret, AGridStrideLoopVisitsEachIndexOnce) {
  EXPECT_THAT(out_after("for (i = cvt.i32.u32(add.u32(mul.u32(@block, @block_size), @thread)); i < 300; "
                        "i += (cvt.i32.u32(mul.u32(@blocks, @block_size)))) { @atomic_add(out[0], cvt.u32.i32(i)) }"),
              ElementsAre(299 * 300 / 2, 0, 0, 0));
}

}  // namespace
}  // namespace warpdiff
