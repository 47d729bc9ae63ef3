#include "runner/compile/ptx_inliner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "generator/ir/names.h"
#include "runner/compile/opcodes.h"
#include "runner/compile/ptx_module.h"

namespace warpdiff {
namespace {

using Text = std::string_view;
// In bits. Registers are listed by the name that they share, such as "%rs".
using Widths = std::map<std::string, int, std::less<>>;

// Calls within calls multiply.
constexpr size_t kLargestInlinedBody = size_t{256} << 10;

bool has(Text text, Text part) { return text.find(part) != Text::npos; }

// Of a type such as ".b32", which may end an opcode.
int bits_in(Text type) { return std::atoi(std::string(type.substr(type.rfind('.') + 2)).c_str()); }

Text without_number(Text name) { return name.substr(0, name.find_last_not_of("0123456789") + 1); }

// Calls `visit` for each name or number, and for each run of other letters.
void for_each_token(Text text, const std::function<void(Text)>& visit) {
  while (!text.empty()) {
    const bool is_name = is_ptx_name_part(text.front());
    const size_t length =
        std::ranges::find_if(text, [&](char letter) { return is_ptx_name_part(letter) != is_name; }) - text.begin();
    visit(text.substr(0, length));
    text.remove_prefix(length);
  }
}

std::vector<Text> lines_in(Text text) {
  std::vector<Text> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

Widths registers_in(Text body) {
  Widths registers;
  for (const Text line : lines_in(body)) {
    if (!line.starts_with("\t.reg ") || !has(line, "<")) continue;
    const std::vector<Text> words = operand_words(line.substr(0, line.find('<')));
    if (words.size() == 3) registers.emplace(words[2], bits_in(words[1]));
  }
  return registers;
}

// Those that the text declares, in order. Nothing if one is not a scalar.
std::optional<std::vector<std::pair<std::string, int>>> scalar_parameters(Text text) {
  std::vector<std::pair<std::string, int>> parameters;
  for (size_t at = 1; (at = text.find(".param .", at)) != Text::npos; ++at) {
    const std::vector<Text> words = operand_words(text.substr(at, text.find_first_of(",;)\n", at) - at));
    if (words.size() != 3 || bits_in(words[1]) > 64) return std::nullopt;
    parameters.emplace_back(words[2], bits_in(words[1]));
  }
  return parameters;
}

// The register that takes a parameter's place.
struct Carrier {
  std::string name;
  int bits;
};
using Carriers = std::map<std::string, Carrier, std::less<>>;

// The move that stands for a load or store of one. Nothing unless it takes the low end of it, as a scalar.
std::optional<std::string> move_for(const PtxInstruction& access, const Carriers& carriers, const Widths& registers) {
  const bool is_load = access.opcode.starts_with("ld.param");
  std::vector<Text> words = operand_words(access.operands);
  if (words.size() == 3 && words[is_load ? 2 : 1] == "0") words.erase(words.begin() + (is_load ? 2 : 1));
  if (words.size() != 2 || has(access.opcode, ".v") || !(is_load || access.opcode.starts_with("st.param"))) return {};
  const auto carrier = carriers.find(words[is_load ? 1 : 0]);
  if (carrier == carriers.end()) return std::nullopt;
  const auto& [name, size] = carrier->second;
  const Text value = words[is_load ? 0 : 1];
  const auto declared = registers.find(without_number(value));
  if (declared == registers.end() && value.starts_with('%')) return std::nullopt;
  const int value_bits = declared == registers.end() ? size : declared->second;
  const int bits = declared == registers.end() ? size : bits_in(access.opcode);
  const char kind = access.opcode[access.opcode.rfind('.') + 1];
  const std::string operands = is_load ? fmt::format("{}, {}", value, name) : fmt::format("{}, {}", name, value);
  if (bits == size && value_bits == size) return fmt::format("\tmov.b{} \t{};\n", size, operands);
  if (kind == 'f' || bits > size) return std::nullopt;
  return fmt::format("\tcvt.{0}{1}.{0}{2} \t{3};\n", kind == 's' ? 's' : 'u', is_load ? value_bits : size, bits,
                     operands);
}

// Nothing if a parameter is used in any other way.
std::optional<std::string> with_moves(Text code, const Carriers& carriers, const Widths& registers) {
  std::string text;
  for (const Text line : lines_in(code)) {
    bool names_one = false;
    if (has(line, "param") || has(line, "retval"))
      for_each_token(line, [&](Text token) { names_one |= carriers.contains(token); });
    if (!names_one) {
      if (!has(line, " temp_param_reg;")) text += line;
    } else if (!line.starts_with("\t.param .")) {
      const std::vector<PtxInstruction> access = ptx_instructions(line);
      const auto move = access.size() == 1 && !has(line, "@") ? move_for(access[0], carriers, registers) : std::nullopt;
      if (!move) return std::nullopt;
      text += *move;
    }
  }
  return text;
}

class Inliner {
 public:
  Inliner(const std::vector<PtxPart>& parts, const std::vector<std::string>& kept) {
    for (const PtxPart& part : parts) {
      const auto is_named = [&](const std::string& name) {
        return part.name == name || has(part.name, fmt::format("{}{}", name.size(), name));
      };
      const bool has_memory = has(part.body, "\t.local ") || has(part.body, "\t.shared ");
      if (part.has_body && !has_memory && std::ranges::none_of(kept, is_named)) callees_.emplace(part.name, &part);
    }
  }

  // With its calls replaced where they can be.
  const std::string& body_of(const PtxPart& function) {
    if (const auto done = bodies_.find(function.name); done != bodies_.end()) return done->second;
    in_hand_.insert(function.name);
    const Widths registers = registers_in(function.body);
    std::string text;
    Text rest = function.body;
    for (size_t open = 0; (open = rest.find("\t{ // callseq")) != Text::npos;) {
      const size_t close = std::min(rest.find("\t} // callseq", open), rest.size());
      const size_t end = std::min(rest.find('\n', close), rest.size());
      const size_t inside = rest.find('\n', open);
      text += rest.substr(0, open);
      const std::optional<std::string> inlined = inline_call(rest.substr(inside, close - inside), registers);
      text += inlined ? *inlined : std::string(rest.substr(open, end - open));
      rest.remove_prefix(end);
    }
    in_hand_.erase(function.name);
    return bodies_[function.name] = text.append(rest);
  }

 private:
  // `block` declares the parameters, stores them, calls, and loads the result.
  std::optional<std::string> inline_call(Text block, const Widths& registers) {
    const size_t start = block.find("\tcall");
    const size_t end = block.find(';', start);
    if (end == Text::npos) return std::nullopt;
    std::vector<Text> names;
    for_each_token(block.substr(start, end - start), [&](Text token) {
      if (is_ptx_name_part(token.front()) && token != "call" && token != "uni") names.push_back(token);
    });
    const auto name = names.begin() + (names.front().starts_with("retval") ? 1 : 0);
    const auto callee = callees_.find(*name);
    if (callee == callees_.end()) return std::nullopt;
    const PtxPart& function = *callee->second;
    if (in_hand_.contains(function.name)) recursive_.insert(function.name);
    if (recursive_.contains(function.name)) return std::nullopt;
    const std::string& body = body_of(function);
    names.erase(name);
    const auto parameters = scalar_parameters(function.head);
    if (recursive_.contains(function.name) || body.size() > kLargestInlinedBody || !parameters ||
        parameters->size() != names.size()) {
      return std::nullopt;
    }

    const std::string prefix = fmt::format("i{}_", ++calls_);
    std::string declarations;
    Carriers outside;
    Carriers inside;
    for (const auto& [formal, bits] : *parameters) {
      const Text actual = names[inside.size()];
      const Carrier carrier = {fmt::format("%{}{}", prefix, actual), bits};
      declarations += fmt::format("\t.reg .b{} \t{};\n", bits, carrier.name);
      outside.emplace(actual, carrier);
      inside.emplace(formal, carrier);
    }
    const auto before = with_moves(block.substr(1, start - 1), outside, registers);
    const auto after = with_moves(block.substr(end + 2), outside, registers);
    const std::string own = renamed(body, registers_in(function.body), prefix);
    const auto middle = with_moves(own, inside, registers_in(own));
    if (!before || !middle || !after) return std::nullopt;
    return fmt::format("\t{{ // {}\n{}{}{}{}\t}}", function.name, declarations, *before,
                       leaving_at_end(*middle, prefix), *after);
  }

  // Those of calls that were inlined into it have blocks of their own, and need no new names.
  static std::string renamed(Text body, const Widths& registers, const std::string& prefix) {
    std::string text;
    for_each_token(body.substr(1), [&](Text token) {
      if (token.starts_with("$L") || (token.starts_with('%') && registers.contains(without_number(token)))) {
        text += token.front() + prefix;
        token.remove_prefix(1);
      }
      text += token;
    });
    return text;
  }

  static std::string leaving_at_end(Text body, const std::string& prefix) {
    constexpr Text kReturn = "\tret;\n";
    body = body.substr(0, body.find_last_not_of('\n') + 2);
    if (body.ends_with(kReturn)) body.remove_suffix(kReturn.size());
    if (!has(body, kReturn)) return std::string(body);
    std::string text;
    for (const Text line : lines_in(body)) text += line == kReturn ? fmt::format("\tbra \t${}return;\n", prefix) : line;
    return fmt::format("{}${}return:\n", text, prefix);
  }

  std::map<Text, const PtxPart*> callees_;
  std::map<Text, std::string> bodies_;
  std::set<Text> in_hand_;
  std::set<Text> recursive_;
  int calls_ = 0;
};

// The functions that the kernels and the variables lead to.
std::set<Text> functions_in_use(const std::vector<PtxPart>& parts, Inliner& inliner) {
  std::map<Text, const PtxPart*> defined;
  for (const PtxPart& part : parts) {
    if (!part.name.empty() && (part.has_body || !defined.contains(part.name))) defined[part.name] = &part;
  }
  std::set<Text> used;
  const std::function<void(Text)> follow = [&](Text code) {
    for (const Text line : lines_in(code)) {
      for_each_token(line.substr(0, line.find("//")), [&](Text token) {
        if (token.front() == '%' || !is_ptx_name_part(token.front())) return;
        const auto function = defined.find(token);
        if (function == defined.end() || !used.insert(function->first).second) return;
        if (function->second->has_body) follow(inliner.body_of(*function->second));
      });
    }
  };
  for (const PtxPart& part : parts) {
    if (part.name.empty()) follow(part.head);
    if (part.is_kernel()) follow(part.name);
  }
  return used;
}

}  // namespace

std::string inline_calls(Text ptx, const std::vector<std::string>& kept) {
  const std::vector<PtxPart> parts = ptx_parts(ptx);
  Inliner inliner(parts, kept);
  const std::set<Text> used = functions_in_use(parts, inliner);
  std::string text;
  std::map<Text, Text> undeclared;
  for (const PtxPart& part : parts) {
    if (part.has_body && !part.is_kernel() && used.contains(part.name)) undeclared.emplace(part.name, part.head);
  }
  for (const PtxPart& part : parts) {
    if (!part.name.empty() && !used.contains(part.name)) continue;
    undeclared.erase(part.name);
    // An inlined body may call a function that comes only later.
    if (part.has_body && !undeclared.empty()) {
      for_each_token(inliner.body_of(part), [&](Text token) {
        if (const auto callee = undeclared.extract(token)) text += fmt::format("{};\n", callee.mapped());
      });
    }
    const bool adds_blank_line = text.ends_with("\n\n") && part.head.find_first_not_of('\n') == Text::npos;
    if (!adds_blank_line) text += part.head;
    if (part.has_body) text += fmt::format("{{{}}}", inliner.body_of(part));
  }
  return text;
}

std::vector<std::string> noinline_names(Text source) {
  std::vector<std::string> names;
  for (size_t at = 0; (at = source.find("__noinline__", at)) != Text::npos; ++at) {
    Text head = source.substr(at, source.find('(', at) - at);
    head = head.substr(0, head.find_last_not_of(" \t\n") + 1);
    names.emplace_back(std::find_if_not(head.rbegin(), head.rend(), is_name_part).base(), head.end());
  }
  return names;
}

}  // namespace warpdiff
