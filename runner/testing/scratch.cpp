#include "runner/testing/scratch.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace warpdiff {

std::filesystem::path ScratchFolder::write(const std::filesystem::path& name, std::string_view text) {
  std::filesystem::path file = path_ / name;
  create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  setenv(name, value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  if (before_) {
    setenv(name_, before_->c_str(), 1);
  } else {
    unsetenv(name_);
  }
}

std::string file_text(const std::filesystem::path& file) {
  return (std::ostringstream() << std::ifstream(file, std::ios::binary).rdbuf()).str();
}

}  // namespace warpdiff
