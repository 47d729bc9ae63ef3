#include "runner/cli/shell_support.h"

#include <fmt/format.h>

namespace warpdiff {
namespace {

std::vector<const CLI::App*> commands_of(const CLI::App& app) { return app.get_subcommands({}); }

std::vector<std::string> spellings_of(const CLI::Option& option) {
  std::vector<std::string> spellings;
  for (const std::string& name : option.get_snames()) spellings.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) spellings.push_back("--" + name);
  return spellings;
}

bool takes_value(const CLI::Option& option) { return option.get_items_expected_max() > 0; }

// With spaces between them; empty if the value is free. CLI11 shows them as in "TEXT:{cu,wd}".
std::string choices_for(const CLI::Option& option, const CLI::App& app) {
  if (option.get_name() == "COMMAND") return fmt::to_string(fmt::join(command_names(app), " "));
  const std::string type = option.get_type_name();
  const size_t brace = type.find('{');
  if (brace == std::string::npos) return "";
  return CLI::detail::find_and_replace(type.substr(brace + 1, type.find('}') - brace - 1), ",", " ");
}

std::string placeholder_for(const CLI::Option& option, const CLI::App& app) {
  if (option.get_positional()) return option.get_name();
  if (!option.get_option_text().empty()) return option.get_option_text();
  const std::string choices = choices_for(option, app);
  const std::string type = option.get_type_name();
  return choices.empty() ? type.substr(0, type.find(':')) : CLI::detail::find_and_replace(choices, " ", "|");
}

// For a field of a specification that stands in single quotes.
std::string zsh_text(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("[]:\\$`").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  }
  return escaped;
}

std::string zsh_specifications(const CLI::Option& option, const CLI::App& app) {
  const std::string choices = choices_for(option, app);
  const std::string value =
      fmt::format(":{}:{}", zsh_text(placeholder_for(option, app)), choices.empty() ? "_files" : "(" + choices + ")");
  const char* const repetition = option.get_expected_max() > 1 ? "*" : "";
  if (option.get_positional()) return fmt::format(" \\\n      '{}{}'", repetition, value);
  std::string text;
  for (const std::string& spelling : spellings_of(option)) {
    const char* const joint = spelling.starts_with("--") ? "=" : "+";
    text += fmt::format(" \\\n      '{}{}{}[{}]{}'", repetition, spelling, takes_value(option) ? joint : "",
                        zsh_text(option.get_description()), takes_value(option) ? value : "");
  }
  return text;
}

// The leading escape keeps a dot or a quote from starting a request.
std::string roff_text(const std::string& text) {
  return "\\&" + CLI::detail::find_and_replace(CLI::detail::find_and_replace(text, "\\", "\\e"), "-", "\\-");
}

std::string roff_options(const CLI::App& command, const CLI::App& app) {
  std::string text;
  for (const CLI::Option* option : command.get_options()) {
    if (&command != &app && option == command.get_help_ptr()) continue;
    text += fmt::format(".TP\n\\fB{}\\fR", roff_text(fmt::to_string(fmt::join(spellings_of(*option), ", "))));
    if (takes_value(*option)) {
      text +=
          fmt::format("{}\\fI{}\\fR", option->get_positional() ? "" : " ", roff_text(placeholder_for(*option, app)));
    }
    text += "\n" + roff_text(option->get_description());
    if (option->get_positional() && !choices_for(*option, app).empty())
      text += ": " + roff_text(choices_for(*option, app));
    text += "\n";
  }
  return text;
}

}  // namespace

std::vector<std::string> command_names(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* command : commands_of(app)) names.push_back(command->get_name());
  return names;
}

std::vector<std::string> flag_names(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& spelling : spellings_of(*option)) names.push_back(spelling);
  }
  return names;
}

std::string bash_completion(const CLI::App& app) {
  std::string cases;
  for (const CLI::App* command : commands_of(app)) {
    std::string operands;
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_positional()) operands += choices_for(*option, app);
      for (const std::string& flag : takes_value(*option) ? spellings_of(*option) : std::vector<std::string>()) {
        cases += fmt::format("    '{} {} '*) words='{}' ;;\n", command->get_name(), flag, choices_for(*option, app));
      }
    }
    cases += fmt::format("    '{0} '*' -'*) words='{1}' ;;\n    '{0} '*) words='{2}' ;;\n", command->get_name(),
                         fmt::join(flag_names(*command), " "), operands);
  }
  // Where no word fits, -o default offers files.
  return fmt::format(R"sh(_warpdiff() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=''
  [[ $current != = ]] || current=''
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  case "${{COMP_WORDS[1]}} $previous $current" in
{}  esac
  ((COMP_CWORD > 1)) || words='{} {}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _warpdiff warpdiff
)sh",
                     cases, fmt::join(command_names(app), " "), fmt::join(flag_names(app), " "));
}

std::string zsh_completion(const CLI::App& app) {
  std::string described;
  std::string cases;
  for (const CLI::App* command : commands_of(app)) {
    described += fmt::format("\n      '{}:{}'", command->get_name(), zsh_text(command->get_description()));
    cases += fmt::format("    {}) _arguments -S", command->get_name());
    for (const CLI::Option* option : command->get_options()) cases += zsh_specifications(*option, app);
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef warpdiff
_warpdiff() {{
  if ((CURRENT == 2)); then
    local -a described=({})
    _describe command described
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
# It is either loaded from $fpath, or sourced.
if [[ $funcstack[1] == _warpdiff ]]; then _warpdiff "$@"; else compdef _warpdiff warpdiff; fi
)sh",
                     described, cases);
}

std::string man_page(const CLI::App& app) {
  std::string page = fmt::format(
      ".TH WARPDIFF 1 \"\" \"{}\"\n.SH NAME\nwarpdiff \\- {}\n.SH SYNOPSIS\n.B warpdiff\n.I COMMAND\n.RI [ ARGUMENT "
      "...]\n"
      ".SH OPTIONS\n{}.SH COMMANDS\n",
      app.version(), roff_text(app.get_description()), roff_options(app, app));
  for (const CLI::App* command : commands_of(app)) {
    page += fmt::format(".SS warpdiff {}\n{}.\n{}", command->get_name(), roff_text(command->get_description()),
                        roff_options(*command, app));
  }
  return page +
         fmt::format(".SH EXIT STATUS\n{}\n.SH SEE ALSO\nThe manual, in share/doc/warpdiff of the same prefix.\n",
                     roff_text(app.get_footer()));
}

}  // namespace warpdiff
