#include <fmt/format.h>

#include "corpus/store/finding_folder.h"
#include "generator/input_error.h"
#include "runner/campaign/campaign_triage.h"
#include "runner/campaign/hunts.h"
#include "runner/campaign/interrupt.h"
#include "runner/campaign/job_pool.h"
#include "runner/cli/each_target.h"
#include "runner/cli/setup.h"
#include "runner/harness/cut_down.h"
#include "runner/harness/filing.h"
#include "runner/harness/triage_backend.h"
#include "runner/machine_error.h"
#include "runner/process/temporary_folder.h"
#include "runner/replay/reduce_cuda_file.h"
#include "runner/replay/reduce_ptx_file.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

// Examines a hit, and gives the folders of the findings that it holds.
using ExamineHit = std::function<std::vector<fs::path>(const Hit&, Harness&, Examination&)>;

std::string why_no_finding(Examination::End end) {
  if (end == Examination::End::kDisputed) return "every build contradicts the interpreter, so warpdiff is the suspect";
  return "the failure did not repeat";
}

TargetResult reduce_target(const std::string& word, const GenerationOptions& generation, Harness& harness,
                           const ExamineHit& examine_hit) {
  const ReplayTarget loaded = load_target(word, generation);
  const auto* target = std::get_if<ProgramTarget>(&loaded);
  if (target == nullptr) throw InputError("reduce takes a .cu or .ptx file only as its one target");
  const Comparison comparison = compare_builds(*target, harness);
  const Failure& failure = comparison.ruling.failure;
  if (!is_bug(failure.outcome.verdict)) return {without_bug(failure.outcome.verdict, comparison.ruling.problem)};

  Hit hit = {{target->program, digest_of(comparison.reference.outputs)}, failure, word, 0, target->neighbours};
  if (failure.outcome.verdict == Verdict::kMismatch && hit.neighbours.programs.empty())
    cut_down(hit, comparison.reference.outputs, harness);
  Examination examination;
  const std::vector<fs::path> folders = examine_hit(hit, harness, examination);
  if (folders.empty() && examination.end == Examination::End::kInterrupted) {
    throw MachineError(fmt::format("interrupted before {} was reduced", word));
  }
  if (folders.empty()) {
    const bool is_disputed = examination.end == Examination::End::kDisputed;
    return {without_bug(is_disputed ? Verdict::kInvalid : Verdict::kFlaky, why_no_finding(examination.end))};
  }
  const Announcement first = read_announcement(folders.front());
  return {{first.failure, first.title, {first.explanation.stage}}, {folders.begin(), folders.end()}};
}

fs::path empty_folder(const fs::path& named) {
  fs::path output = (named / "").parent_path();
  if (fs::exists(output) && !(fs::is_directory(output) && fs::is_empty(output))) {
    throw InputError(fmt::format("-o {}: exists and is not an empty folder", output.string()));
  }
  return output;
}

ExitStatus reduce_file(const Flags& flags, const std::vector<Testbed>& testbeds) {
  const fs::path output = empty_folder(flags.output);
  const FileFlags file_flags = file_flags_from(flags);
  catch_interrupts();
  return for_each_target(flags.targets, flags, testbeds, [&](const std::string& file, Harness& harness) {
    const JudgedFile judged =
        judge_file(std::get<FileTarget>(load_target(file, {})).file, flags.launch, file_flags, harness);
    TargetResult result = {judged.result};
    if (!is_bug(result.replay.failure.outcome.verdict)) return result;
    if (judged.opened.file.kind == FileKind::kPtx) {
      result.replay.details += reduce_ptx_file(judged, output, flags.seconds);
    } else {
      result.replay = reduce_cuda_file(judged, output, flags.seconds);
    }
    if (is_bug(result.replay.failure.outcome.verdict)) result.folders = {output};
    return result;
  });
}

// The folder is the first finding's own; any others go inside it.
ExamineHit into_finding_folder(const fs::path& output) {
  return [output](const Hit& hit, Harness& harness, Examination& examination) {
    std::vector<fs::path> folders;
    Tracker tracker(harness.testbed().setting(), hunted_builds_in(*harness.testbed().table));
    const auto file = [&](const Dossier& dossier) {
      folders.push_back(folders.empty() ? output : output / "also" / dossier.id);
      file_finding(dossier, *tracker.knowledge()->bug_with_case(dossier.case_id), harness, folders.back());
    };
    examination = Triager(tracker, backends_on(harness, is_interrupted), file).examine(hit);
    return folders;
  };
}

void do_chores(CampaignTriage& triage, int jobs, const std::vector<Testbed>& testbeds) {
  for (JobPool pool; !triage.are_chores_done() && !pool.is_dismissed();) {
    pool.run(jobs, testbeds, [&](Harness& harness) {
      while (const std::optional<Chore> chore = pool.is_dismissed() ? std::nullopt : triage.take_chore()) {
        triage.do_chore(*chore, harness, is_interrupted, 0);
      }
    });
  }
  Harness harness(testbeds.front());
  triage.file_orphans(harness);
  triage.publish();
}

}  // namespace

ExitStatus reduce_command(const Flags& flags) {
  require_temporary_folder();
  const std::vector<std::string> targets = expand_targets(flags.targets);
  const std::vector<Testbed> testbeds = testbeds_for_targets(flags, targets);
  const GenerationOptions generation =
      generation_options(flags.profile, flags.features, testbeds.front().target(), flags.size);
  const auto reduce_all = [&](const ExamineHit& examine_hit) {
    catch_interrupts();
    return for_each_target(targets, flags, testbeds, [&](const std::string& target, Harness& harness) {
      return reduce_target(target, generation, harness, examine_hit);
    });
  };
  if (targets == flags.targets && targets.size() == 1) {
    if (is_user_file(targets.front())) return reduce_file(flags, testbeds);
    return reduce_all(into_finding_folder(empty_folder(flags.output)));
  }

  // Many targets are grouped as a campaign's hits are.
  const CampaignFolder folder = CampaignFolder::open_or_create(flags.output, warn);
  const PinnedFolder pinned(folder.root());
  RunRecord run = new_run(testbeds.front().setting(), jobs_from(flags));
  run.tally.executed = testbeds.front().gpu.has_value();
  folder.save(run);
  CampaignTriage triage(folder, run, {}, {}, hunted_builds_in(*testbeds.front().table), {warn});
  catch_interrupts();
  do_chores(triage, jobs_from(flags), testbeds);
  std::mutex mutex;
  const auto save = [&](const Tally& done) {
    const std::scoped_lock lock(mutex);
    run.tally.add(done);
    run.presence = triage.presence();
    note_sign_of_life(run);
    folder.save(run);
    triage.catch_up();
  };
  const ExitStatus status = reduce_all([&](const Hit& hit, Harness& harness, Examination& examination) {
    Tally done;
    examination = triage.examine(hit, harness, is_interrupted, done);
    std::vector<fs::path> folders;
    for (const std::string& id : examination.bugs) folders.push_back(triage.await_filing(id, harness));
    save(done);
    return folders;
  });
  run.has_ended = true;
  save({});
  return status;
}

}  // namespace warpdiff
