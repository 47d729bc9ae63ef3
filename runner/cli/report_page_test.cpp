#include <gmock/gmock.h>
#include <unistd.h>

#include "runner/testing/command.h"
#include "runner/testing/made_up_campaign.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using nlohmann::json;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kReleased = "ptxas: wrong result for vibmax_s16x2(0, a) on unsigned";
constexpr const char* kRight = "2147483647 (0x7fffffff)";
constexpr const char* kWrong = "4294967294 (0xfffffffe)";
constexpr const char* kMarkup =
    R"(</script></pre></noscript><!--<script><img src=x onerror="throw 1"> ' " &amp; {0} \)";

std::vector<std::string> strings(const json& list) { return list; }

fs::path usual_campaign(const fs::path& root) {
  MadeUpCampaign campaign(root);
  const Setting setting = {"13.0", 90, "H100"};
  campaign.add_released_finding();
  campaign.add(
      {.id = "sum",
       .title = "wrong sum",
       .failure = {{Verdict::kMismatch}, "O3"},
       .explanation = {"ptxas", {{"O3", "-Xptxas=-O3", Verdict::kMismatch}, {"sm_100", "", Verdict::kCompiled}}},
       .setting = setting,
       .first_seen_seconds = 100},
      {.kernel = "__global__ void k() {}",
       .differences = {{"G", "O3"}, {{"out[0]", {"in[0]=0x07"}, "0x7fffffff", {"0x7fffffff", "0xfffffffe"}}}, 1, 8},
       .failing = {"O3", "sub.s32;\n", "ISUB;\nEXIT;\n"},
       .passing = {"G", "add.s32;\n", "IADD;\nEXIT;\n"}});
  campaign.add({.id = "crash",
                .title = "crash",
                .failure = {{Verdict::kCompilerCrash, "SIGSEGV"}, "O3"},
                .explanation = {"optimiser"},
                .setting = setting,
                .first_seen_seconds = 2});
  campaign.add_run({"13.2", 90, "H100"},
                   {.seconds = 200,
                    .executed = true,
                    .programs = {{"random", 900}},
                    .core_milliseconds = {{"random", 75000}, {"triage", 25000}},
                    .examinations = {{"dropped", 4}},
                    .hits_by_bug = {{"sum", 10}, {"crash", 19}},
                    .health = {{"GPU 1 lost", 1}, {"compile workers crashed or stuck", 6}},
                    .timeline = {{100, 400, 0, 0, 30}, {190, 900, 0, 0, 40}, {200, 900, 0, 0, 40}}},
                   {{"crash", Verdict::kCompiled}});
  run_warpdiff({"mark", root, "crash", "filed"});
  return root;
}

