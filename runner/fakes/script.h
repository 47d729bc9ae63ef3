#pragma once

#include <span>
#include <string>
#include <string_view>

// A fake library is scripted by an environment variable that holds rules, separated by semicolons:
//   ACTION [build=G|optimised] [kernel=NAME] [marker=TEXT] [input=TEXT] [gpu=N] [exists=FILE] [flag=FLAG] [once=FILE]
//          [every=N:FILE] [lacks=TEXT] [library=TEXT]
// A rule applies when all its conditions hold. `marker` and `lacks` are looked for in the source or the cubin, `input`
// in the bytes copied to the GPU, `flag` among the compiler's. `once` holds only for the process that gets to create
// the file. `every` holds the first and then every Nth time that it is reached, and counts in the file.
// `library` is looked for in the fake's own path. A condition with spaces goes in double quotes.

namespace warpdiff::fakes {

struct Situation {
  bool is_debug = false;
  std::string_view kernel = {};
  std::string_view code = {};
  std::string_view input = {};
  std::span<const char* const> flags = {};
  int gpu = 0;
};

bool script_says(const char* variable, std::string_view action, const Situation& situation);

[[noreturn]] void hang();

}  // namespace warpdiff::fakes
