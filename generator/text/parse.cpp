#include <fmt/format.h>

#include <set>

#include "generator/ir/layout.h"
#include "generator/ir/limits.h"
#include "generator/ir/names.h"
#include "generator/ir/validate.h"
#include "generator/ir/walk.h"
#include "generator/text/parse_body.h"
#include "generator/text/text.h"
#include "generator/text/words.h"

namespace warpdiff {
namespace text {
namespace {

// Where each part of the program was written, in the program's own order.
struct Lines {
  int launch = 1;
  std::vector<int> records;  // Each record, then its fields.
  std::vector<int> globals;
  std::vector<int> functions;  // Each function, then its parameters and locals.
  std::vector<int> statements;
};

int line_of(const Problem& problem, const Program& program, const Lines& lines) {
  int line = lines.launch;
  const int* next = nullptr;
  const auto visit = [&](const auto& declared) {
    if (&declared.name == problem.declaration) line = *next;
    ++next;
  };
  next = lines.records.data();
  for (const Record& record : program.records) {
    visit(record);
    std::ranges::for_each(record.fields, visit);
  }
  next = lines.globals.data();
  std::ranges::for_each(program.globals, visit);
  next = lines.functions.data();
  for_each_function(program, [&](const Function& function) {
    visit(function);
    std::ranges::for_each(function.parameters, visit);
    std::ranges::for_each(function.locals, visit);
  });
  next = lines.statements.data();
  for_each_function(program, [&](const Function& function) {
    for_each_stmt(function.body, [&](const Stmt& stmt) {
      if (&stmt == problem.statement) line = *next;
      ++next;
    });
  });
  return line;
}

class ProgramParser {
 public:
  ProgramParser(std::string_view text, std::string_view file) : tokens_(text, file) {
    if (text.size() > kMaxTextBytes) tokens_.fail(fmt::format("a file has at most {} MiB", kMaxTextBytes >> 20));
  }

  Program parse() && {
    version();
    if (tokens_.at("launch")) launch();
    if (tokens_.accept("spelled")) spellings();
    while (!tokens_.at("kernel")) declaration();
    lines_.functions.push_back(tokens_.next().line);
    body(program_.kernel);
    tokens_.end_line();
    if (!tokens_.at(Token::Kind::kFileEnd)) tokens_.fail_expecting("the end of the file after the kernel");
    if (const auto problem = validate(program_)) tokens_.fail_at(line_of(*problem, program_, lines_), problem->message);
    convert_fills();
    return std::move(program_);
  }

 private:
  void version() {
    tokens_.skip_blank_lines();
    if (!tokens_.accept("warpdiff"))
      tokens_.fail_expecting(fmt::format("'warpdiff {}' to start a .wd file", kTextVersion));
    const int found = tokens_.count();
    if (found == 0) tokens_.fail("format versions start at 1");
    if (found > kTextVersion) {
      tokens_.fail(fmt::format("format version {} needs a newer warpdiff; this one reads up to version {}", found,
                               kTextVersion));
    }
    tokens_.end_line();
  }

  // "word(N)", if it comes next.
  std::optional<int> setting(std::string_view word) {
    if (!tokens_.accept(word)) return std::nullopt;
    tokens_.expect("(");
    const int value = tokens_.count();
    tokens_.expect(")");
    return value;
  }

  void launch() {
    lines_.launch = tokens_.next().line;
    program_.shape.blocks = setting("blocks").value_or(1);
    if (tokens_.accept("threads")) {
      tokens_.expect("(");
      program_.shape.block[0] = tokens_.count();
      for (size_t axis = 1; axis < 3 && tokens_.accept(","); ++axis) program_.shape.block[axis] = tokens_.count();
      tokens_.expect(")");
    }
    program_.shape.cluster = setting("cluster").value_or(1);
    program_.resident_blocks = setting("resident_blocks").value_or(0);
    program_.max_registers = setting("max_registers").value_or(0);
    program_.returns_before_barriers = tokens_.accept("returns_before_barriers");
    tokens_.end_line();
  }

