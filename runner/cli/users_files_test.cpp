#include <fmt/format.h>
#include <gmock/gmock.h>

#include "generator/emit/emit.h"
#include "runner/harness/device_runtime.h"
#include "runner/testing/fake_toolkit.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

constexpr const char* kOddFolder = "it's a \"$folder\", `false`/";
constexpr const char* kKernel = "__global__ void k(const unsigned* in, unsigned* out) { out[0] = in[0]; }\n";
constexpr const char* kWrongFromPtxas = "//run case $build in G|G-unfused|ptxas-O0*) echo 1 ;; *) echo 2 ;; esac\n";
constexpr const char* kRace = R"(echo '========= Error: Race reported between Write access at k+0x40 in bug.cu:6'
echo '=========     and Read access at k+0x90 in bug.cu:7 [512 hazards]')";

std::string all_of(const ProgramResult& run) { return run.output + run.errors; }

class UsersPrograms : public testing::Test {
 protected:
  fs::path write(const std::string& script) {
    return scratch_.write(std::string(kOddFolder) + "bug.cu", "int main() {}\n" + script);
  }

  JsonRun replay(const std::string& script, const Words& flags = {}) {
    Words arguments = {"replay", write(script), "--toolkit", toolkit_.root()};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return JsonRun(arguments);
  }

  void expect(const std::string& script, const char* verdict, const std::string& words, const Words& flags = {}) {
    const JsonRun run = replay(script, flags);
    ASSERT_EQ(run.lines.size(), 1) << script << all_of(run);
    EXPECT_EQ(run["verdict"], verdict) << script << all_of(run);
    EXPECT_THAT(run["title"].get<std::string>() + "\n" + run["details"].get<std::string>(), HasSubstr(words)) << script;
  }

  ScratchFolder scratch_;
  FakeToolkit toolkit_;
};

TEST_F(UsersPrograms, AWrongLineGivesTheStageAndTheFlagsThatHideIt) {
  const JsonRun run = replay(kWrongFromPtxas);
  EXPECT_EQ(run.exit_status, 1) << all_of(run);
  EXPECT_EQ(run["title"], "ptxas: wrong result in O3");
  EXPECT_THAT(run["details"].get<std::string>(),
              AllOf(HasSubstr("only G prints: 1\nonly O3 prints: 2\n"), HasSubstr("hides it: -G; -Xptxas=-O0\n"),
                    HasSubstr("(memcheck, racecheck, synccheck, initcheck) finds no error"),
                    HasSubstr("signed overflow, a false __restrict__")));
}

TEST_F(UsersPrograms, ExitStatusesFaultsAndHangsCountToo) {
  const std::string when = "//run case $build in O3*) ";
  expect(when + "exit 1; esac", "mismatch", "exit status: G 0, O3 1");
  expect(when + "echo oops >&2; esac", "mismatch", "only O3 prints: stderr: oops");
  expect(when + "echo cudaSuccess cudaErrorIllegalAddress >$WARPDIFF_CUDA_STATE; esac", "fault", "IllegalAddress");
  expect(when + "exec yes; esac", "hang", "hang in O3", {"--quick"});
}

TEST_F(UsersPrograms, TheOrderOfLinesIsNoDifference) {
  expect("//run [ $build = G ] && printf 'a\\nb\\na' || printf 'b\\na\\na\\n'", "agree", "the same result");
  expect("//run case $build in G*) echo 0 1 2 ;; *) echo 2 0 1 ;; esac", "flaky", "another order");
  expect("//run echo a; case $build in O3*) echo a; esac", "mismatch", "only O3 prints: a", {"--quick"});
}

TEST_F(UsersPrograms, WhatChangesFromRunToRunIsLeftOutAndShown) {
  expect("//run echo took $$ ms; echo sum 7", "agree", "left out of the comparison:\n  took * ms");
  expect("//run echo $$; echo sum 7", "agree", "look for a race");
  // -G is always slower, so a coarse timing can be the same in every run.
  expect("//run [ $build = G ] && echo 'Time: 9' || echo 'Time: 1'", "agree", "Time: *");
  expect("//run [ $build = G ] && echo at 0x7f12345678a0 || echo at 0x7f12345678b0", "agree", "addresses");
  expect(std::string("//run printf 'after %s ms: ' $$\n") + kWrongFromPtxas, "mismatch",
         "only O3 prints: after * ms: 2");
  expect("//run echo $build; echo done", "agree", "the same result", {"--ignore-lines", "G", "--ignore-lines", "O3"});
}

