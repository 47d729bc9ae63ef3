#include "generator/intrinsics/table.h"

#include <fmt/ranges.h>

#include <cstring>

#include "generator/ir/names.h"

namespace warpdiff::intrinsics {
namespace {

constexpr std::string_view kElectHelper = R"(__device__ __forceinline__ bool is_elected() {
  unsigned elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(elected));
  return elected;
})";

std::string_view constraint_of(Scalar type) {
  if (is_float(type)) return type == kF32 ? "f" : "d";
  return bits_of(type) == 64 ? "l" : bits_of(type) == 16 ? "h" : "r";
}

std::string asm_input(const Parameter& parameter, size_t position) {
  const Operand& value = parameter.value;
  if (parameter.kind != Parameter::Kind::kMemory) {
    return fmt::format(R"("{}"({}p{}))", value.domain.literal ? "n" : constraint_of(value.type),
                       value.type == kBool ? "(unsigned)" : "", position);
  }
  return parameter.spaces == kShared ? fmt::format(R"("r"((unsigned)__cvta_generic_to_shared(p{})))", position)
                                     : fmt::format(R"("l"(p{}))", position);
}

std::string declaration_of(const Parameter& parameter, size_t position) {
  const std::string_view type = info(parameter.value.type).cuda;
  if (parameter.kind != Parameter::Kind::kMemory) return fmt::format("{} p{}", type, position);
  return fmt::format("{}{}* p{}", parameter.writes ? "" : "const ", parameter.is_typed ? type : "void", position);
}

std::string register_list(size_t first, size_t count) {
  std::vector<std::string> registers;
  while (registers.size() < count) registers.push_back(fmt::format("%{}", first + registers.size()));
  return count == 1 ? registers[0] : fmt::format("{{{}}}", fmt::join(registers, ", "));
}

size_t take_number(std::string_view& text) {
  size_t number = 0;
  for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1)) number = 10 * number + (text[0] - '0');
  return number;
}

std::string with_registers(std::string_view text, size_t results) {
  std::string written;
  for (size_t mark = text.find('$'); mark != std::string_view::npos; mark = text.find('$')) {
    written += text.substr(0, mark);
    const bool is_result = text[mark + 1] == 'r';
    text.remove_prefix(mark + (is_result ? 2 : 1));
    size_t first = take_number(text);
    size_t last = first;
    if (text.starts_with('*') || text.starts_with("..")) {
      const bool is_all = text[0] == '*';
      text.remove_prefix(is_all ? 1 : 2);
      last = is_all ? results - 1 : take_number(text);
    }
    written += register_list(first + (is_result ? 0 : results), last - first + 1);
  }
  return written.append(text);
}

}  // namespace

Row& add(Table& table, Row row) {
  for (const Parameter& parameter : row.parameters) {
    row.effects.reads |= parameter.reads;
    row.effects.writes |= parameter.writes;
    row.effects.spaces |= parameter.spaces;
  }
  return table.emplace_back(std::move(row));
}

// A literal operand becomes the helper's template argument, which is what an immediate needs.
Row& add_with_helper(Table& table, Row row, const std::vector<std::string>& body) {
  const std::string name = row.name.substr(1);
  const bool returns = row.results.size() == 1;
  std::string header;
  std::string literal_argument;
  std::vector<std::string> declarations;
  std::vector<std::string> arguments;
  for (size_t index = 0; !returns && index < row.results.size(); ++index) {
    declarations.push_back(fmt::format("{}& r{}", info(row.results[index]).cuda, index));
    arguments.push_back(fmt::format("${}", row.parameters.size() + index));
  }
  for (size_t position = 0; position < row.parameters.size(); ++position) {
    const Parameter& parameter = row.parameters[position];
    if (parameter.value.domain.literal) {
      header = fmt::format("template <{}>\n", declaration_of(parameter, position));
      literal_argument = fmt::format("<${}>", position);
    } else {
      declarations.push_back(declaration_of(parameter, position));
      arguments.push_back(fmt::format("${}", position));
    }
  }
  const std::string_view result = returns ? info(row.results[0]).cuda : "void";
  row.cuda = fmt::format("{}{}({})", name, literal_argument, fmt::join(arguments, ", "));
  row.helpers.push_back(fmt::format("{}__device__ __forceinline__ {} {}({}) {{\n  {}{}{}\n}}", header, result, name,
                                    fmt::join(declarations, ", "), returns ? fmt::format("{} r0;\n  ", result) : "",
                                    fmt::join(body, "\n  "), returns ? "\n  return r0;" : ""));
  return add(table, std::move(row));
}