  void spellings() {
    std::set<Spelling> named;
    do {
      if (!tokens_.at(Token::Kind::kWord)) tokens_.fail_expecting("a spelling");
      const std::string_view name = tokens_.next().text;
      const SpellingInfo* row = find_named(kSpellings, name);
      if (row == nullptr) tokens_.fail("unknown spelling " + quote(name));
      named.insert(row->spelling);
    } while (!tokens_.at_line_end());
    program_.spellings.assign(named.begin(), named.end());
    tokens_.end_line();
  }

  void declaration() {
    if (const auto kind = kRecordWords.find(tokens_.peek().text)) {
      record(*kind);
    } else if (const auto storage = kStorageWords.find(tokens_.peek().text)) {
      global(*storage);
    } else if (tokens_.at("function") || tokens_.at("child")) {
      function();
    } else {
      tokens_.fail_expecting("a record, a global, a function or the kernel");
    }
    tokens_.end_line();
  }

  template <typename Item>
  Item& append(std::vector<Item>& list, Item item, size_t limit = kMaxDeclarations) {
    if (list.size() == limit) tokens_.fail(fmt::format("at most {} of these can be declared", limit));
    return list.emplace_back(std::move(item));
  }

  // The qualifiers and the type, up to the name.
  Variable specifiers() {
    Variable result;
    result.is_restrict = tokens_.accept("restrict");
    result.is_const = tokens_.accept("const");
    result.is_volatile = tokens_.accept("volatile");
    if (!tokens_.at(Token::Kind::kWord)) tokens_.fail_expecting("a type");
    const std::string_view base = tokens_.next().text;
    if (const auto scalar = find_scalar(base)) {
      result.type.scalar = *scalar;
    } else {
      if (find_named(program_.records, base) == nullptr) tokens_.fail("unknown type " + quote(base));
      result.type.record = base;
    }
    if (tokens_.accept("*")) {
      result.type.pointer = result.is_const ? Pointer::kConst : Pointer::kMutable;
      result.is_const = tokens_.accept("const");
    }
    if (tokens_.accept("&")) result.storage = Storage::kReference;
    return result;
  }

  Variable declarator() {
    Variable result = specifiers();
    result.name = tokens_.name();
    while (tokens_.accept("[")) {
      if (result.type.extents.size() == 2) tokens_.fail("an array has at most two extents");
      result.type.extents.push_back(tokens_.count());
      tokens_.expect("]");
    }
    result.alignment = setting("align").value_or(0);
    result.is_grid_constant = tokens_.accept("grid_constant");
    return result;
  }

  Type unqualified(Variable declared) {
    if (declared.is_const || declared.is_volatile || declared.is_restrict || declared.storage != Storage::kLocal) {
      tokens_.fail("a field or a result cannot be const, volatile, restrict or a reference");
    }
    if (declared.alignment != 0 || declared.is_grid_constant)
      tokens_.fail("a field cannot be aligned or grid_constant");
    return std::move(declared.type);
  }

  void record(Record::Kind kind) {
    lines_.records.push_back(tokens_.next().line);
    Record result = {.name = std::string(tokens_.name()), .kind = kind};
    result.alignment = setting("align").value_or(0);
    tokens_.expect("{");
    tokens_.skip_blank_lines();
    while (!tokens_.accept("}")) {
      lines_.records.push_back(tokens_.peek().line);
      const Variable declared = declarator();
      Field& field = append(result.fields, {declared.name, unqualified(declared)});
      if (tokens_.accept(":")) {
        field.bit_width = tokens_.count();
        if (field.bit_width == 0) tokens_.fail("a bit-field has at least one bit");
      }
      tokens_.end_line();
    }
    append(program_.records, std::move(result), kMaxRecords);
  }