TEST_F(UsersPrograms, AResultThatChangesIsStillFlaky) {
  expect("//run echo sum $$", "flaky", "only one run prints: sum ");
  expect("//run echo done; [ $build = G ] && echo sum 1 || echo sum $$", "flaky", "build O3 gives one result");
}

TEST_F(UsersPrograms, ARunThatPassesTheLimitGetsMoreTimeAndIsCalledSlow) {
  const std::string once =
      fmt::format("//run if [ $build = O3 ] && mkdir {} 2>&-; then sleep 600; fi", (scratch_ / "once").string());
  expect(once, "agree", "Build O3 is slow, or the GPU is busy", {"--time-limit", "2s"});
}

TEST_F(UsersPrograms, BuildsAreToldTheSameOfTheirRegistersBeforeOneIsBlamed) {
  const std::string asks = R"(//run case $build in G*) n=30 ;; *) n=24 ;; esac
//run read -r key told <$WARPDIFF_ANSWERS && n=$told
//run printf 'cudaSuccess cudaSuccess\n>registers %s\n' $n >$WARPDIFF_CUDA_STATE; echo $n registers
)";
  expect(asks, "agree", "what depends on their registers or size");
  expect(asks + kWrongFromPtxas, "mismatch", "only G prints: 1\nonly O3 prints: 2\n");
}

TEST_F(UsersPrograms, AnAsmMistakeIsTheProgramsOnlyIfItsMendCures) {
  const std::string code = "void f() { asm(\"ld.shared.u32 %0, [%1];\" : \"=r\"(x) : \"r\"(p)); }\n";
  const auto script = [&](const char* words) {
    return code +
           fmt::format(R"(//nvcc if grep -v ^// "$source" | grep -q '{}'; then sed -i 's/echo 2/echo 1/' "$source"; fi
//run case $build in G*) echo 1 ;; *) echo 2 ;; esac)",
                       words);
  };
  const Words alone = {"--jobs=1", "--quick", "--flag=--fmad=false"};
  expect(script("asm volatile"), "invalid", "bug.cu:2: an asm statement lacks volatile", alone);
  expect(script("\"memory\""), "invalid", "lacks a \"memory\" clobber", alone);
  expect(script("nothing"), "mismatch", "in O3", alone);
  expect(code + kWrongFromPtxas, "mismatch", "in O3", alone);
}

TEST_F(UsersPrograms, TheDebugBuildIsLinkedWithoutLto) {
  const std::string check =
      "//nvcc case \"$build $*\" in G*-dlto*) exit 1 ;; G*-rdc=true* | O3*-dlto*) ;; *) exit 1 ;; esac";
  expect(check, "agree", "-rdc=true in the place of -dlto", {"--flag=-dlto"});
  const JsonRun run =
      replay("//nvcc echo 'nvlink fatal : elfLink linker library load error'; exit 1", {"--flag=-dlto"});
  EXPECT_EQ(run.exit_status, 3);
  EXPECT_THAT(run.errors, HasSubstr("cannot do -dlto"));
}

TEST_F(UsersPrograms, FurtherSourcesFollowTheMarkerWhereverItStands) {
  const fs::path file = write("//nvcc case \"$*\" in */b.cpp*) ;; *) exit 1 ;; esac");
  const fs::path shouted = scratch_.write("A.CU", file_text(file));
  for (const fs::path& target : {file, shouted}) {
    const ProgramResult run = run_warpdiff(
        {"replay", target, "-I", "inc", "--toolkit", toolkit_.root(), "--json", "--", scratch_.write("b.cpp", "")});
    EXPECT_THAT(run.output, HasSubstr(R"("verdict":"agree")")) << run.errors;
  }
}

