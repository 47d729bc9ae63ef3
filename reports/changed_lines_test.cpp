#include "reports/changed_lines.h"

#include <gtest/gtest.h>

namespace warpdiff {
namespace {

TEST(ChangedLines, OfSassAreNotThoseThatOnlyMovedOrGotOtherRegisters) {
  constexpr std::string_view kFailing = R"(  /*0000*/ LDG.E R2, desc[UR4][R2.64] ;
  /*0010*/ IMAD.MOV R7, RZ, RZ, 0x1 ;
  /*0020*/ VIMNMX R5, R2.reuse, R7, PT ;
  /*0030*/ @P0 BRA `(.L_x_0) ;
)";
  constexpr std::string_view kPassing = R"(  /*0000*/ IMAD.MOV R9, RZ, RZ, 0x1 ;
  /*0010*/ LDG.E R12, desc[UR6][R4.64] ;
  /*0020*/ VIMNMX R0, -R12, R9, PT ;
  /*0030*/ @P1 BRA `(.L_x_12) ;
)";
  const ChangedLines changed = changed_instructions(kFailing, kPassing);
  EXPECT_EQ(as_diff(kFailing, kPassing, changed, 0),
            "-  /*0020*/ VIMNMX R5, R2.reuse, R7, PT ;\n+  /*0020*/ VIMNMX R0, -R12, R9, PT ;\n");
}

TEST(ChangedLines, OfPtxAreThoseWithOtherTypesOrConstants) {
  EXPECT_EQ(changed_instructions("  .reg .b32 %r<4>;\n  shr.s32 %r1, %r2, 9;\n",
                                 "  .reg .b32 %r<9>;\n  shr.s32 %r7, %r8, 9;\n")
                .count(),
            0);
  EXPECT_EQ(changed_instructions("  shr.s32 %r1, %r2, 9;\n", "  shr.s32 %r1, %r2, 8;\n").count(), 2);
  EXPECT_EQ(changed_instructions("  shr.s32 %r1, %r2, 9;\n", "  shr.s16 %r1, %r2, 9;\n").count(), 2);
}

TEST(ChangedLines, OfSourceComeWithTheirNeighbours) {
  constexpr std::string_view kBefore = "a\nb\nc\nd\ne\nf\n";
  constexpr std::string_view kAfter = "new\na\nb\nc\nd\nE\nf\n";
  EXPECT_EQ(as_diff(kBefore, kAfter, changed_source_lines(kBefore, kAfter), 1), "+new\n a\n ...\n d\n-e\n+E\n f\n");
}

}  // namespace
}  // namespace warpdiff