  void global(Storage storage) {
    lines_.globals.push_back(tokens_.next().line);
    Variable& declared = append(program_.globals, declarator());
    if (declared.storage == Storage::kReference) tokens_.fail("only a parameter can be a reference");
    declared.storage = storage;
    std::vector<Token>& listed = fills_.emplace_back();
    if (!tokens_.accept("=")) return;
    if (tokens_.accept("seed")) {
      declared.fill.seed = tokens_.value_of(tokens_.next(), Scalar::kU64);
      if (!tokens_.accept("near")) return;
      if (!tokens_.at("{")) tokens_.fail_expecting("'{'");
      for (const Token& value : value_list())
        declared.fill.near.push_back(tokens_.value_of(value, declared.type.scalar));
    } else {
      listed = value_list();
      declared.fill.values.resize(listed.size());
    }
  }

  std::vector<Token> value_list() {
    if (!tokens_.accept("{")) tokens_.fail_expecting("'seed' or '{'");
    std::vector<Token> values;
    do {
      tokens_.skip_blank_lines();
      if (!values.empty() && tokens_.at("}")) break;
      if (!tokens_.at(Token::Kind::kNumber) && !tokens_.at(Token::Kind::kWord)) tokens_.fail_expecting("a value");
      values.push_back(tokens_.next());
    } while (tokens_.accept(","));
    tokens_.skip_blank_lines();
    tokens_.expect("}");
    return values;
  }

  // Waits for validation, because only a valid type can be asked for its scalars.
  void convert_fills() {
    for (size_t position = 0; position < fills_.size(); ++position) {
      if (fills_[position].empty()) continue;
      Variable& global = program_.globals[position];
      const std::vector<Leaf> leaves = leaves_of(program_, {global.type.scalar, global.type.record});
      for (size_t index = 0; index < global.fill.values.size(); ++index) {
        global.fill.values[index] = tokens_.value_of(fills_[position][index], leaves[index % leaves.size()].type);
      }
    }
  }

  Variable parameter() {
    Variable declared = declarator();
    declared.decays = declared.storage == Storage::kLocal && declared.type.is_array();
    if (declared.decays) declared.storage = Storage::kReference;
    return declared;
  }

  void function() {
    const bool is_child = tokens_.at("child");
    lines_.functions.push_back(tokens_.next().line);
    Function& result = append(program_.functions, {.name = std::string(tokens_.name()), .is_child = is_child});
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      if (!result.parameters.empty()) tokens_.expect(",");
      lines_.functions.push_back(tokens_.peek().line);
      append(result.parameters, parameter());
    }
    if (tokens_.accept("->")) result.result = unqualified(specifiers());
    if (const auto inlining = kInliningWords.find(tokens_.peek().text)) {
      tokens_.next();
      result.inlining = *inlining;
    }
    result.is_template = tokens_.accept("template");
    body(result);
  }

  bool at_local() {
    if (tokens_.at("const") || tokens_.at("volatile") || tokens_.at("restrict")) return true;
    if (find_scalar(tokens_.peek().text)) return true;
    return tokens_.at_name() && (tokens_.at(Token::Kind::kWord, 1) || tokens_.at("*", 1));
  }

  void body(Function& function) {
    tokens_.expect("{");
    tokens_.skip_blank_lines();
    while (at_local()) {
      lines_.functions.push_back(tokens_.peek().line);
      append(function.locals, declarator());
      tokens_.end_line();
    }
    const VariableTable variables = variables_of(program_, function);
    function.body = parse_statements({tokens_, program_, variables, lines_.statements});
    tokens_.expect("}");
  }

  Tokens tokens_;
  Program program_;
  Lines lines_;
  std::vector<std::vector<Token>> fills_;  // The listed values of each global.
};

}  // namespace
}  // namespace text

Program parse(std::string_view text, std::string_view file) { return text::ProgramParser(text, file).parse(); }

}  // namespace warpdiff
