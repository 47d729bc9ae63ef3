#include "runner/ptx/listing.h"

#include <gmock/gmock.h>

#include "runner/ptx/dataflow.h"
#include "runner/testing/scratch.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr const char* kCrowdedPtx = R"(/* a { comment */ .version 8.7 .target sm_90a, debug
.address_size 64
.global .b8 table[2] = {1, 2}; .extern .func (.param .b32 r) far (.param .b32 a);
.func (.reg .b32 result) near () { ret; }
.visible .entry k(.param .u64 p) .maxntid 64, 1, 1
{ .reg .pred p1; .reg .b32 %r<3>;
  .loc 1 7 3
  top: @!p1 ld.global.L1::evict_last.v2.b32 { %r1, %r2 },  // a ; comment
     [ %rd1 + -8 ];
  .loc 2 90 1, function_name $f, inlined_at 1 7 3
  .loc 2 40 1, function_name $g, inlined_at 2 90 1
  { bra top; } }
.file 1 "a // b.cu"
.file 2 "c.h"
.section .debug_info { .b8 1
.b32 top })";

TEST(PtxListing, ReadsAnyLayout) {
  const PtxListing listing = parse_ptx(kCrowdedPtx);
  EXPECT_THAT(header_of(listing), testing::Optional(testing::FieldsAre(807, Arch(90, 'a'), true)));
  const std::vector<PtxFunction> functions = functions_of(listing);
  ASSERT_EQ(functions.size(), 2);
  EXPECT_EQ(functions[0].name, "near");
  EXPECT_TRUE(functions[1].is_kernel);
  const PtxStatement& load = *std::ranges::find(listing, "ld", &PtxStatement::operation);
  EXPECT_EQ(load.line, 8);
  EXPECT_THAT(names_written_by(load), ElementsAre("%r1", "%r2"));
  EXPECT_THAT(names_read_by(load), ElementsAre("p1", "%rd1"));
  EXPECT_THAT(accesses_of(load), ElementsAre(testing::FieldsAre(1, "%rd1", -8, true, false)));
  EXPECT_EQ(bytes_moved_by(load), 8);
  EXPECT_THAT(std::ranges::find(listing, "bra", &PtxStatement::operation)->origins,
              ElementsAre(SourceLine{"c.h", 40}, SourceLine{"c.h", 90}, SourceLine{"a // b.cu", 7}));
}

TEST(PtxListing, PrintsWhatItReadsAndKeepsLineNumbers) {
  for (const std::string& ptx :
       {std::string(kCrowdedPtx), file_text("runner/testdata/user-files/triton_product.ptx")}) {
    const PtxListing listing = without_debug_information(parse_ptx(ptx));
    EXPECT_EQ(print_ptx(parse_ptx(print_ptx(listing))), print_ptx(listing));
    const PtxListing in_place = parse_ptx(print_ptx_in_place(listing));
    EXPECT_EQ(print_ptx(in_place), print_ptx(listing));
    EXPECT_TRUE(std::ranges::equal(in_place, listing, {}, &PtxStatement::line, &PtxStatement::line));
    EXPECT_FALSE(header_of(listing).value().is_for_debugging);
  }
}

TEST(PtxListing, SurvivesAFileThatIsCutAnywhere) {
  const std::string_view whole = kCrowdedPtx;
  for (size_t length = 0; length < whole.size(); ++length) {
    const PtxListing listing = parse_ptx(whole.substr(0, length));
    for (const PtxFunction& function : functions_of(listing)) EXPECT_LE(function.end, listing.size());
    if (!listing.empty()) {
      EXPECT_LE(listing.back().end, length);
    }
  }
}

TEST(PtxDataflow, FindsWhatMayBeReadBeforeItIsWritten) {
  const auto undefined = [](const std::string& code) {
    return read_before_written(parse_ptx(".reg .b32 %r<9>; .reg .pred p;" + code));
  };
  EXPECT_THAT(undefined("mov.u32 %r1, %tid.x; setp.eq.u32 p, %r1, 0; again: add.u32 %r1, %r1, 1; @p bra again;"),
              IsEmpty());
  EXPECT_THAT(undefined("mov.pred p, 0; @p bra on; mov.u32 %r1, 1; on: add.u32 %r2, %r1, 1;"), ElementsAre("%r1"));
  EXPECT_THAT(undefined("mov.pred p, 0; @p mov.u32 %r1, 1; neg.s32 %r2, %r1;"), ElementsAre("%r1"));
  EXPECT_THAT(undefined("addc.u32 %r1, 1, 2;"), testing::SizeIs(1));
  EXPECT_THAT(undefined("add.cc.u32 %r2, 1, 2; addc.u32 %r1, 1, 2;"), IsEmpty());
}

}  // namespace
}  // namespace warpdiff
