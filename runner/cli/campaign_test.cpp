#include <gmock/gmock.h>

#include <csignal>

#include "corpus/store/files.h"
#include "runner/testing/campaigns.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using Words = std::vector<std::string>;

// A bug that some generated programs meet, and that a remedy cures.
constexpr const char* kNoInlineBug = "internal-error build=optimised marker=__noinline__";
constexpr std::string_view kMeetsNoInlineBug = R"(warpdiff 1
launch blocks(1) threads(32)
row u32 out[1]
function same(u32 x) -> u32 noinline {
  return x
}
kernel {
  out[0] = same(@thread)
}
)";

JsonRun run_with_compiler(const std::string& script, Words arguments, const Words& more = {}) {
  const FakeNvrtc compiler(script);
  arguments.insert(arguments.end(), more.begin(), more.end());
  return JsonRun(on_fake_compiler(std::move(arguments)));
}

std::map<fs::path, std::string> files_under(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    files[path] = is_directory(path) ? "" : file_text(path);
  }
  return files;
}

class Campaigns : public testing::Test {
 protected:
  JsonRun fuzz_calls(const std::string& script, const std::string& name, const Words& more = {}) {
    return run_with_compiler(script, {"fuzz", scratch_ / name, "--profile=calls", "--seed=1", "--programs=6"}, more);
  }

  // Makes `folder_` a campaign with one finding, and gives its id.
  std::string find_no_inline_bug() {
    scratch_.write("programs/call.wd", kMeetsNoInlineBug);
    const JsonRun run = run_with_compiler(kNoInlineBug, {"reduce", scratch_ / "programs", "-o", folder_});
    return run["folders"].at(0).get<fs::path>().filename();
  }

  ScratchFolder scratch_;
  const fs::path folder_ = scratch_ / "it's a \"campaign\"";
};

TEST_F(Campaigns, FuzzAndReportGiveTheSameSummary) {
  const FakeGpu gpu;
  const JsonRun run({"fuzz", folder_ / "", "--programs", "3", "--seed", "1", "--strategy", "random"});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_THAT(run.errors, HasSubstr("on Fake GPU"));
  ASSERT_EQ(run.lines.size(), 1);
  EXPECT_EQ(run["programs"], 3);
  EXPECT_GT(run["statements"], 3);
  EXPECT_GT(run["seconds"], 0);
  EXPECT_EQ(run["executed"], true);
  EXPECT_EQ(run["findings"], nlohmann::json::array());

  const JsonRun report({"report", folder_});
  EXPECT_EQ(report.exit_status, 0);
  EXPECT_EQ(report.errors, "");
  nlohmann::json of_run = run.lines[0];
  EXPECT_EQ(of_run.erase("new_findings"), 1);
  EXPECT_EQ(report.lines.at(0), of_run);
  EXPECT_THAT(run_warpdiff({"report", folder_, "--reach"}).output, testing::ContainsRegex("\ncore +3 "));
}

TEST_F(Campaigns, ASecondRunGoesOnWithNewSeeds) {
  const FakeGpu none("no-device");
  const ProgramResult first = run_warpdiff({"fuzz", folder_, "--profile=arithmetic", "--programs=2", "--seed=40"});
  EXPECT_THAT(first.errors, HasSubstr("going on as --compile-only"));
  EXPECT_THAT(first.output, HasSubstr("Nothing was executed"));
  const JsonRun second({"fuzz", folder_, "--profile=arithmetic", "--programs=3"});
  EXPECT_THAT(second.errors, HasSubstr("from seed 42\n"));
  EXPECT_EQ(second["programs"], 5);
  EXPECT_EQ(second["executed"], false);
}

TEST_F(Campaigns, HitsOfOneBugMakeOneFindingThatReplays) {
  const JsonRun run = fuzz_calls(kNoInlineBug, "new");
  EXPECT_EQ(run.exit_status, 1);
  EXPECT_EQ(run["programs"], 6);
  ASSERT_EQ(run["findings"].size(), 1) << run.errors;
  const nlohmann::json& finding = run["findings"][0];
  EXPECT_EQ(finding.at("verdict"), "compiler-error");
  EXPECT_GE(finding.at("hits"), 2);
  EXPECT_LE(finding.at("first_seen_seconds"), run["seconds"]);
  EXPECT_EQ(finding.at("folder"), "findings/" + finding.at("id").get<std::string>());

  const ProgramResult report = run_warpdiff({"report", scratch_ / "new"});
  EXPECT_EQ(report.exit_status, 0);
  EXPECT_THAT(report.output, HasSubstr(finding.at("title").get<std::string>()));
  EXPECT_EQ(run_with_compiler(kNoInlineBug, {"replay", scratch_ / "new"})["title"], finding.at("title"));
  const fs::path folder = scratch_ / "new" / finding.at("folder").get<fs::path>();
  EXPECT_EQ(run_with_compiler("", {"replay", folder})["verdict"], "compiled");
  EXPECT_EQ(run_with_compiler("", {"replay", folder / "kernel.cu"})["verdict"], "compiled");
}