TEST_F(UsersPrograms, WhatFmadFalseCuresIsContraction) {
  const std::string script = "//run [ $build = O3 ] && echo 0.30000001 || echo 0.3";
  expect(script, "agree", "only by contraction");
  expect(script, "agree", "the same result", {"--flag=--fmad=false"});
  expect("//nvcc case \"$*\" in *fmad*) exit 1; esac", "agree", "the same result");
  expect(kWrongFromPtxas, "invalid", "--use_fast_math allows that", {"-X", "--use_fast_math"});
}

TEST_F(UsersPrograms, AClaimOfTheSanitizerStandsBesideTheComparison) {
  toolkit_.add_sanitizer(fmt::format("if [ $tool = racecheck ]; then {}; fi", kRace));
  expect("//run echo alike", "invalid", "bug.cu:7 [512 hazards]\nThe builds agree.");
  expect("//run echo $$", "invalid", "racecheck claims an error in build G: Error: Race reported");
  toolkit_.add_sanitizer(fmt::format("if [ $tool = racecheck ] && grep -q build=G \"$1\"; then {}; fi", kRace));
  expect("//run echo alike", "agree", "[512 hazards]\nIt claims none in build O3.");
  // The optimiser may have removed a race, and with it changed the result.
  expect(kWrongFromPtxas, "invalid", "The builds differ:\nonly G prints: 1");
  toolkit_.add_sanitizer("echo '========= Host API uninitialized memory access at 0x7f00 (size 64)'");
  expect("", "agree", "remarks: Host API uninitialized");
  expect(kWrongFromPtxas, "invalid", "Host API uninitialized");
}

TEST_F(UsersPrograms, ASanitizerThatCannotWorkClearsAndBlamesNobody) {
  toolkit_.add_sanitizer("echo '========= Error: Device not supported. Please refer to the manual'");
  const JsonRun run = replay(kWrongFromPtxas, {"--quick"});
  EXPECT_EQ(run["verdict"], "mismatch");
  EXPECT_THAT(run["details"].get<std::string>(),
              AllOf(HasSubstr("could not check it: Error: Device not supported"), Not(HasSubstr("finds no error"))));
  fs::remove(toolkit_.root() / "bin/compute-sanitizer");
  if (!find_on_path("compute-sanitizer")) expect("", "agree", "compute-sanitizer is not in the toolkit or on PATH");
}

TEST_F(UsersPrograms, FailuresThatTheProgramCausesAccuseNoCompiler) {
  const std::string state = " >$WARPDIFF_CUDA_STATE";
  expect("//run echo last words; kill -SEGV $$", "invalid", "a fault (SIGSEGV), so check the program\n  last words");
  expect("//run echo cudaSuccess cudaErrorMisalignedAddress" + state, "invalid", "every build");
  expect("//run [ $build = G ] || echo cudaSuccess cudaErrorMisalignedAddress" + state, "invalid", "wider type");
  expect("//run [ $build != G ] || echo cudaErrorLaunchOutOfResources cudaSuccess" + state, "invalid", "in build G");
  expect("//run case $build in G*) exit 1; esac", "invalid", "only build G ends in exit status 1");
  expect("//run exec yes", "invalid", "MiB of output");
  expect("//run exit 7", "agree", "Each ends in exit status 7");
  const JsonRun unusable = replay("//run echo cudaErrorInsufficientDriver cudaErrorInsufficientDriver" + state);
  EXPECT_EQ(unusable.exit_status, 3) << all_of(unusable);
}

TEST_F(UsersPrograms, AtTheLimitAProgramIsKilledWithItsChildren) {
  const fs::path ids = scratch_ / "ids";
  expect(fmt::format("//run sleep 600 & echo $! >>{}; wait", ids.string()), "invalid", "raise --time-limit",
         {"--time-limit", "0.3s"});
  std::istringstream text(file_text(ids));
  for (std::string id; text >> id;) {
    EXPECT_THAT(file_text("/proc/" + id + "/stat"), Not(HasSubstr("(sleep) S")));
  }
}

