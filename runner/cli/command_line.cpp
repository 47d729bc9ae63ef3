#include "runner/cli/command_line.h"

#include <fmt/format.h>

#include <iostream>

#include "generator/input_error.h"
#include "runner/cli/flag_definitions.h"
#include "runner/cli/setup.h"
#include "runner/cli/shell_support.h"
#include "runner/cli/suggestion.h"
#include "runner/machine_error.h"
#include "runner/process/run_as_worker.h"

namespace warpdiff {
namespace {

// Takes what follows "--" off the end, for the commands that build a user's file.
std::vector<std::string> take_words_after_marker(int& argc, char** argv) {
  char** const end = argv + argc;
  char** const marker = std::find(argv, end, std::string_view("--"));
  if (marker == end || std::ranges::count(std::array{"replay", "reduce", "bisect"}, std::string_view(argv[1])) == 0)
    return {};
  argc = static_cast<int>(marker - argv);
  return {marker + 1, end};
}

CLI::App& command_named(CLI::App& app, const std::string& name) {
  const std::vector<std::string> names = command_names(app);
  if (std::ranges::count(names, name) > 0) return *app.get_subcommand(name);
  throw InputError(fmt::format("there is no command \"{}\"{} (see --help)", name, did_you_mean(name, names)));
}

// For the first long flag that was typed and is not known.
std::string flag_suggestion(const CLI::App& app) {
  for (const CLI::App* command : app.get_subcommands()) {
    for (const std::string& word : command->remaining()) {
      if (word.starts_with("--")) return did_you_mean(word.substr(0, word.find('=')), flag_names(*command));
    }
  }
  return "";
}

// The commands that describe the others.
struct HelpRequest {
  std::string topic;
  bool as_man_page = false;
  std::string shell;

  void define(CLI::App& app) {
    CLI::App& help = *app.add_subcommand("help", "Describe a command");
    CLI::Option* command = help.add_option("COMMAND", topic, "Which (default: list them)");
    help.add_flag("--man", as_man_page, "Print the manual page, as roff")->excludes(command);
    app.add_subcommand("completion", "Print a script that completes commands and flags")
        ->add_option("SHELL", shell, "The shell that is to read it")
        ->required()
        ->check(CLI::IsMember({"bash", "zsh"}));
  }

  std::string answer(CLI::App& app) const {
    if (!shell.empty()) return shell == "bash" ? bash_completion(app) : zsh_completion(app);
    if (as_man_page) return man_page(app);
    // CLI11 would describe the command that was typed.
    app.clear();
    return topic.empty() ? app.help() : command_named(app, topic).help(app.get_name());
  }
};

ExitStatus parse_and_run(int argc, char** argv, const std::string& version) {
  CLI::App app("Finds, reduces and explains bugs in NVIDIA's CUDA compilers.", "warpdiff");
  app.footer("Exit status: 0 no finding, 1 a finding, 2 bad usage or input, 3 the machine cannot do it.");
  app.set_version_flag("--version", "warpdiff " + version);
  app.require_subcommand(0, 1);
  Flags flags;
  CommandFunction chosen = nullptr;
  define_commands(app, flags, chosen);
  HelpRequest help;
  help.define(app);

  if (argc > 1 && argv[1][0] != '-') command_named(app, argv[1]);
  try {
    flags.file.command_line.assign(argv, argv + argc);
    const std::vector<std::string> rest = take_words_after_marker(argc, argv);
    app.parse(argc, argv);
    // After a target, they are the compiler's.
    std::ranges::copy(rest, std::back_inserter(flags.targets.empty() ? flags.targets : flags.file.compiler_flags));
    for (const CLI::App* command : app.get_subcommands()) {
      if (command->get_option_no_throw("TARGET") != nullptr && flags.targets.empty())
        throw CLI::RequiredError("TARGET");
    }
  } catch (const CLI::Success& request) {
    app.exit(request);
    return kNoFinding;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}{} (see --help)", error.what(), flag_suggestion(app)));
  }
  if (app.get_subcommands().empty()) throw InputError("name a command\n\n" + app.help());
  if (chosen == nullptr) std::cout << help.answer(app);
  const ExitStatus status = chosen == nullptr ? kNoFinding : chosen(flags);
  if (!std::cout.flush() || std::fflush(stdout) != 0) throw MachineError("cannot write the results to stdout");
  return status;
}

}  // namespace

int run_command_line(int argc, char** argv, const char* version) {
  try {
    if (const std::optional<int> status = run_as_worker(argc, argv)) return *status;
    return parse_and_run(argc, argv, version);
  } catch (const InputError& error) {
    warn(error.what());
    return kBadInput;
  } catch (const std::exception& error) {
    warn(error.what());
    return kMachineCannot;
  }
}

}  // namespace warpdiff
