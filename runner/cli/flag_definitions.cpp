#include "runner/cli/flag_definitions.h"

#include <fmt/format.h>

#include <filesystem>

#include "corpus/store/json_forms.h"
#include "generator/gen/generate.h"
#include "reports/selection.h"

namespace warpdiff {
namespace {

constexpr int kMostJobs = 4096;
constexpr int kMostFiles = 10'000'000;
constexpr size_t kLongestNote = 2000;

// CLI11 alone would read "010" as 8, and "-1" or a number that is too large as the largest.
CLI::Validator whole_number(uint64_t least = 0, uint64_t most = UINT64_MAX) {
  const auto normalise = [=](std::string& text) -> std::string {
    const std::optional<uint64_t> number = as_seed(text);
    if (!number || *number < least || *number > most) {
      return fmt::format("\"{}\" is not a whole number from {} to {}", text, least, most);
    }
    text = std::to_string(*number);
    return "";
  };
  return {normalise, ""};
}

// An unset shell variable must not come to mean the current folder.
CLI::Validator folder_to_write() {
  const auto check = [](const std::string& text) -> std::string {
    if (text.empty()) return "the folder's name is empty";
    std::filesystem::path existing = std::filesystem::absolute(text);
    while (!exists(existing)) existing = existing.parent_path();
    return is_directory(existing) ? "" : existing.string() + " is not a folder";
  };
  return {check, ""};
}

CLI::Option* add_list(CLI::App& command, const std::string& name, auto& values, const std::string& help) {
  return command.add_option(name, values, help)->delimiter(',')->allow_extra_args(false);
}

void add_json(CLI::App& command, Flags& flags) { command.add_flag("--json", flags.json, "One JSON object a line"); }

CLI::Option* add_toolkit(CLI::App& command, Flags& flags) {
  return command
      .add_option("--toolkit", flags.toolkits, "A CUDA toolkit's root or its libnvrtc; for PTX, also a ptxas")
      ->type_name("PATH")
      ->allow_extra_args(false)
      ->expected(1);
}

CLI::Option* allow_several(CLI::Option* option) {
  return option->expected(1, -1)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_arch(CLI::App& command, Flags& flags) {
  command.add_option("--arch", flags.arch, "Such as sm_90 or sm_100a (default: the GPU's, else sm_90)");
}

void add_generation(CLI::App& command, Flags& flags) {
  command.add_option("--profile", flags.profile, "The kind of program (default: all kinds)")->type_name("NAME");
  command.add_option("--features", flags.features, "Features that every program has, or lacks")->type_name("+a,-b");
  command.add_option("--size", flags.size, "About so many statements a program (default: by profile)")
      ->type_name("N")
      ->transform(whole_number(1, kLargestSize));
}

// For the commands that build and run programs. Returns --toolkit.
CLI::Option* add_testbed(CLI::App& command, Flags& flags) {
  CLI::Option* toolkit = add_toolkit(command, flags);
  add_arch(command, flags);
  add_list(command, "--builds", flags.builds,
           "Such as O3,reference or raw-ptx (default: G,O3; fuzz adds hunted builds)");
  CLI::Option* gpus = add_list(command, "--gpus", flags.gpus, "GPU numbers (default: all); a missing one is an error")
                          ->transform(whole_number(0, INT_MAX));
  command.add_flag("--compile-only", flags.compile_only, "Execute nothing; still finds compiler crashes")
      ->excludes(gpus);
  command.add_option("--jobs", flags.jobs, "Compiles at once (default: the usable cores)")
      ->transform(whole_number(1, kMostJobs));
  add_generation(command, flags);
  add_json(command, flags);
  return toolkit;
}

CLI::Option* as_time(CLI::Option* option, double least = 0) {
  const std::map<std::string, double> units = {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  return option->transform(CLI::AsNumberWithUnit(units))->check(CLI::Range(least, 1e9))->option_text("TIME");
}

void add_building(CLI::App& command, FileFlags& file) {
  const std::string group = "For a .cu or .ptx file; whatever follows -- also goes to the compiler";
  using Words = std::vector<std::string>;
  const auto add_words = [&](const char* name, const std::function<void(const std::string&)>& take, const char* help) {
    return command
        .add_option_function<Words>(
            name, [take](const Words& words) { std::ranges::for_each(words, take); }, help)
        ->allow_extra_args(false)
        ->group(group);
  };
  const auto add_with = [&](const char* prefix) {
    return [&file, prefix](const std::string& value) { file.compiler_flags.push_back(prefix + value); };
  };
  add_words("-I", add_with("-I"), "Look for headers there")->type_name("DIR");
  add_words("-D", add_with("-D"), "Define a macro")->type_name("NAME[=VALUE]");
  // So that -Xptxas=-v means what it does to nvcc.
  const auto add_any = [&file](const std::string& word) {
    const bool names_tool = std::ranges::any_of(std::array{"ptxas=", "compiler=", "linker="},
                                                [&](const char* tool) { return word.starts_with(tool); });
    file.compiler_flags.push_back(names_tool ? "-X" + word : word);
  };
  add_words("-X,--flag", add_any, "Any other flag, source or library for the compiler")->type_name("WORD");
  const auto set_limit = [&file](double seconds) {
    file.time_limit = std::chrono::milliseconds(std::llround(seconds * 1000));
  };
  as_time(
      command.add_option_function<double>("--time-limit", set_limit, "For each run (default: 30s; for a kernel, 5s)"),
      0.001)
      ->group(group);
  command.add_option("--run-arg", file.program_arguments, "An argument for a whole program")
      ->allow_extra_args(false)
      ->group(group);
  command.add_option("--ignore-lines", file.ignored_lines, "Do not compare printed lines that hold this text")
      ->allow_extra_args(false)
      ->group(group);
  const Words kinds(kFileKindNames.begin(), kFileKindNames.end());
  const auto set_kind = [&file](const std::string& name) {
    file.kind = static_cast<FileKind>(std::ranges::find(kFileKindNames, name) - kFileKindNames.begin());
  };
  command.add_option_function<std::string>("--as", set_kind, "What the file is (default: what it compiles as)")
      ->check(CLI::IsMember(kinds))
      ->group(group);
  command.add_flag("--quick", file.is_quick, "Only the verdict: no stage, and no sanitizer if the builds agree")
      ->group(group);
}

void add_launch(CLI::App& command, LaunchFlags& launch) {
  const std::string group = "To launch one kernel of a .cu or .ptx file";
  command.add_option("--kernel", launch.kernel, "Which kernel (default: the only one, else k)")->group(group);
  command.add_option("--grid", launch.grid, "Blocks, such as 2 (the default) or 4,4")->group(group);
  command
      .add_option("--block", launch.block, "Threads a block, such as 8,8 (default: what the kernel requires, else 64)")
      ->group(group);
  command
      .add_option("--shared", launch.dynamic_shared_bytes,
                  "Bytes of dynamic shared memory (default: all, if it uses any)")
      ->transform(whole_number(0, UINT32_MAX))
      ->group(group);
  command
      .add_option("--arg", launch.arguments,
                  "In order: i32=7, in:f16:4096, out:f32:100, in:x.npy. Pointers may be left out")
      ->allow_extra_args(false)
      ->group(group);
}

// They are required, but may follow a "--".
void add_targets(CLI::App& command, Flags& flags) {
  command.add_option("TARGET", flags.targets,
                     "A seed, a finding's folder, a .wd, .cu or .ptx file, or a folder of those");
}

void add_known(CLI::App& command, Flags& flags) {
  command
      .add_option("--known", flags.known,
                  "A campaign, a folder of findings, or builtin: its bugs are avoided and not reported again")
      ->type_name("DIR")
      ->allow_extra_args(false);
}

void define_bench(CLI::App& command, Flags& flags) {
  as_time(command.add_option("--time", flags.seconds, "For each measurement (default: 20s)"));
  command.add_option("--seed", flags.seed, "The first seed (default: 0)")->transform(whole_number());
  add_list(command, "--skip", flags.skipped, "Measurements to leave out")
      ->check(CLI::IsMember({"baseline", "reference", "scaling", "default", "raw-ptx"}));
  add_known(command, flags);
  add_testbed(command, flags);
}

void define_gen(CLI::App& command, Flags& flags) {
  command.add_option("--seed", flags.seed, "The first seed")->required()->transform(whole_number());
  command.add_option("--count", flags.count, "So many consecutive seeds")->transform(whole_number(1, kMostFiles));
  command.add_option("-o,--output", flags.output, "Write SEED.FORMAT files there")
      ->type_name("DIR")
      ->check(folder_to_write());
  command.add_option("--format", flags.format, "Device code (the default), or the IR")
      ->check(CLI::IsMember({"cu", "wd"}));
  add_generation(command, flags);
  add_arch(command, flags);
  add_toolkit(command, flags);
}

void define_fuzz(CLI::App& command, Flags& flags) {
  command.add_option("DIR", flags.folder, "The campaign's folder: new, or one to go on with")
      ->required()
      ->check(folder_to_write());
  CLI::Option* time =
      as_time(command.add_option("--time", flags.seconds, "Such as 90s, 10m, 2h or 7d (default: until Ctrl-C)"));
  command.add_option("--programs", flags.programs, "Stop after so many programs")
      ->transform(whole_number())
      ->excludes(time);
  command.add_option("--seed", flags.seed, "The first seed (default: go on, or start anywhere)")
      ->transform(whole_number());
  add_list(command, "--strategy", flags.strategies,
           "random, sweep, guided, realistic (default: all; with --profile or --size, random)");
  add_known(command, flags);
  command.add_option("--on-finding", flags.on_finding, "Run for each new bug, with its folder as one more argument")
      ->type_name("COMMAND");
  command
      .add_option("--fail-on", flags.fail_on,
                  "Exit with 1 for any finding (the default), or only for one that is new in this run")
      ->check(CLI::IsMember({"any", "new"}));
  command.add_flag("--no-avoid", flags.no_avoid, "Do not steer round known bugs");
  add_list(command, "--allow", flags.not_avoided, "Do not steer round these findings")->type_name("ID");
  allow_several(add_testbed(command, flags))
      ->description("A toolkit's root, or its libnvrtc. It hunts on the first, and tries each bug on the rest");
}

void define_compare(CLI::App& command, Flags& flags) {
  const auto take_toolkit = [&flags](const std::string& path) { flags.toolkits.push_back(path); };
  command.add_option_function<std::string>("OLD", take_toolkit, "A CUDA toolkit's root, or its libnvrtc")->required();
  command.add_option_function<std::string>("NEW", take_toolkit, "Another")->required();
  command.add_option("DIR", flags.targets, "Campaigns or folders of findings, beside the catalogue");
  add_testbed(command, flags);
  for (const char* unused : {"--toolkit", "--builds", "--profile", "--features", "--size"}) {
    command.remove_option(command.get_option(unused));
  }
}

void add_suite(CLI::App& command, Flags& flags) {
  const std::string group = "For a suite";
  command.add_option("--junit", flags.junit, "Also write the results as JUnit XML")->type_name("FILE")->group(group);
  command.add_flag("--expect-failures", flags.expect_failures, "Only new failures are findings")->group(group);
  command.add_flag("--record", flags.record_failures, "Write this toolkit's expected-failure list")->group(group);
  command.add_flag("--require-gpu", flags.requires_gpu, "Without a GPU, fail and do not skip")
      ->excludes("--compile-only")
      ->group(group);
}

void define_mine(CLI::App& command, Flags& flags) {
  command.add_option("DIR", flags.targets, "A campaign's folder")->required();
  command.add_option("-o,--output", flags.output, "The suite: new, or one to add to")
      ->type_name("SUITE")
      ->required()
      ->check(folder_to_write());
  add_list(command, "--verdict", flags.verdicts, "Only bugs of these verdicts; agree stands for the passing tests");
  command.add_option("--covering", flags.covering, "Only compiler features with this in their names, such as IMAD");
  command.add_option("--count", flags.most_tests, "At most so many tests in the suite")->transform(whole_number());
  command.add_option("--effort", flags.effort, "Compiles spent on reducing each passing test (default: 6)")
      ->transform(whole_number(0, INT_MAX));
  allow_several(add_testbed(command, flags))
      ->description("A toolkit's root, or its libnvrtc. It measures features on the first, and tries new tests on all");
  for (const char* unused : {"--builds", "--profile", "--size"}) command.remove_option(command.get_option(unused));
}

void define_report(CLI::App& command, Flags& flags) {
  command.add_option("DIR", flags.targets, "A campaign's folder; several are merged")->required();
  CLI::Option* patterns = command.add_flag("--patterns", flags.list_patterns, "List what generation steers round");
  command.add_flag("--reach", flags.list_reach, "Count programs and findings for each feature")->excludes(patterns);
  command.add_option("--html", flags.html, "Also write a page that works offline")
      ->type_name("FILE")
      ->excludes(patterns);
  add_list(command, "--only", flags.only, "List only such findings")->check(CLI::IsMember(selection_words()));
  add_json(command, flags);
}

void define_mark(CLI::App& command, Flags& flags) {
  Marking& marking = flags.marking;
  command.add_option("DIR", flags.folder, "The campaign's folder")->required();
  command.add_option("ID", marking.id, "A finding's id")->required();
  const auto set_kind = [&marking](const std::string& name) {
    marking.kind = enum_named<Mark::Kind>(name, kMarkNames);
  };
  command.add_option_function<std::string>("MARK", set_kind, "Its status, or whether it is the same bug as another")
      ->required()
      ->check(CLI::IsMember(std::vector<std::string>(kMarkNames.begin(), kMarkNames.end())));
  command.add_option("--note", marking.note, "Such as NVIDIA's number for the bug")
      ->check([](const std::string& note) -> std::string {
        return note.size() > kLongestNote ? fmt::format("it is longer than {} bytes", kLongestNote) : "";
      });
  command.add_option("--of", marking.other_id, "The other finding, for duplicate and separate")->type_name("ID");
  add_json(command, flags);
}

}  // namespace

void define_commands(CLI::App& app, Flags& flags, CommandFunction& chosen) {
  const auto add_command = [&](const char* name, const char* help, CommandFunction function) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&chosen, function] { chosen = function; });
  };

