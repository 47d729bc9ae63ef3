#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <sstream>

#include "generator/input_error.h"
#include "generator/ir/names.h"
#include "reports/suite/test_file.h"

namespace warpdiff {
namespace {

constexpr size_t kMostBytes = size_t{64} << 20;

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find_first_of("\r\n"))); }

std::string setting(std::string_view text, std::string_view key) {
  const std::string start = fmt::format("\n// {}: ", key);
  const size_t found = ("\n" + std::string(text)).find(start);
  if (found == std::string::npos) return "";
  std::string value = first_line(text.substr(found + start.size() - 1));
  return value.erase(value.find_last_not_of(' ') + 1);
}

Target needs_in(const std::string& text) {
  Target needs;
  Arch arch;
  if (const size_t name = text.find("sm_"); name != std::string::npos)
    std::sscanf(&text[name], "sm_%4d%c", &arch.number, &arch.suffix);
  needs.set_arch(arch);
  int major = 0;
  int minor = 0;
  if (const size_t cuda = text.find("CUDA "); cuda != std::string::npos) {
    std::sscanf(&text[cuda], "CUDA %4d.%2d", &major, &minor);
  }
  needs.toolkit = 100 * major + minor;
  return needs;
}

TestSettings settings_in(std::string_view text, const std::string& file) {
  TestSettings settings = {.through_nvrtc = setting(text, "Compiler") == "nvrtc",
                           .needs = needs_in(setting(text, "Needs")),
                           .build = setting(text, "Build")};
  std::istringstream(std::string(setting(text, "Tries"))) >> settings.tries;
  if (const std::string verdict = setting(text, "Verdict"); !verdict.empty()) {
    const auto found = std::ranges::find(kVerdictNames, verdict);
    if (found == kVerdictNames.end()) throw InputError(fmt::format("{}: \"{}\" is no verdict", file, verdict));
    settings.verdict = static_cast<Verdict>(found - kVerdictNames.begin());
  }
  std::istringstream flags(setting(text, "Flags"));
  for (std::string flag; flags >> flag;) settings.flags.push_back(flag);
  return settings;
}

// Reads what check.h's Test is told in main.
class MainReader {
 public:
  MainReader(std::string_view text, const std::string& file, TestFile& test) : text_(text), file_(file), test_(test) {}

  void read() {
    position_ = text_.rfind("\nint main(");
    if (position_ == std::string_view::npos) throw InputError(file_ + ": no line starts with \"int main(\"");
    expect("int main ( ) { suite : : Test test ( KERNEL (");
    test_.launch.kernel = next();
    expect(") ) ;");
    while (!accept("return")) {
      expect("test .");
      read_call(next());
      expect(") ;");
    }
    expect("test . run ( ) ; }");
  }

 private:
  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError(
        fmt::format("{}:{}: {}; replay reads only calls of test with literal arguments, so use CTest for more", file_,
                    1 + std::ranges::count(text_.substr(0, position_), '\n'), problem));
  }

  void skip_past(std::string_view end, size_t start_length) {
    const size_t found = text_.find(end, position_ + start_length);
    position_ = found == std::string_view::npos ? text_.size() : found + end.size();
  }

  // A word, a number, a string or one sign. Empty at the end.
  std::string_view next() {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    while (text_.substr(position_).starts_with("//") || text_.substr(position_).starts_with("/*")) {
      skip_past(text_[position_ + 1] == '/' ? "\n" : "*/", 2);
      position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    }
    const std::string_view rest = text_.substr(position_);
    const size_t start = position_;
    if (rest.starts_with('"')) {
      skip_past("\"", 1);
    } else if (!rest.empty()) {
      position_ += std::max<size_t>(std::ranges::find_if_not(rest, is_name_part) - rest.begin(), 1);
    }
    return text_.substr(start, position_ - start);
  }

  bool accept(std::string_view token) {
    const size_t before = position_;
    if (next() == token) return true;
    position_ = before;
    return false;
  }

  void expect(const std::string& tokens) {
    std::istringstream words(tokens);
    for (std::string token; words >> token;) {
      if (next() != token) refuse(fmt::format("expected \"{}\"", token));
    }
  }

  Word number(Word most) {
    std::string_view digits = next();
    const int base = digits.starts_with("0x") ? 16 : digits.starts_with('0') ? 8 : 10;
    if (base == 16) digits.remove_prefix(2);
    digits = digits.substr(0, digits.find_last_not_of("uUlL") + 1);
    Word value = 0;
    const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error != std::errc() || stop != digits.end() || value > most) {
      refuse(fmt::format("expected a number from 0 to {}", most));
    }
    return value;
  }

  void read_extent(std::array<uint32_t, 3>& extent) {
    for (uint32_t& size : extent) {
      expect(&size == extent.data() ? "(" : ",");
      size = number(UINT32_MAX);
    }
  }

  Scalar read_type() {
    expect("<");
    for (const Scalar type : kIntegers) {
      if (!is_signed(type) && accept(fmt::format("uint{}_t", bits_of(type)))) return type;
    }
    refuse("expected uint8_t, uint16_t, uint32_t or uint64_t");
  }

  Bytes read_table(Scalar type, size_t count) {
    const size_t width = bytes_of(type);
    Bytes contents(count * width);
    expect(", {");
    for (size_t index = 0; !accept("}"); ++index) {
      const Word value = number(truncate(~Word{0}, type));
      if (index == count) refuse(fmt::format("more than {} values", count));
      std::memcpy(&contents[index * width], &value, width);
      if (accept(",")) continue;
      expect("}");
      break;
    }
    return contents;
  }

  void read_data(std::string_view method) {
    const Scalar type = read_type();
    const bool is_variable = method == "variable";
    expect(is_variable ? "> ( VARIABLE (" : "> (");
    std::string name(next());
    std::erase(name, '"');
    expect(is_variable ? ") ," : ",");
    const size_t count = number(bytes_left_ / bytes_of(type));
    bytes_left_ -= count * bytes_of(type);
    Bytes contents = read_table(type, count);
    if (is_variable) return test_.launch.symbols.push_back({name, std::move(contents)});
    using enum Argument::Kind;
    const Argument::Kind kind = method == "value" ? kValue : method == "input" ? kInput : kOutput;
    test_.launch.arguments.push_back({kind, contents.size(), std::move(contents)});
    if (kind == kOutput) test_.expected.push_back({name, type, read_table(type, count)});
  }

  void read_call(std::string_view method) {
    if (method == "grid" || method == "block") {
      read_extent(method == "grid" ? test_.launch.grid : test_.launch.block);
    } else if (method == "dynamic_shared") {
      expect("(");
      test_.launch.dynamic_shared_bytes = number(UINT32_MAX);
    } else if (method == "stack") {
      expect("(");
      number(kStackBytes);  // The executor always gives that much.
    } else if (method == "value" || method == "input" || method == "output" || method == "variable") {
      read_data(method);
    } else {
      refuse(fmt::format("unknown call \"{}\"", method));
    }
  }

  std::string_view text_;
  const std::string& file_;
  TestFile& test_;
  size_t position_ = 0;
  size_t bytes_left_ = kMostBytes;
};

}  // namespace

TestFile read_test(std::string_view text, const std::string& file) {
  TestFile test = {.title = text.starts_with("// ") ? first_line(text.substr(3)) : "",
                   .settings = settings_in(text, file)};
  if (!fails_to_compile(test.settings.verdict)) MainReader(text, file, test).read();
  return test;
}

}  // namespace warpdiff
