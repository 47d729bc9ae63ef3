#include "runner/ptx/reduce_ptx.h"

#include <gmock/gmock.h>

#include "runner/compile/ptxas.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

bool has_instruction(const PtxListing& listing, std::string_view opcode) {
  return std::ranges::any_of(listing,
                             [&](const PtxStatement& statement) { return statement.text.starts_with(opcode); });
}

PtxListing ptx_listing_of(const std::string& file) {
  Compiler compiler(test_toolkit(), 90);
  return parse_ptx(compiler.compile({.source = file_text(file), .mode = &mode_named("O3"), .ptx_only = true}).ptx);
}

PtxRun run_of_kernel(const char* name) {
  return {name, [](const ParameterSlot&) { return size_t{256}; }};
}

bool assembles(const PtxListing& listing) {
  Compiler compiler(test_toolkit(), {90, 'a'});
  return assemble_with_nvrtc(compiler, print_ptx(listing), {"-O0"}).status == CompileResult::kCompiled;
}

TEST(ReducePtx, KeepsCodeThatRunsDefined) {
  const auto fails = [](const PtxCandidate& candidate) {
    const PtxFunction kernel = functions_of(candidate.listing).at(0);
    EXPECT_THAT(read_before_written(body_of(candidate.listing, kernel)), testing::IsEmpty());
    for (const PtxStatement& statement : candidate.listing) {
      for (const PtxAccess& access : accesses_of(statement)) {
        EXPECT_LT(access.offset, 256);
        // Threads that store to one place would race.
        EXPECT_TRUE(!access.writes || access.offset == 0 || candidate.has_one_thread);
      }
    }
    return has_instruction(candidate.listing, "neg.s32") && has_instruction(candidate.listing, "min.s32");
  };
  const PtxCandidate reduced = reduce_ptx(ptx_listing_of("runner/testdata/known-bugs/min3_negated.cu"),
                                          run_of_kernel("k"), {fails, fails, [] { return false; }});
  EXPECT_TRUE(reduced.has_one_thread);
  EXPECT_TRUE(fails(reduced) && has_instruction(reduced.listing, "st.global") && assembles(reduced.listing));
  EXPECT_LT(reduced.listing.size(), 20) << print_ptx(reduced.listing);
}

TEST(ReducePtx, LeavesWhatFillsSharedMemoryWhileItIsRead) {
  const auto fails = [](const PtxCandidate& candidate) { return has_instruction(candidate.listing, "ld.shared"); };
  const PtxListing whole = parse_ptx(file_text("runner/testdata/user-files/triton_softmax.ptx"));
  const PtxCandidate reduced = reduce_ptx(whole, run_of_kernel("row_softmax"), {fails, fails, [] { return false; }});
  EXPECT_FALSE(reduced.has_one_thread);
  EXPECT_TRUE(has_instruction(reduced.listing, "st.shared") && has_instruction(reduced.listing, "bar.sync"));
  EXPECT_LT(reduced.listing.size(), whole.size() / 3);
  EXPECT_TRUE(assembles(reduced.listing)) << print_ptx(reduced.listing);
}

TEST(ReducePtx, TakesNoRiskyStepThatIsUnsoundAndEndsOnASoundOne) {
  const PtxListing whole = ptx_listing_of("runner/testdata/known-bugs/min3_negated.cu");
  const auto fails = [](const PtxCandidate& candidate) { return has_instruction(candidate.listing, "min.s32"); };
  const auto is_sound = [](const PtxCandidate& candidate) {
    return !candidate.has_one_thread && has_instruction(candidate.listing, "neg.s32");
  };
  const PtxCandidate reduced = reduce_ptx(whole, run_of_kernel("k"), {fails, is_sound, [] { return false; }});
  EXPECT_TRUE(is_sound(reduced));
  EXPECT_LT(reduced.listing.size(), whole.size());
}

TEST(ReducePtx, CutsCodeThatIsOnlyCompiledFreely) {
  const auto fails = [](const PtxCandidate& candidate) { return has_instruction(candidate.listing, "ldmatrix"); };
  const PtxCandidate reduced = reduce_ptx(parse_ptx(file_text("runner/testdata/user-files/mma_swizzle.ptx")), {},
                                          {fails, fails, [] { return false; }});
  EXPECT_FALSE(has_instruction(reduced.listing, "st.shared") || has_instruction(reduced.listing, "bar.sync"));
  EXPECT_TRUE(fails(reduced) && assembles(reduced.listing)) << print_ptx(reduced.listing);
}

}  // namespace
}  // namespace warpdiff
