#include "runner/device/argument_spec.h"

#include <fmt/format.h>

#include <algorithm>

#include "generator/input_error.h"
#include "generator/launch/elements.h"
#include "runner/device/data_file.h"
#include "runner/device/number_in.h"

namespace warpdiff {
namespace {

using ArgumentRole = ArgumentSpec::Role;

constexpr auto kRoleWords = std::to_array<std::string_view>({"", "in", "out", "inout", "symbol", ""});
constexpr std::string_view kOrdinaryWord = "ordinary";

[[noreturn]] void refuse_form() {
  throw InputError(
      "expected TYPE=VALUE, in:TYPE:COUNT, out:TYPE:COUNT, inout:TYPE:COUNT, symbol:NAME:TYPE:COUNT, in:FILE.npy or "
      "in:TYPE=@FILE");
}

// Takes the role, and a symbol's name, off the text.
ArgumentSpec take_role(std::string_view& text) {
  const auto take_field = [&text] {
    const std::string_view field = text.substr(0, text.find(':'));
    if (field.empty() || field.size() == text.size()) refuse_form();
    text.remove_prefix(field.size() + 1);
    return field;
  };
  const auto word = std::ranges::find(kRoleWords, text.substr(0, text.find(':')));
  if (word == kRoleWords.end()) return {};
  take_field();
  ArgumentSpec spec = {static_cast<ArgumentRole>(word - kRoleWords.begin())};
  if (spec.role == ArgumentRole::kSymbol) spec.symbol = take_field();
  return spec;
}

void fill_from_file(ArgumentSpec& spec, std::optional<ElementType> type, const std::filesystem::path& file) {
  DataFile data = read_data_file(file);
  if (!type && !data.type) throw InputError("the file does not name its type; give it, as in in:bf16=@FILE");
  spec.type = type ? *type : *data.type;
  // Unsigned integers often carry the bits of a type that NumPy lacks.
  const bool holds_bits = !data.type || !data.type->is_float();
  const bool fits = data.element_bytes == spec.type.bytes() &&
                    (data.type == spec.type || (holds_bits && (!spec.type.is_float() || spec.type.narrow != nullptr)));
  if (data.element_bytes != 0 && !fits) {
    throw InputError(fmt::format("the file holds {}, not {}",
                                 data.type ? data.type->name() : fmt::format("{}-byte elements", data.element_bytes),
                                 spec.type.name()));
  }
  if (data.contents.empty() || data.contents.size() % spec.type.bytes() != 0) {
    throw InputError(
        fmt::format("the file's {} bytes are no whole number of {}", data.contents.size(), spec.type.name()));
  }
  spec.contents = std::move(data.contents);
  spec.file = absolute(file);
}

void fill_with(ArgumentSpec& spec, std::string_view values) {
  for (const std::string_view value : split_at(values, ',')) {
    const Word bits = spec.type.parse(value);
    for (size_t byte = 0; byte < spec.type.bytes(); ++byte) spec.contents.push_back(bits >> (8 * byte));
  }
}

}  // namespace

std::vector<std::string_view> split_at(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

size_t parse_count(std::string_view text, size_t largest) {
  const size_t count = number_in<size_t>(text).value_or(0);
  if (count == 0 || count > largest) throw InputError(fmt::format("'{}' is not a number from 1 to {}", text, largest));
  return count;
}

ArgumentSpec parse_argument(std::string_view text, const std::filesystem::path& folder) {
  ArgumentSpec spec = take_role(text);
  const size_t equals = std::min(text.find('='), text.size());
  const std::vector<std::string_view> fields = split_at(text.substr(0, equals), ':');
  const std::string_view values = text.substr(equals);
  const bool is_value = spec.role == ArgumentRole::kValue;
  if (!values.starts_with("=@") && (text.starts_with('@') || text.ends_with(".npy"))) {
    if (is_value) spec.role = ArgumentRole::kAsKernelUses;
    fill_from_file(spec, std::nullopt, folder / text.substr(text.starts_with('@') ? 1 : 0));
    spec.count =
        parse_count(std::to_string(spec.contents.size() / spec.type.bytes()), kLargestBuffer / spec.type.bytes());
    return spec;
  }
  const bool has_form = is_value ? fields.size() == 1 && !values.empty()
                                 : fields.size() == 2 || (fields.size() == 1 && values.starts_with("=@"));
  if (!has_form) refuse_form();
  spec.type = ElementType::named(fields.front());
  if (values.starts_with("=@")) {
    fill_from_file(spec, spec.type, folder / values.substr(2));
  } else if (values.empty()) {
    if (spec.role != ArgumentRole::kOut) spec.fill = ArgumentSpec::Fill::kBoundaryRich;
  } else if (values.substr(1) == kOrdinaryWord && !is_value) {
    spec.fill = ArgumentSpec::Fill::kOrdinary;
  } else {
    fill_with(spec, values.substr(1));
  }
  const size_t given = spec.contents.size() / spec.type.bytes();
  spec.count =
      parse_count(fields.size() == 2 ? fields.back() : std::to_string(given), kLargestBuffer / spec.type.bytes());
  if (given > spec.count) throw InputError(fmt::format("more than {} values", spec.count));
  return spec;
}

std::string ArgumentSpec::text() const {
  if (role == Role::kAsKernelUses) return "@" + file.string();
  std::string head(type.name());
  if (role != Role::kValue) {
    head = fmt::format("{}:{}{}:{}", kRoleWords[static_cast<size_t>(role)], symbol.empty() ? "" : symbol + ":", head,
                       count);
  }
  if (!file.empty()) return fmt::format("{}=@{}", head, file.string());
  if (fill == Fill::kOrdinary) return fmt::format("{}={}", head, kOrdinaryWord);
  std::vector<std::string> values;
  for (size_t index = 0; index < contents.size() / type.bytes(); ++index) {
    const Word bits = element_of(contents, type.scalar, index);
    values.push_back(type.is_float()          ? fmt::format("{:#x}", bits)
                     : is_signed(type.scalar) ? std::to_string(to_integer(bits, type.scalar))
                                              : std::to_string(bits));
  }
  return values.empty() ? head : fmt::format("{}={}", head, fmt::join(values, ","));
}

}  // namespace warpdiff