TEST_F(UsersPrograms, EachRunStartsInAnEmptyFolderWithNoInput) {
  expect("//run cat; ls; touch left; echo \"$0 $1\"; exit 1", "agree", "status 1:\n  program\n  ./program a b\n",
         {"--run-arg", "a b"});
}

TEST_F(UsersPrograms, AStepOfNvccThatDiesIsACrashAtItsStage) {
  const std::string when = "//nvcc if [ $build = O3 ]; then ";
  expect(when + "echo '#$ ptxas -arch=sm_90'; echo Segmentation fault; exit 139; fi", "compiler-crash",
         "ptxas: crash (SIGSEGV in ptxas) in O3");
  expect(when + R"(echo '#$ "$CICC_PATH/cicc" x'; echo "nvcc error : 'cicc' died due to signal 6"; exit 6; fi)",
         "compiler-crash", "optimiser: crash (SIGABRT in cicc) in O3");
  EXPECT_EQ(replay(when + "echo '#$ ptxas'; exit 137; fi").exit_status, 3);
  EXPECT_EQ(replay("//nvcc echo 'nvcc fatal : Failed to preprocess host compiler properties.'; exit 1").exit_status, 3);
  expect("//nvcc echo 'bug.cu(3): error: no such name'; exit 2", "invalid", "bug.cu(3): error: no such name");
  expect("//nvcc [ $build != G ] || { echo 'ptxas error : uses too much shared data'; exit 255; }", "invalid",
         "too much shared data");
}

TEST_F(UsersPrograms, BisectSaysWhichToolkitsHaveNoNvcc) {
  const fs::path file = write(kWrongFromPtxas + std::string("// __CUDACC_RTC__\n"));
  const JsonRun run({"bisect", file, "--toolkit", FakeNvrtc::library(), "--toolkit", toolkit_.root(), "-DX"});
  ASSERT_EQ(run.lines.size(), 2) << all_of(run);
  EXPECT_EQ(run["result"], "cannot tell");
  EXPECT_THAT(run["title"].get<std::string>(), HasSubstr("needs nvcc"));
  EXPECT_EQ(run.lines[1].at("result"), "bad");
}

TEST_F(UsersPrograms, ReducingWrongCodeKeepsTheSanitizerInTheTest) {
  // It tries one candidate, in which the sanitizer finds a race, and then one that is sound.
  const fs::path cvise = scratch_.write("bin/cvise", R"(#!/bin/sh
for word; do test=$file file=$word; done
for edit in 's/^.. padding/\/\/run : racy/' '/padding/d' '/#include/d'; do
  rm -rf try; mkdir try; sed "$edit" "$file" >"try/$file"
  if (cd try && "../$test"); then cp "try/$file" .; fi
done)");
  permissions(cvise, fs::perms::owner_all);
  const ScopedVariable path("PATH", cvise.parent_path().string() + ":" + std::getenv("PATH"));
  toolkit_.add_sanitizer(fmt::format("if grep -q racy \"$1\"; then {}; fi", kRace));
  const fs::path file = write(kWrongFromPtxas + std::string("// padding\n"));
  const std::string before = file_text(file);
  const fs::path output = file.parent_path() / "out";
  const JsonRun run({"reduce", file, "-o", output, "--toolkit", toolkit_.root(), "-DX='$(false)"});
  EXPECT_EQ(run.exit_status, 1) << all_of(run);
  EXPECT_THAT(run["details"].get<std::string>(), HasSubstr("needs a look"));
  EXPECT_EQ(file_text(output / "reduced.cu"), std::string("int main() {}\n") + kWrongFromPtxas);
  EXPECT_EQ(file_text(output / "original.cu"), before);
  EXPECT_EQ(file_text(file), before);
  EXPECT_TRUE(run_program({"./test.sh"}, output, std::chrono::minutes(1)).succeeded());
}