TEST_F(Campaigns, AKnownBugIsAvoidedUnlessAllowedAndNeverReportedAgain) {
  const std::string id = find_no_inline_bug();
  EXPECT_THAT(run_warpdiff({"report", folder_, "--patterns"}).output, AllOf(HasSubstr(id), HasSubstr("__noinline__")));
  EXPECT_EQ(JsonRun({"report", folder_, "--patterns"})["id"], id);
  EXPECT_EQ(fuzz_calls(kNoInlineBug, "avoiding", {"--known", folder_})["hits"], 0);
  for (const std::string& flag : Words{"--no-avoid", "--allow=" + id}) {
    const JsonRun run = fuzz_calls(kNoInlineBug, flag, {"--known", folder_, flag});
    EXPECT_GT(run["hits"], 0) << flag;
    EXPECT_THAT(run["findings"], IsEmpty());
    EXPECT_EQ(run.exit_status, 0);
    EXPECT_THAT(run.errors, testing::Not(HasSubstr("--allow")));
  }
  EXPECT_THAT(run_with_compiler("", {"fuzz", folder_, "--programs=0", "--allow=typo"}).errors, HasSubstr("id typo"));
}

TEST_F(Campaigns, AnyFolderOfFindingsCanBeKnown) {
  const std::string id = find_no_inline_bug();
  const fs::path loose = scratch_ / "kept/deeper";
  fs::create_directories(loose);
  fs::rename(folder_ / "findings" / id, loose / "renamed");
  EXPECT_EQ(fuzz_calls(kNoInlineBug, "whole", {"--known", scratch_ / "kept"})["hits"], 0);
  // As the first format wrote it, with no workaround.
  fs::remove(loose / "renamed/record.json");
  const JsonRun bare = fuzz_calls(kNoInlineBug, "bare", {"--known", loose / "renamed", "--no-avoid"});
  EXPECT_GT(bare["hits"], 0);
  EXPECT_THAT(bare["findings"], IsEmpty()) << bare.errors;
  const JsonRun none = fuzz_calls("", "none", {"--known", scratch_ / "programs"});
  EXPECT_EQ(none.exit_status, 2);
  EXPECT_THAT(none.errors, HasSubstr("no finding is in it"));
}

// No remedy cures it, and each operation that has it is met in turn.
TEST_F(Campaigns, AnOperationThatOneBuildRefusesIsKeptFromThatBuildAtNoCostInWorkers) {
  const FakeGpu none("no-device");
  const FakeNvrtc compiler("bare-error build=G marker=__dp2a_lo; bare-error build=G marker=__dp4a");
  const auto fuzz = [&](const char* programs) {
    return JsonRun({"fuzz", folder_, "--toolkit", FakeNvrtc::library(), "--jobs=1", "--seed=1", "--profile=arithmetic",
                    "--features=+intrinsics", "--builds=G,O3", programs});
  };
  const JsonRun first = fuzz("--programs=192");
  ASSERT_EQ(first["findings"].size(), 1) << first.errors;
  EXPECT_THAT(first["findings"][0].at("title").get<std::string>(), HasSubstr("Error: unsupported operation"));
  const JsonRun second = fuzz("--programs=48");
  EXPECT_EQ(second["programs"], 240);
  EXPECT_EQ(second["hits"], first["hits"]);
  EXPECT_GT(second["health"].value("programs kept from build G for a known bug", 0),
            first["health"].value("programs kept from build G for a known bug", 0));
  EXPECT_FALSE(second["health"].contains("compile workers stopped by an internal error"));
}

TEST_F(Campaigns, AKnownPatternIsDroppedWhenItsBugIsGone) {
  const std::string id = find_no_inline_bug();
  const JsonRun fixed = fuzz_calls("", "fixed", {"--known", folder_});
  EXPECT_THAT(fixed.errors, HasSubstr(id + " does not fail here"));
  // A workaround would have taken the calls, and their opcodes, out of these programs.
  EXPECT_EQ(fixed["ptx_opcodes"], fuzz_calls("", "unaware")["ptx_opcodes"]);
}

TEST_F(Campaigns, AHitThatDoesNotRepeatIsSetAside) {
  const std::string once = "crash once=" + (scratch_ / "once").string();
  const JsonRun run = run_with_compiler(once, {"fuzz", folder_, "--profile=arithmetic", "--seed=1", "--programs=1"});
  EXPECT_EQ(run.exit_status, 0);
  EXPECT_THAT(run["findings"], IsEmpty());
  EXPECT_EQ(run["examinations"].at("flaky"), 1);
  EXPECT_TRUE(exists(folder_ / "flaky/seed-1.wd"));
}

