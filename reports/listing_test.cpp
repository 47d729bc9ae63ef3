#include "reports/listing.h"

#include <gtest/gtest.h>

namespace warpdiff {
namespace {

TEST(Listing, PtxKeepsCodeAndLabelsWithoutDebugInformation) {
  const std::string ptx =
      "//\n// Generated\n\n.visible .entry k()\n{\n\t.local .b8 \tdepot[2];\n\t.loc\t2 7 3\n\tbra.uni\t$L__tmp6;\n"
      "$L__tmp6:\n\tret;\n}\n\t.file\t1 \"k.cu\"\n\t.section\t.debug_info\n\t{\n.b8 1\n\t}\n"
      "\t.section\t.debug_macinfo\t{\t}\n.global .b8 last;";
  EXPECT_EQ(tidied({.ptx = ptx}).ptx,
            ".visible .entry k()\n{\n  .local .b8 depot[2];\n  bra.uni $L__tmp6;\n$L__tmp6:\n  ret;\n}\n"
            ".global .b8 last;\n");
}

TEST(Listing, SassKeepsInstructionsAndLabels) {
  const std::string sass = R"(//------ .text.k ------
        .type           k,@function
k:
.text.k:
        /*0000*/               @P0 BRA `(.L_x_0) ;
.L_x_0:
        /*0010*/                   NOP;
        /*0020*/                   NOP;
)";
  EXPECT_EQ(tidied({.sass = sass}).sass, "k:\n  /*0000*/ @P0 BRA `(.L_x_0) ;\n.L_x_0:\n  /*0010*/ NOP;\n");
}

}  // namespace
}  // namespace warpdiff
