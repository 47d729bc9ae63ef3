#include "runner/fakes/script.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace warpdiff::fakes {
namespace {

// How often this has been asked before, by any process.
off_t count_in(const std::string& file) {
  const int descriptor = open(file.c_str(), O_CREAT | O_APPEND | O_WRONLY, S_IRUSR | S_IWUSR);
  const off_t count = write(descriptor, ".", 1) == 1 ? lseek(descriptor, 0, SEEK_CUR) - 1 : 0;
  close(descriptor);
  return count;
}

std::string_view own_path() {
  Dl_info library = {};
  dladdr(reinterpret_cast<void*>(&own_path), &library);
  return library.dli_fname;
}

bool holds(const std::string& condition, const Situation& situation) {
  const std::string key = condition.substr(0, condition.find('='));
  const std::string value = condition.substr(condition.find('=') + 1);
  if (key == "build") return situation.is_debug == (value == "G");
  if (key == "kernel") return situation.kernel == value;
  if (key == "marker") return situation.code.find(value) != std::string_view::npos;
  if (key == "lacks") return situation.code.find(value) == std::string_view::npos;
  if (key == "library") return own_path().find(value) != std::string_view::npos;
  if (key == "input") return situation.input.find(value) != std::string_view::npos;
  if (key == "gpu") return situation.gpu == std::stoi(value);
  if (key == "exists") return access(value.c_str(), F_OK) == 0;
  if (key == "flag") return std::ranges::count(situation.flags, value) > 0;
  if (key == "once") return close(open(value.c_str(), O_CREAT | O_EXCL | O_WRONLY, S_IRUSR)) == 0;
  if (key == "every") return count_in(value.substr(value.find(':') + 1)) % std::stoi(value) == 0;
  throw std::invalid_argument("unknown condition in a fake's script: " + condition);
}

}  // namespace

bool script_says(const char* variable, std::string_view action, const Situation& situation) {
  const char* script = std::getenv(variable);
  if (script == nullptr || std::string_view(script).find(action) == std::string_view::npos) return false;
  std::istringstream rules(script);
  for (std::string rule; std::getline(rules, rule, ';');) {
    std::istringstream words(rule);
    std::string word;
    bool applies = words >> word && word == action;
    while (applies && words >> std::quoted(word)) applies = holds(word, situation);
    if (applies) return true;
  }
  return false;
}

void hang() {
  for (;;) pause();
}

}  // namespace warpdiff::fakes
