#include "runner/replay/locate.h"

#include <algorithm>

#include "generator/input_error.h"
#include "runner/compile/source_text.h"
#include "runner/replay/cure_sites.h"

namespace warpdiff {
namespace {

constexpr int kMostTrials = 80;
constexpr ptrdiff_t kNearbySites = 4;
// Each costs the GPU's other users too.
constexpr int kMostFaults = 8;
constexpr std::chrono::seconds kLongestSearch(60);

class CureSearch {
 public:
  CureSearch(UserFile file, const Failure& failure, const Build& build,
             const std::function<bool(const FileRun&)>& is_right)
      : file_(std::move(file)),
        sources_(source_files_of(file_)),
        failure_(failure),
        build_(build),
        is_right_(is_right) {
    if (file_.kind != FileKind::kPtx) file_.flags.compiler_flags.emplace_back("-lineinfo");
  }

  std::optional<FileCure> find() {
    std::vector<SourceEdit> sites;
    for (const SourceFile& source : sources_) {
      std::ranges::move((failure_.needs_running() ? values_to_hide : statements_to_erase)(source, file_.kind),
                        std::back_inserter(sites));
    }
    // The copy itself must fail, or any edit would seem to cure it.
    if (sites.empty() || trial({}) != kFails) return std::nullopt;
    CompileResult failing = code_;
    const SourceEdit* edit = search(sites);
    if (edit == nullptr) return std::nullopt;
    FileCure cure = {*std::ranges::find(sources_, edit->file, &SourceFile::path), *edit, std::move(failing), {code_}};
    // The wrong instruction may outlast one cure, and only get other operands.
    const ptrdiff_t place = edit - sites.data();
    const std::vector nearby(sites.begin() + std::max<ptrdiff_t>(place - kNearbySites, 0),
                             sites.begin() + std::min(place + kNearbySites + 1, std::ssize(sites)));
    if (failure_.needs_running() && trial(nearby) == kCured) cure.cured.push_back(code_);
    return cure;
  }

 private:
  enum Result : uint8_t { kFails, kCured, kUnknown };

  const SourceEdit* search(std::span<const SourceEdit> sites) {
    if (++trials_ > kMostTrials || faults_ > kMostFaults || std::chrono::steady_clock::now() > deadline_)
      return nullptr;
    const Result result = trial({sites.begin(), sites.end()});
    if (result == kFails || sites.size() == 1) return result == kCured ? sites.data() : nullptr;
    // A late cure is near what goes wrong. An early one may only change what leads up to it.
    const SourceEdit* found = search(sites.subspan(sites.size() / 2));
    return found != nullptr ? found : search(sites.first(sites.size() / 2));
  }

  Result trial(std::vector<SourceEdit> edits) {
    const bool is_ptx = file_.kind == FileKind::kPtx;
    if (is_ptx && failure_.needs_running()) edits.push_back(hiding_declaration(sources_.front()));
    try {
      EditedFile copy(file_, sources_, edits, is_ptx || !failure_.needs_running() ? "" : hiding_prelude());
      code_ = copy.subject().code(build_);
      const FileRun run = failure_.needs_running() ? copy.subject().run(build_) : run_of(build_, code_);
      faults_ += run.verdict() == Verdict::kFault ? 1 : run.has_hung() ? kMostFaults : 0;
      if (is_right_(run)) return kCured;
      return run.is_refused() || fails_to_compile(run.verdict()) == failure_.needs_running() ? kUnknown : kFails;
    } catch (const InputError&) {
      return kUnknown;
    }
  }

  UserFile file_;
  std::vector<SourceFile> sources_;
  const Failure& failure_;
  const Build& build_;
  const std::function<bool(const FileRun&)>& is_right_;
  CompileResult code_;  // Of the last trial.
  int trials_ = 0;
  int faults_ = 0;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + kLongestSearch;
};

}  // namespace

int FileCure::line() const { return line_at(source.text, edit.begin); }

std::optional<FileCure> find_cure(UserFile file, const Failure& failure, const Build& build,
                                  const std::function<bool(const FileRun&)>& is_right) {
  const Verdict verdict = failure.outcome.verdict;
  if (verdict == Verdict::kHang || verdict == Verdict::kCompilerTimeout) return std::nullopt;
  return CureSearch(std::move(file), failure, build, is_right).find();
}

}  // namespace warpdiff