// Only compiles, and has markup, bytes that are no UTF-8 and long words wherever text can be.
fs::path hostile_campaign(const fs::path& root) {
  MadeUpCampaign campaign(root);
  const std::string text = kMarkup + ("\xff" + std::string(300, 'x'));
  const Setting setting = {text, 90, text, text};
  campaign.add({.id = "a'b <i>",
                .title = text,
                .failure = {{Verdict::kCompilerError, text}, text},
                .explanation = {text, {{text, text, Verdict::kCompiled}}},
                .setting = setting,
                .origin = text},
               {.kernel = text, .log = text + std::string(100'000, '\n'), .failing = {text, text}, .passing = {text}});
  campaign.add_run(setting, {.seconds = 1, .programs = {{text, 1}}, .health = {{text, 1}}});
  return root;
}

fs::path large_campaign(const fs::path& root) {
  const MadeUpCampaign campaign(root);
  for (int bug = 0; bug < 101; ++bug) campaign.add({.id = std::to_string(bug), .failure = {{Verdict::kHang}}});
  return root;
}

std::string page_of(const fs::path& campaign) {
  const ProgramResult report = run_warpdiff({"report", campaign, "--html", campaign / "page.html"});
  EXPECT_EQ(report.exit_status, 0);
  EXPECT_EQ(report.errors, "");
  return file_text(campaign / "page.html");
}

// What probe.html saw of the pages.
json browse(const fs::path& chromium, const json& pages, ScratchFolder& scratch) {
  for (const auto& [name, page] : pages.items()) scratch.write(name + ".html", page.get<std::string>());
  fs::copy("runner/testdata/report/probe.html", scratch.path());
  std::vector<std::string> command = {chromium,
                                      "--headless",
                                      "--disable-gpu",
                                      "--disable-quic",
                                      "--no-first-run",
                                      "--disable-background-networking",
                                      "--disable-component-update",
                                      "--disable-sync",
                                      "--user-data-dir=profile",
                                      "--allow-file-access-from-files",
                                      "--virtual-time-budget=600000",
                                      "--dump-dom",
                                      "file://" + (scratch / "probe.html").string()};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  const ProgramResult browser = run_program(command, scratch.path(), std::chrono::minutes(5), Streams::kApart);
  constexpr std::string_view kOpening = "<pre id=\"seen\">{";
  const size_t opening = browser.output.find(kOpening);
  if (opening == std::string::npos) throw std::runtime_error("the probe did not finish:\n" + browser.errors);
  const size_t start = opening + kOpening.size() - 1;
  return json::parse(browser.output.substr(start, browser.output.find("</pre>", start) - start));
}

void expect_sorting_and_filtering(const json& orders) {
  EXPECT_THAT(strings(orders["at_first"]), ElementsAre("wrong sum", kReleased, "crash"));
  EXPECT_THAT(strings(orders["hits"]), ElementsAre("crash", "wrong sum", kReleased));
  EXPECT_THAT(strings(orders["first_seen"]), ElementsAre("crash", kReleased, "wrong sum"));
  EXPECT_THAT(strings(orders["stage"]), ElementsAre(kReleased, "wrong sum"));
  EXPECT_THAT(strings(orders["and_feature"]), ElementsAre(kReleased));
  EXPECT_THAT(strings(orders["and_verdict"]), IsEmpty());
  EXPECT_THAT(strings(orders["verdict"]), ElementsAre("crash"));
  EXPECT_THAT(strings(orders["search"]), ElementsAre("wrong sum"));
  EXPECT_THAT(strings(orders["verdict_menu"]), ElementsAre("Any verdict", "compiler-crash (0)", "mismatch (2)"));
  EXPECT_THAT(strings(orders["not_tried"]), ElementsAre(kReleased, "wrong sum"));
  EXPECT_THAT(strings(orders["not_affected"]), ElementsAre("crash"));
  EXPECT_THAT(strings(orders["filed"]), ElementsAre("crash"));
}

void expect_the_address_to_hold_the_view(const json& states) {
  const json& filtered = states["filtered"];
  EXPECT_EQ(filtered["address"], "#sum?stage=ptxas");
  EXPECT_THAT(strings(filtered["open"]), ElementsAre("wrong sum"));
  EXPECT_THAT(strings(filtered["titles"]), ElementsAre("wrong sum", kReleased));
  for (const char* again : {"reloaded", "pasted", "back"}) EXPECT_EQ(states[again], filtered) << again;
  EXPECT_EQ(states["back_again"]["address"], "#sum");
  EXPECT_EQ(states["back_again"]["titles"].size(), 3);
  EXPECT_THAT(strings(states["unknown"]["notice"]), ElementsAre(HasSubstr("no bug with the id \u201cmismatch-0%")));
}

void expect_progress_and_health(const json& page) {
  EXPECT_THAT(strings(page["readouts"]), ElementsAre(HasSubstr("3 found"), "0 in the last 50\u00a0s", HasSubstr("40"),
                                                     "4.5 programs/s on average"));
  EXPECT_THAT(strings(page["health"]), ElementsAre("Needs a look: a GPU was given up; hits were dropped."));
  EXPECT_THAT(strings(page["trouble"]), ElementsAre("hits dropped unexamined", "4", "GPU 1 lost", "1"));
  EXPECT_THAT(strings(page["routine"]), ElementsAre("compiles that met a compiler bug", "6"));
  EXPECT_THAT(page["text"].get<std::string>(),
              AllOf(HasSubstr("fixed in 13.2"), HasSubstr("not tried on 13.2"), HasSubstr("75%")));
}

void expect_details(const json& bug, const json& released) {
  EXPECT_THAT(strings(bug["expanded"]), ElementsAre("wrong sum"));
  EXPECT_THAT(strings(bug["keywords"]), Contains("__global__"));
  EXPECT_THAT(strings(bug["values"]), ElementsAre("Expected: "s + kRight, "G: "s + kRight, "O3, wrong: "s + kWrong));
  EXPECT_THAT(strings(bug["changed"]), ElementsAre("IADD;\n", "ISUB;\n"));
  EXPECT_THAT(bug["copied"].get<std::string>(), testing::EndsWith("/usual/findings/sum"));
  EXPECT_THAT(strings(bug["button"]), ElementsAre("Copied", "Copy"));
  EXPECT_THAT(strings(bug["sass"]), ElementsAre(HasSubstr("IADD"), HasSubstr("ISUB")));
  EXPECT_THAT(strings(bug["ptx"]), ElementsAre("add.s32;\n", "sub.s32;\n"));
  EXPECT_THAT(bug["text"].get<std::string>(),
              AllOf(HasSubstr("in[0]=7"), HasSubstr("-Xptxas=-O3"), HasSubstr("compiles; not run")));
  EXPECT_EQ(bug["closed"], true);
  EXPECT_THAT(released["text"].get<std::string>(),
              AllOf(HasSubstr("0x00010000  wrong"), HasSubstr("unsigned in[1] = {"), HasSubstr("__vibmax_s16x2(a, b")));
  EXPECT_THAT(strings(released["sass"]), ElementsAre(HasSubstr("VIMNMX.S16x2")));
  EXPECT_THAT(strings(released["ptx"]), ElementsAre(HasSubstr("max.s16x2")));
}

void expect_text_to_stay_text(const json& page) {
  const std::string text = kMarkup + ("\uFFFD" + std::string(300, 'x'));
  EXPECT_THAT(strings(page["titles"]), ElementsAre(text));
  EXPECT_THAT(strings(page["code"]), AllOf(Contains(text), Contains(testing::StartsWith(text + "\n"))));
  EXPECT_THAT(strings(page["code"]), Contains(HasSubstr("/findings/a'\\''b <i>' --compile-only")));
  EXPECT_THAT(strings(page["foreign"]), ElementsAre("script", "script"));
  EXPECT_THAT(page["text"].get<std::string>(), AllOf(HasSubstr("Nothing was executed"), HasSubstr("more lines in")));
}

// One test, because a browser takes seconds to start.
TEST(ReportPage, WorksInChromium) {
  const std::optional<fs::path> chromium = find_on_path("chromium");
  if (!chromium) GTEST_SKIP() << "needs chromium on PATH";
  ScratchFolder scratch;
  const json seen = browse(*chromium,
                           {{"usual", page_of(usual_campaign(scratch / "usual"))},
                            {"hostile", page_of(hostile_campaign(scratch / "<img src=x>"))},
                            {"many", page_of(large_campaign(scratch / "many"))},
                            {"empty", page_of(MadeUpCampaign(scratch / "empty").root())}},
                           scratch);
  ASSERT_THAT(strings(seen["errors"]), IsEmpty());
  EXPECT_THAT(strings(seen["overflows"]), IsEmpty());
  expect_sorting_and_filtering(seen["orders"]);
  expect_details(seen["new_bug"], seen["released_bug"]);
  expect_text_to_stay_text(seen["hostile"]);
  expect_the_address_to_hold_the_view(seen["states"]);
  expect_progress_and_health(seen["usual"]);
  EXPECT_THAT(seen["empty"]["text"].get<std::string>(),
              AllOf(HasSubstr("No bug has been found"), Not(HasSubstr("NaN"))));
  EXPECT_EQ(seen["rows"], json({100, 101}));
}

TEST(ReportPage, NamesNoAddressAndLoadsNothing) {
  const ScratchFolder scratch;
  EXPECT_THAT(page_of(usual_campaign(scratch / "usual")),
              AllOf(HasSubstr("default-src 'none'"), Not(HasSubstr("://")), Not(HasSubstr(" src="))));
}

}  // namespace
}  // namespace warpdiff