TEST(UsersKernels, ReducingACrashKeepsItsSignatureOrSaysHowToGetCVise) {
  ScratchFolder scratch;
  const FakeNvrtc compiler("crash marker=poison; internal-error marker=other");
  const Words arguments = {"reduce",
                           scratch.write("a.cu", "int poison;"),
                           "-o",
                           scratch / "out",
                           "--compile-only",
                           "--toolkit",
                           FakeNvrtc::library(),
                           "--time=0"};
  {
    const ScopedVariable path("PATH", scratch.path());
    const JsonRun run(arguments);
    EXPECT_EQ(run.exit_status, 3);
    EXPECT_THAT(run.errors, HasSubstr("apt install cvise"));
  }
  if (!find_on_path("cvise")) GTEST_SKIP() << "needs C-Vise";
  EXPECT_THAT(JsonRun(arguments)["details"].get<std::string>(), HasSubstr("before it was stopped"));
  for (const auto& [text, is_same] : {std::pair("poison", true), {"other", false}, {"", false}}) {
    scratch.write("out/reduced.cu", text);
    EXPECT_EQ(run_program({"./test.sh"}, scratch / "out", std::chrono::minutes(1)).succeeded(), is_same) << text;
  }
}

TEST(UsersKernels, CViseRunsItsPassesThatKnowCpp) {
  const std::optional<fs::path> cvise = find_on_path("cvise");
  if (!cvise) GTEST_SKIP() << "needs C-Vise";
  ScratchFolder scratch;
  // With only a pass that must parse the kernel.
  const fs::path passes = scratch.write(
      "passes.json", R"({"first": [], "last": [], "main": [{"pass": "clang", "arg": "remove-unused-var"}]})");
  permissions(scratch.write("bin/cvise", fmt::format("#!/bin/sh\nexec {} --pass-group-file {} \"$@\"\n",
                                                     cvise->string(), passes.string())),
              fs::perms::owner_all);
  const ScopedVariable path("PATH", (scratch / "bin").string() + ":" + std::getenv("PATH"));
  const FakeNvrtc compiler("crash marker=poison");
  const fs::path file =
      scratch.write("a.cu", "__global__ void poison(int* out) { float4 spare; out[threadIdx.x] = 1; }\n");
  const JsonRun run({"reduce", file, "-o", scratch / "out", "--compile-only", "--toolkit", FakeNvrtc::library()});
  EXPECT_EQ(file_text(scratch / "out/reduced.cu"), "__global__ void poison(int* out) {  out[threadIdx.x] = 1; }\n")
      << all_of(run);
}

TEST(UsersKernels, ADebugBuildThatAloneRacesAndDiffersIsBlamed) {
  ScratchFolder scratch;
  FakeToolkit toolkit("", "wrong build=G");
  const std::string source =
      "__global__ void k(int* out) { __shared__ int s[64]; s[threadIdx.x] = 1; __syncthreads(); *out = s[*out]; }";
  const Words arguments = {"replay", scratch.write("k.cu", source), "--toolkit", toolkit.root(), "--quick"};
  toolkit.add_sanitizer(fmt::format("if [ $tool = racecheck ] && grep -q debug_info \"$4\"; then {}; fi", kRace));
  const JsonRun run(arguments);
  EXPECT_EQ(run["title"], "mismatch in G") << all_of(run);
  EXPECT_THAT(run["details"].get<std::string>(), HasSubstr("It claims none in build raw-ptx"));
  toolkit.add_sanitizer(fmt::format("if [ $tool = racecheck ]; then {}; fi", kRace));
  EXPECT_EQ(JsonRun(arguments)["verdict"], "invalid");
}

