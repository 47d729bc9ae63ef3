// PTX video instructions. A row is the instruction's own text, from which its meaning is read.
#include "generator/ops/bit_fields.h"
#include "generator/ops/inline_ptx.h"

namespace warpdiff::ops {
namespace {

struct Spelling {
  std::string_view opcode;
  std::string_view d = {};  // The selectors after each register, without their dots.
  std::string_view a = {};
  std::string_view b = {};
};

// A secondary operation only ever meets a value that fits the result's type, since the manual is vague on others.
// Forms that ptxas expands against the manual in every build are left out: see docs/operations.md.
constexpr auto kScalarForms = std::to_array<Spelling>({
    {"vadd.s32.s32.s32.sat"},
    {"vadd.s32.u32.s32.add", "", "b1", "h1"},
    {"vadd.s32.s32.s32.min", "", "h0", "b3"},
    {"vadd.u32.u32.u32.sat", "b0", "b2", "b0"},
    {"vsub.u32.u32.u32.sat"},
    {"vsub.s32.s32.u32", "", "h1", "b2"},
    {"vsub.s32.u32.u32.max", "", "b0", "h0"},
    {"vsub.s32.s32.s32", "h0", "h0", "h1"},
    {"vabsdiff.u32.u32.u32.add"},
    {"vabsdiff.s32.s32.s32", "", "b0", "b2"},
    {"vmin.s32.s32.s32.max"},
    {"vmin.s32.u32.s32.add", "", "h1", "b0"},
    {"vmax.u32.u32.u32.min"},
    {"vmax.u32.s32.s32.sat", "", "b3", "h0"},
    {"vshl.u32.u32.u32.clamp", "", "h0"},
    {"vshl.u32.u32.u32.wrap.add", "", "b1", "b0"},
    {"vshr.s32.s32.u32.clamp"},
    {"vshr.u32.u32.u32.wrap", "", "h1", "b1"},
    {"vset.s32.s32.lt", "", "b1", "h0"},
    {"vset.u32.u32.ge.add"},
    {"vmad.s32.s32.u32", "", "h0", "b1"},
    {"vmad.u32.u32.u32.po", "", "b2", "h1"},
});

constexpr auto kSimdForms = std::to_array<Spelling>({
    {"vadd2.s32.s32.s32.sat", "", "h01", "h32"},
    {"vsub2.u32.u32.u32.sat"},
    {"vsub2.s32.s32.s32", "h0"},
    {"vavrg2.s32.s32.s32"},
    {"vabsdiff2.u32.u32.u32.add"},
    {"vmin2.s32.s32.s32", "", "h20", "h31"},
    {"vmax2.u32.u32.u32.add"},
    {"vset2.s32.s32.lt"},
    {"vadd4.u32.u32.u32.sat"},
    {"vadd4.s32.s32.s32", "b20"},
    {"vsub4.u32.u32.u32"},
    {"vsub4.s32.u32.s32.sat"},
    {"vavrg4.u32.u32.u32"},
    {"vabsdiff4.u32.u32.u32.add"},
    {"vabsdiff4.s32.s32.s32"},
    {"vabsdiff4.u32.u32.u32", "b31", "b0123", "b7654"},
    {"vmin4.u32.u32.u32", "", "b5140", "b7362"},
    {"vmax4.s32.s32.s32"},
    {"vset4.u32.u32.ne.add"},
});

using Arithmetic = std::function<Wide(Wide, Wide)>;

// What the modifiers of an opcode say.
struct Meaning {
  bool d_signed;
  bool a_signed;
  bool b_signed;
  bool saturates;
  Arithmetic primary;
  Arithmetic secondary;  // Joins the result with c, if there is such a step.
};

bool has_modifier(std::string_view opcode, std::string_view modifier) {
  return join({opcode, "."}).find(join({".", modifier, "."})) != std::string::npos;
}

Arithmetic arithmetic_named(std::string_view name, std::string_view opcode) {
  if (name.starts_with("add")) return std::plus<>();
  if (name.starts_with("sub")) return std::minus<>();
  if (name.starts_with("min")) return [](Wide a, Wide b) { return std::min(a, b); };
  if (name.starts_with("max")) return [](Wide a, Wide b) { return std::max(a, b); };
  if (name.starts_with("absdiff")) return [](Wide a, Wide b) { return magnitude(a - b); };
  if (name.starts_with("avrg")) return rounded_average;
  if (name.starts_with("mad")) return [one = has_modifier(opcode, "po")](Wide a, Wide b) { return a * b + one; };
  if (name.starts_with("set")) {
    const auto named = [&](const Comparison& comparison) { return has_modifier(opcode, comparison.name); };
    return [comparison = *std::ranges::find_if(kComparisons, named)](Wide a, Wide b) { return comparison.holds(a, b); };
  }
  return [left = name.starts_with("shl"), clamps = has_modifier(opcode, "clamp")](Wide a, Wide b) {
    const Wide count = clamps ? std::min<Wide>(b, 32) : b & 31;
    return left ? a << count : a >> count;
  };
}

Meaning meaning_of(std::string_view opcode) {
  const bool has_result_type = !opcode.starts_with("vset");
  const std::string_view types = opcode.substr(opcode.find('.'));
  const size_t a_type = has_result_type ? 5 : 1;
  Meaning meaning = {.d_signed = has_result_type && types[1] == 's',
                     .a_signed = types[a_type] == 's',
                     .b_signed = types[a_type + 4] == 's',
                     .saturates = has_modifier(opcode, "sat"),
                     .primary = arithmetic_named(opcode.substr(1), opcode)};
  for (const std::string_view name : {"add", "min", "max"}) {
    if (has_modifier(opcode, name)) meaning.secondary = arithmetic_named(name, opcode);
  }
  if (opcode.starts_with("vmad")) meaning.secondary = std::plus<>();
  return meaning;
}

int width_of(std::string_view selector) {
  if (selector.empty()) return 32;
  return selector[0] == 'h' ? 16 : 8;
}

// The field that a selector names for that lane; its digits run from the highest lane down.
int field_number(std::string_view selector, int lane = 0) {
  return selector.empty() ? 0 : selector[selector.size() - 1 - lane] - '0';
}

Word with_field(Word word, int index, int bits, Wide value) {
  const Word mask = low_mask(bits) << (index * bits);
  return (word & ~mask) | (static_cast<Word>(value) << (index * bits) & mask);
}

Word run_scalar(const Spelling& form, const Meaning& meaning, In in) {
  Wide value = meaning.primary(field_value(in[0], field_number(form.a), width_of(form.a), meaning.a_signed),
                               field_value(in[1], field_number(form.b), width_of(form.b), meaning.b_signed));
  if (meaning.saturates) value = saturate(value, width_of(form.d), meaning.d_signed);
  if (meaning.secondary) return meaning.secondary(value, extend(in[2], 32, meaning.d_signed));
  return with_field(in[2], field_number(form.d), width_of(form.d), value);
}

Word run_simd(const Spelling& form, const Meaning& meaning, int lanes, In in) {
  const int bits = 32 / lanes;
  const Word both = in[1] << 32 | in[0];
  Word result = in[2];
  for (int lane = 0; lane < lanes; ++lane) {
    if (!form.d.empty() && form.d.find(static_cast<char>('0' + lane)) == std::string_view::npos) continue;
    const int a_field = form.a.empty() ? lane : field_number(form.a, lane);
    const int b_field = form.b.empty() ? lanes + lane : field_number(form.b, lane);
    Wide value = meaning.primary(field_value(both, a_field, bits, meaning.a_signed),
                                 field_value(both, b_field, bits, meaning.b_signed));
    if (meaning.saturates) value = saturate(value, bits, meaning.d_signed);
    result = meaning.secondary ? static_cast<Word>(result + value) : with_field(result, lane, bits, value);
  }
  return result;
}

void add_form(Rows& rows, const Spelling& form, bool reads_c, Evaluator evaluate) {
  const auto dotted = [](std::string_view selector) { return join({selector.empty() ? "" : ".", selector}); };
  const std::string family = ptx_family(join({form.opcode, dotted(form.d), dotted(form.a), dotted(form.b)}));
  std::vector<Operand> operands(reads_c ? 3 : 2, {kU32});
  if (form.opcode.starts_with("vsh") && form.b.empty()) operands[1] = bit_count(32);
  const std::string text = join(
      {form.opcode, " %0", dotted(form.d), ", %1", dotted(form.a), ", %2", dotted(form.b), reads_c ? ", %3;" : ";"});
  add_ptx(rows, {Feature::kVideo}, family, kU32, std::move(operands), {text}, std::move(evaluate));
}

}  // namespace

void add_video(Rows& rows) {
  for (const Spelling& form : kScalarForms) {
    const Meaning meaning = meaning_of(form.opcode);
    add_form(rows, form, meaning.secondary || !form.d.empty(), [=](In in) { return run_scalar(form, meaning, in); });
  }
  for (const Spelling& form : kSimdForms) {
    const int lanes = form.opcode[form.opcode.find('.') - 1] - '0';
    add_form(rows, form, true,
             [=, meaning = meaning_of(form.opcode)](In in) { return run_simd(form, meaning, lanes, in); });
  }
}

}  // namespace warpdiff::ops