std::string asm_statement(const Row& row, std::string_view text) {
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;
  for (const Scalar type : row.results)
    outputs.push_back(fmt::format(R"("={}"(r{}))", constraint_of(type), outputs.size()));
  for (const Parameter& parameter : row.parameters) inputs.push_back(asm_input(parameter, inputs.size()));
  const bool touches_memory =
      row.effects.orders || row.role == Role::kFence || std::ranges::any_of(row.parameters, [](const Parameter& one) {
        return one.writes || (one.reads && !one.is_constant);
      });
  const bool is_long = outputs.size() + inputs.size() > 1;
  return fmt::format(R"(asm volatile("{}"{}: {} : {}{});)", with_registers(text, outputs.size()),
                     is_long ? "\n      " : " ", fmt::join(outputs, ", "), fmt::join(inputs, ", "),
                     touches_memory ? R"( : "memory")" : "");
}

Row& add_asm(Table& table, Row row, std::string_view text) {
  const std::string statement = asm_statement(row, text);
  return add_with_helper(table, std::move(row), {statement});
}

// The barriers around it make it immaterial which lane that is.
void add_elected(Table& table, const Row& row) {
  Row elected = row;
  elected.name = "@elected_" + row.name.substr(1);
  elected.label = "elect";
  elected.fallback = {};
  elected.feature = Feature::kElect;
  elected.needs.arch = std::max(row.needs.arch, kSm90.arch);
  elected.effects.convergence = Group::kWarp;
  elected.effects.orders = true;
  elected.helpers.emplace_back(kElectHelper);
  elected.run = [run = row.run](Invocation& call) {
    call.lanes.for_each([&](Lane lane) {
      for (size_t position = 0; position < call.row.parameters.size(); ++position) {
        const bool is_memory = call.row.parameters[position].kind == Parameter::Kind::kMemory;
        const Lane first = lane - lane % kLanesInWarp;
        call.require(call.value(position, lane) == call.value(position, first), lane, "the lanes' operands differ");
        if (!is_memory) continue;
        const Region own = call.region(position, lane);
        call.require(!own.object().is_private && own.skipped_bytes == call.region(position, first).skipped_bytes, lane,
                     "the lanes' operands differ");
      }
    });
    call.synchronise();
    const interp::Lanes leaders = call.lanes.where([](Lane lane) { return lane % kLanesInWarp == 0; });
    Invocation alone = call.only_for(leaders);
    run(alone);
    call.synchronise();
  };
  std::string statement = row.cuda;
  std::ranges::replace(statement, '$', 'p');
  add_with_helper(table, std::move(elected),
                  {"__syncwarp();", "if (is_elected()) " + statement + ';', "__syncwarp();"});
}

std::string name_for(std::string_view opcode) {
  std::string name = "@";
  for (const char letter : opcode) {
    if (is_name_part(letter) || name.back() != '_') name += is_name_part(letter) ? letter : '_';
  }
  return name;
}

std::string take_policy(Row& row) {
  row.needs.arch = std::max(row.needs.arch, kSm80.arch);
  row.parameters.push_back(kPolicy);
  return fmt::format(", ${}", row.parameters.size() - 1);
}

std::string map_to_block(std::string_view name, size_t address, size_t rank) {
  return fmt::format(".reg .b32 {0}; mapa.shared::cluster.u32 {0}, ${1}, ${2};", name, address, rank);
}

Word word_at(std::span<const uint8_t> bytes, size_t first, size_t count) {
  Word word = 0;
  std::memcpy(&word, &bytes[first], count);
  return word;
}

void put_word(std::span<uint8_t> bytes, size_t first, size_t count, Word word) {
  std::memcpy(&bytes[first], &word, count);
}

}  // namespace warpdiff::intrinsics