TEST(UsersKernels, AreCompiledForEachArchitectureOfTheirFlags) {
  if (!test_toolkit().supports(100)) GTEST_SKIP() << "needs sm_100";
  ScratchFolder scratch;
  const FakeGpu gpu;
  const FakeNvrtc compiler("crash flag=-arch=sm_100 build=optimised");
  const auto replay = [&](const Words& flags) {
    Words arguments = {"replay", scratch.write("k.cu", kKernel), "--toolkit", FakeNvrtc::library(), "--quick"};
    for (const std::string& flag : flags) arguments.push_back("--flag=" + flag);
    return JsonRun(arguments);
  };
  const JsonRun crash = replay({"-gencode=arch=compute_90,code=sm_90", "-gencode=arch=compute_100,code=sm_100"});
  EXPECT_THAT(crash["title"].get<std::string>(), testing::MatchesRegex("crash .SIGSEGV.* in O3, for sm_100"));
  const JsonRun older = replay({"-arch=sm_80", "-O3", "-Xptxas=-O1"});
  EXPECT_EQ(older["verdict"], "agree");
  EXPECT_THAT(older["details"].get<std::string>(),
              AllOf(HasSubstr("This is for sm_90. It also compiles for sm_80."),
                    HasSubstr("change no device code: -O3"), HasSubstr("ptxas-O1 takes the place of O3")));
  const JsonRun unfit = replay({"-gencode=arch=compute_80,code=sm_80"});
  EXPECT_EQ(unfit["verdict"], "compiled");
  EXPECT_EQ(unfit["executed"], false);
  for (const std::string& flag : {std::string("-dlto"), scratch.write("more.cu", "").string()}) {
    const JsonRun run = replay({flag});
    EXPECT_EQ(run.exit_status, 3);
    EXPECT_THAT(run.errors, HasSubstr(flag + " needs nvcc"));
  }
}

TEST(UsersKernels, ACrashIsPlacedAndNamed) {
  SKIP_UNLESS_NVRTC_13_0();
  const std::string file = "runner/testdata/user-files/policy_store_256.cu";
  const JsonRun run({"replay", file, "--compile-only", "-X", "-gencode", "-X", "arch=compute_100,code=sm_100"});
  EXPECT_EQ(run["verdict"], "compiler-crash") << all_of(run);
  EXPECT_EQ(run["source_line"], file + ":13");
  EXPECT_EQ(run["known_as"], "compiler-crash-ea704d38");
  EXPECT_THAT(run["fixed_in"], testing::Contains("13.4"));
  EXPECT_THAT(run["details"].get<std::string>(), HasSubstr("Workaround: " + run["workaround"].get<std::string>()));
}

TEST(UsersKernels, BorrowTheHeadersThatTheirToolkitLacks) {
  ScratchFolder scratch;
  const FakeNvrtc compiler("");
  const auto replay = [&](const std::string& header) {
    const std::string source = fmt::format("#include <{}>\n{}", header, kKernel);
    return JsonRun({"replay", scratch.write("k.cu", source), "--compile-only", "--toolkit", FakeNvrtc::library()});
  };
  const JsonRun nowhere = replay("cuda/of_a_later_release");
  EXPECT_EQ(nowhere.exit_status, 3);
  EXPECT_THAT(nowhere.errors, HasSubstr("fetch-nvrtc"));
  EXPECT_EQ(replay("cuda_helpers_of_mine.h").exit_status, 2);
  if (!test_toolkit().has_headers()) GTEST_SKIP() << "needs the toolkit's headers";
  const JsonRun run = replay("cuda_bf16.h");
  EXPECT_EQ(run["verdict"], "compiled") << all_of(run);
  EXPECT_THAT(run["details"].get<std::string>(), HasSubstr("has no cuda_bf16.h, so the headers of CUDA"));
}

TEST(UsersKernels, RunUnderTheSanitizerToo) {
  ScratchFolder scratch;
  FakeToolkit toolkit;
  const Words arguments = {"replay", scratch.write("k.cu", kKernel), "--toolkit", toolkit.root()};
  toolkit.add_sanitizer("\"$@\" || echo '========= Error: the launch failed'");
  EXPECT_THAT(JsonRun(arguments)["details"].get<std::string>(), HasSubstr("(memcheck) finds no"));
  toolkit.add_sanitizer("echo '========= Invalid __global__ read of size 16 bytes'");
  EXPECT_EQ(JsonRun(arguments)["verdict"], "invalid");
}

