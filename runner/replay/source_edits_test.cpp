#include <gmock/gmock.h>

#include "runner/replay/asm_mistakes.h"
#include "runner/replay/cure_sites.h"
#include "runner/replay/locate.h"
#include "runner/testing/machine.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;

std::vector<std::string> mended_forms(const std::string& text) {
  const SourceFile source = {"a.cu", text};
  std::vector<std::string> forms;
  for (const AsmMistake& mistake : asm_mistakes_in({&source, 1})) forms.push_back(edited(source, mistake.edits));
  return forms;
}

TEST(AsmMistakes, EachKindHasItsMend) {
  EXPECT_THAT(
      mended_forms(R"x(asm("add.cc.u32 %0, 1, 2;" : "=r"(a)); __asm__("addc.u32 %0, 1, 2;" : "=r"(b));)x"),
      ElementsAre(
          R"x(asm volatile("add.cc.u32 %0, 1, 2;" : "=r"(a)); __asm__ volatile("addc.u32 %0, 1, 2;" : "=r"(b));)x"));
  EXPECT_THAT(mended_forms(R"x(asm("neg.s32 %0, %0;\n\t" "add.u32 %0, %0, %1;" : "+r"(a) : "r"(c ? d : e));)x"),
              ElementsAre(R"x(asm("neg.s32 %0, %0;\n\t" "add.u32 %0, %0, %1;" : "+&r"(a) : "r"(c ? d : e));)x"));
  EXPECT_THAT(mended_forms(R"x(asm("{ .reg .pred p; setp.eq.u32 p, %1, 0; @p mov.u32 %0, 1; }" : "=r"(a) : "r"(b));)x"),
              ElementsAre(testing::HasSubstr(R"x(: "+r"(a) :)x")));
  EXPECT_THAT(mended_forms(R"x(#define NOW(t) asm("mov.u32 %0, %%clock;" : "=r"(t)))x"),
              ElementsAre(testing::HasSubstr("asm volatile(")));
  EXPECT_THAT(mended_forms(R"x(asm("st.u32 [%0], 1;" :: "l"(p));)x"),
              ElementsAre(R"x(asm("st.u32 [%0], 1;" :: "l"(p) : "memory");)x"));
}

TEST(AsmMistakes, SoundStatementsAreLeftAlone) {
  EXPECT_THAT(mended_forms(R"x(asm("add.cc.u32 %0, %0, 1; addc.u32 %1, %1, 0;" : "+r"(a), "+r"(b));
                               asm("ld.global.nc.u32 %0, [%1];" : "=r"(a) : "l"(p));  // asm("addc.u32 %0, 1, 2;" : "=r"(b));
                               asm volatile("ld.u32 %0, [%1];" : "=r"(a) : "l"(p) : "memory");)x"),
              testing::IsEmpty());
  EXPECT_THAT(mended_forms(file_text("runner/testdata/user-files/cp_async_policy.cu")), testing::IsEmpty());
}

std::vector<std::string> texts_of(const SourceFile& source, const std::vector<SourceEdit>& edits) {
  std::vector<std::string> texts;
  for (const SourceEdit& edit : edits) texts.push_back(source.text.substr(edit.begin, edit.end - edit.begin));
  return texts;
}

TEST(CureSites, AreTheValuesAndStatementsOfDeviceCode) {
  const SourceFile source = {
      "a.cu",
      "int host(int n) { return n; }\n"
      "__device__ int f(int a, T* p) { int b = (int)g(a, 2) >> 1; if (a == b) p->n(); *p = b; return 0; }"};
  EXPECT_THAT(texts_of(source, values_to_hide(source, FileKind::kKernel)),
              ElementsAre("(int)g(a, 2) >> 1", "g(a, 2)", "a", "a == b", "b"));
  EXPECT_THAT(texts_of(source, statements_to_erase(source, FileKind::kKernel)), ElementsAre("p->n()", "*p = b"));
}

UserFile user_file_at(const std::filesystem::path& path, Harness& harness) {
  return {.path = path, .kind = path.extension() == ".ptx" ? FileKind::kPtx : FileKind::kKernel, .harness = &harness};
}

TEST(CureSites, EveryValueOfTheSamplesCanBeHiddenAtOnce) {
  Harness harness({test_toolkit(), {90, 'a'}});
  for (const char* name :
       {"known-bugs/min3_negated.cu", "known-bugs/mul24_square_shift.cu", "user-files/cp_async_policy.cu",
        "user-files/user_carry_flag.cu", "user-files/triton_softmax.ptx", "user-files/triton_product.ptx"}) {
    const UserFile file = user_file_at(std::string("runner/testdata/") + name, harness);
    const std::vector<SourceFile> sources = source_files_of(file);
    std::vector<SourceEdit> edits = values_to_hide(sources.front(), file.kind);
    if (file.kind == FileKind::kPtx) edits.push_back(hiding_declaration(sources.front()));
    EditedFile hidden(file, sources, edits, file.kind == FileKind::kPtx ? "" : hiding_prelude());
    const CompileResult& code = hidden.subject().code({&mode_named("O3")});
    EXPECT_EQ(code.status, CompileResult::kCompiled) << name << code.log;
    EXPECT_THAT(code.ptx, testing::HasSubstr("prmt.b32")) << name;
  }
}

TEST(FindCure, SearchesHeadersToo) {
  ScratchFolder scratch;
  const std::filesystem::path header = scratch.write(
      "inc/deep.cuh", "__device__ void deep(int* p) {\n  p[1] = 1;\n  p[2] = p[3] * 7;\n  p[4] = p[5];\n}\n");
  const FakeGpu gpu;
  Harness harness(Testbed{test_toolkit(), 90, {}, Gpu{}}.fresh());
  UserFile file =
      user_file_at(scratch.write("a.cu", "#include <deep.cuh>\n__global__ void k(int* p) { deep(p); }"), harness);
  file.flags.compiler_flags = {"-I" + (scratch / "inc").string()};
  const Failure failure = {{Verdict::kMismatch}, "O3"};
  const Build build = {&mode_named("O3")};
  int trials = 0;
  // The copy fails; then all three values are hidden, the last two, the last, and the one before it.
  const auto cure = find_cure(file, failure, build, [&](const FileRun&) { return ++trials != 1 && trials != 4; });
  EXPECT_EQ(cure.value().source.path, header);
  EXPECT_EQ(cure->line(), 3);
  EXPECT_EQ(cure->text(), "p[3] * 7");
  EXPECT_FALSE(find_cure(file, failure, build, [](const FileRun&) { return true; }));
}

}  // namespace
}  // namespace warpdiff
