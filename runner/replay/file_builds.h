#pragma once

#include <map>

#include "runner/replay/file_subject.h"

namespace warpdiff {

// The builds that one compiler makes of a user's file. Each is made once.
class FileBuilds {
 public:
  FileBuilds() = default;
  FileBuilds(const FileBuilds&) = delete;
  FileBuilds& operator=(const FileBuilds&) = delete;
  virtual ~FileBuilds() = default;

  std::vector<FileRun> compile(std::span<const Build> builds, Harness& harness);
  const CompileResult& result(const Build& build, Harness& harness);
  void forget_failures();

  virtual Explanation explain(const Failure& failure, const Build& build, const VerdictIn& verdict_in,
                              Harness& harness) = 0;

  [[nodiscard]] const std::string& notes() const { return notes_; }

 protected:
  // One result for each.
  virtual std::vector<CompileResult> make(std::span<const Build> builds, Harness& harness) = 0;
  void note(const std::string& line) { notes_ += line + "\n"; }

 private:
  std::map<std::string, CompileResult> results_;  // By label.
  std::string notes_;
};

}  // namespace warpdiff