TEST(UsersKernels, TakeFlagsTemplatesAndAnyMentionOfMain) {
  ScratchFolder scratch;
  const FakeGpu gpu;
  scratch.write(std::string(kOddFolder) + "inc/größe.h",
                "\xEF\xBB\xBF// größer\r\n#define SIZE \\\r\n 4\r\n#include \"../same.h\"");
  scratch.write(std::string(kOddFolder) + "same.h", "__device__ int same(int a) { return a; }");
  const fs::path file = scratch.write(std::string(kOddFolder) + "a \"größe\".cu", R"cu(#include <größe.h>
// int main() is elsewhere
static_assert(SIZE + A + B + sizeof("main()") == 14);
template <int N> __global__ void fill(int* out) { *out = same(N); })cu");
  const ProgramResult run =
      run_warpdiff({"replay", file, "--as", "kernel", "-I", relative(file.parent_path() / "inc"), "-DA=1", "--kernel",
                    "fill<2 + 2>", "--arg", "out:i32:1", "--", "-O3", "-std", "c++20", "-D", "B=2", "-lm"});
  EXPECT_THAT(run.output, HasSubstr(": agree: ")) << run.errors;
  EXPECT_THAT(run_warpdiff({"replay", file, "--", "-G"}).errors, HasSubstr("leave out the compiler flag -G"));
  const Words from_there = {built_file("warpdiff"), "replay", "--", scratch.write("plain.cu", kKernel)};
  EXPECT_TRUE(run_program(from_there, file.parent_path(), std::chrono::minutes(1)).succeeded());
}

TEST(UsersKernels, MayLaunchChildren) {
  if (why_no_child_launches(test_toolkit())) GTEST_SKIP() << "needs nvJitLink and the device runtime";
  ScratchFolder scratch;
  const fs::path file = scratch.write("child.cu", emit(simplest_child_launch()));
  const JsonRun run({"replay", file, "--compile-only", "--as=kernel"});
  EXPECT_EQ(run["verdict"], "compiled") << all_of(run);
}

class RealNvcc : public testing::Test {
 protected:
  void SetUp() override {
    if (!test_toolkit().tool("nvcc")) GTEST_SKIP() << "needs nvcc";
  }

  ScratchFolder scratch_;
};

TEST_F(RealNvcc, BuildsAProgramWhateverItsPathAndLineEnds) {
  const std::string folder = kOddFolder;
  scratch_.write(folder + "beside.h", "#define START main\n");
  scratch_.write(folder + "inc/far.h", "int other();\n");
  scratch_.write(folder + "src/cstdio", "not a header");
  const fs::path other = scratch_.write(folder + "other $one.cpp", "int other() { return 0; }");
  const fs::path file =
      scratch_.write(folder + "src/it's `größer`.cu",
                     "\xEF\xBB\xBF#include <cstdio>\r\n#include \"../beside.h\"\r\n#include <far.h>\r\n"
                     "static_assert(sizeof(TEXT) == 7); // größer\r\nint START() { return other(); }");
  const ProgramResult run = run_warpdiff({"replay", file, "--compile-only", "--builds=G", "-DTEXT=\"a,$b`\\n\"", "--",
                                          "-I", relative(scratch_ / folder / "inc"), relative(other)});
  EXPECT_THAT(run.output, HasSubstr(": compiled: ")) << run.errors;
}

TEST_F(RealNvcc, LinksAKernelWithItsFurtherSources) {
  const FakeGpu gpu;
  const fs::path file =
      scratch_.write("k.cu", "__device__ int far(int);\n__global__ void k(int* out, int n) { *out = far(n); }");
  const fs::path other = scratch_.write("more/k.cu", "__device__ int far(int n) { return n; }");
  const ProgramResult run = run_warpdiff({"replay", file, "--arg", "i32=3", "--builds=G", "--", other});
  EXPECT_THAT(run.output, AllOf(HasSubstr(": agree: "), HasSubstr("--arg out:u32:4096 --arg i32=3"))) << run.errors;
}

TEST_F(RealNvcc, BuildsAKernelAmongHostHelpers) {
  const FakeGpu gpu;
  const std::string helpers = "int blocks_for(int n) { return n / 64; }\n#if 0\nint main() {}\n#endif\n";
  const JsonRun run({"replay", scratch_.write("helpers.cu", kKernel + helpers), "--builds=G"});
  EXPECT_EQ(run["verdict"], "agree") << all_of(run);
}

}  // namespace
}  // namespace warpdiff