TEST_F(Campaigns, AFolderOfAnotherKindOrANewerFormatIsRefusedUntouched) {
  scratch_.write("notes/todo.txt", "nothing");
  scratch_.write("newer/campaign.json", R"({"warpdiff": "campaign", "format": 99})");
  const auto before = files_under(scratch_.path());
  for (const auto& [name, cause] : {std::pair("notes", "not a campaign folder"), {"newer", "from a newer warpdiff"}}) {
    const std::string folder = scratch_ / name;
    for (const Words& command :
         {Words{"fuzz", folder, "--programs=1"}, Words{"report", folder}, Words{"reduce", "1", "2", "-o", folder}}) {
      const ProgramResult run = run_warpdiff(command);
      EXPECT_EQ(run.exit_status, 2) << command[0];
      EXPECT_THAT(run.errors, HasSubstr(cause));
    }
  }
  EXPECT_EQ(run_warpdiff({"replay", scratch_ / "newer"}).exit_status, 2);
  EXPECT_EQ(files_under(scratch_.path()), before);
}

TEST_F(Campaigns, ADamagedFileIsNamedAndSkipped) {
  const std::string id = find_no_inline_bug();
  const Words damaged = {"findings/cut/finding.json",
                         "findings/" + id + "/record.json",
                         "journal/000001/entry.json",
                         "pending/cut.json",
                         "tally.json",
                         "runs/cut.json",
                         "confirmed/000001/bug.json"};
  for (const std::string& name : damaged) write_file(folder_ / name, R"({"format": 1, "id)");
  const JsonRun run = run_with_compiler(kNoInlineBug, {"fuzz", folder_, "--programs=0"});
  for (const std::string& name : damaged) EXPECT_THAT(run.errors, HasSubstr(name + ": damaged"));
  ASSERT_EQ(run["findings"].size(), 1);
  EXPECT_EQ(run["findings"][0].at("id"), id);
  EXPECT_EQ(run_warpdiff({"report", folder_}).exit_status, 0);
}

TEST_F(Campaigns, ReduceFilesWrongCodeInAnEmptyFolder) {
  const FakeGpu gpu("echo; wrong build=optimised");
  const FakeNvrtc compiler("");
  create_directory(folder_);
  const std::string file = scratch_.write("copy.wd", R"(warpdiff 1
launch blocks(1) threads(1)
row const u32 in[1] = {7}
row u32 out[1]
kernel {
  out[0] = in[0]
}
)");
  const JsonRun run({"reduce", file, "-o", folder_ / "", "--toolkit", FakeNvrtc::library()});
  EXPECT_EQ(run.exit_status, 1) << run.errors;
  EXPECT_EQ(run["target"], file);
  EXPECT_EQ(run["verdict"], "mismatch");
  EXPECT_THAT(file_text(folder_ / "report.md"), AllOf(HasSubstr(run["title"].get<std::string>()), HasSubstr("Fake GPU"),
                                                      HasSubstr("  wrong\n"), HasSubstr("unsigned in[1] = {")));

  EXPECT_EQ(JsonRun({"replay", folder_ / "kernel.cu"})["verdict"], "mismatch");
}

TEST_F(Campaigns, ReduceWritesNothingWithoutABug) {
  const JsonRun passing = run_with_compiler("", {"reduce", "1", "-o", folder_});
  EXPECT_EQ(passing.exit_status, 0);
  EXPECT_EQ(passing["verdict"], "compiled");
  const JsonRun kernel =
      run_with_compiler("", {"reduce", scratch_.write("kernel.cu", "__global__ void k() {}"), "-o", folder_});
  EXPECT_EQ(kernel.exit_status, 0);
  EXPECT_EQ(kernel["verdict"], "compiled");
  EXPECT_FALSE(exists(folder_));
}

TEST_F(Campaigns, CtrlCLeavesASummaryAReadableFolderAndNoWorker) {
  Background campaign(
      {"fuzz", folder_, "--profile=arithmetic", "--seed=1", "--builds=O3", "--jobs=1", "--compile-only", "--json"});
  // Warnings may come before the folder is made.
  ASSERT_TRUE(comes_true([&] { return campaign.errors().find("fuzzing NVRTC") != std::string::npos; }));
  ASSERT_TRUE(comes_true([&] { return JsonRun({"report", folder_})["programs"] > 0; }));
  const ProgramResult ending = campaign.finish(SIGINT);
  EXPECT_EQ(ending.exit_status, 0) << ending.errors;
  EXPECT_THAT(campaign.descendants(), IsEmpty());
  const JsonRun report({"report", folder_});
  EXPECT_GT(report["programs"], 0);
  EXPECT_EQ(report["programs"], nlohmann::json::parse(ending.output)["programs"]);
}

}  // namespace
}  // namespace warpdiff