  CLI::App& doctor = add_command("doctor", "Show toolkits, driver and GPUs, and what is missing", doctor_command);
  add_toolkit(doctor, flags);
  add_json(doctor, flags);

  define_gen(add_command("gen", "Print a random program, or write many", gen_command), flags);
  define_fuzz(add_command("fuzz", "Run a campaign", fuzz_command), flags);

  CLI::App& replay = add_command("replay", "Run programs again, and explain what fails", replay_command);
  add_targets(replay, flags);
  add_testbed(replay, flags);
  add_building(replay, flags.file);
  add_launch(replay, flags.launch);
  add_suite(replay, flags);

  CLI::App& reduce = add_command("reduce", "Turn a failing program into a finding's folder", reduce_command);
  add_targets(reduce, flags);
  reduce.add_option("-o,--output", flags.output, "The finding's folder; for many targets, a campaign's")
      ->type_name("DIR")
      ->required()
      ->check(folder_to_write());
  add_testbed(reduce, flags);
  as_time(reduce.add_option("--time", flags.seconds, "How long to work on a .cu or .ptx file (default: to its end)"));
  add_building(reduce, flags.file);
  add_launch(reduce, flags.launch);

  CLI::App& bisect =
      add_command("bisect", "Try programs on each toolkit (default: all that are found)", bisect_command);
  add_targets(bisect, flags);
  allow_several(add_testbed(bisect, flags));
  add_building(bisect, flags.file);
  add_launch(bisect, flags.launch);

  define_compare(add_command("compare", "Say which known bugs another toolkit fixes, keeps or brings", compare_command),
                 flags);
  define_mine(add_command("mine", "Turn campaigns into a regression suite", mine_command), flags);
  define_report(add_command("report", "Show a campaign's findings", report_command), flags);
  define_mark(add_command("mark", "Say that a finding is filed, ignored or a duplicate", mark_command), flags);
  define_bench(add_command("bench", "Measure a campaign's speed and yield", bench_command), flags);
}

}  // namespace warpdiff
