#include "runner/testing/suites.h"

#include "corpus/store/campaign_folder.h"
#include "corpus/store/corpus_folder.h"
#include "corpus/store/finding_folder.h"
#include "corpus/store/journal.h"
#include "generator/text/text.h"
#include "runner/harness/measure.h"
#include "runner/testing/machine.h"
#include "runner/testing/made_up_campaign.h"

namespace warpdiff {
namespace fs = std::filesystem;

void store_finding(const fs::path& campaign, const std::string& id, Verdict verdict, const Program& program,
                   const std::string& shown_by) {
  CampaignFolder::open_or_create(campaign, {});
  store_finding(campaign, {{.id = id,
                            .title = "ptxas: wrong result",
                            .failure = {{verdict}, "O3"},
                            .setting = {test_toolkit().name(), 90},
                            .shown_by = shown_by},
                           program,
                           program});
}

void store_case(const fs::path& campaign, const std::string& id, const Case& content,
                const std::vector<std::pair<std::string, Verdict>>& seen) {
  const CaseRef added = seal(content);
  const std::string first = read_announcement(campaign / CampaignFolder::folder_of(id)).case_id;
  JournalEntry entry;
  entry.news.add(added);
  if (added->id != first) entry.news.add(Link{added->id, first, Link::Ground::kIdentity});
  int64_t time = microseconds_now();
  for (const auto& [toolkit, verdict] : seen) entry.news.add(Sighting{added->id, {toolkit, 90}, {verdict}, ++time});
  const CampaignFolder folder = CampaignFolder::open(campaign, {});
  Journal journal(folder);
  journal.catch_up();
  journal.add(entry);
}

void store_corpus(const fs::path& campaign, std::span<const Program> programs) {
  CampaignFolder::open_or_create(campaign, {});
  Harness harness({.toolkit = test_toolkit(), .arch = 90, .builds = {&mode_named("O3")}});
  Segment segment;
  for (const Program& program : programs) {
    segment.entries.push_back({print(program), measure_features(std::array{&program}, harness).front()});
  }
  CorpusWriter(campaign, coverage_key_of(harness.testbed())).write(std::move(segment));
}

std::string build_suite(const fs::path& suite, const fs::path& build, const std::string& option) {
  const std::string toolkit = "-DCUDAToolkit_ROOT=" + test_toolkit().tool("nvcc")->parent_path().parent_path().string();
  std::string log;
  for (const std::vector<std::string>& command :
       {std::vector<std::string>{"cmake", "-S", suite, "-B", build, toolkit, option},
        std::vector<std::string>{"cmake", "--build", build, "-j8"}}) {
    const ProgramResult result = run_program(command, suite, std::chrono::minutes(5));
    if (!result.succeeded()) throw std::runtime_error(result.output);
    log += result.output;
  }
  return log;
}

ProgramResult run_ctest(const fs::path& build) {
  return run_program({"ctest", "-j4", "--output-on-failure"}, build, std::chrono::minutes(5));
}

}  // namespace warpdiff
