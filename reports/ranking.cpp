#include "reports/ranking.h"

#include <algorithm>

#include "corpus/store/stored_record.h"
#include "generator/ir/walk.h"

namespace warpdiff {
namespace {

Language language_of_row(const std::vector<std::string>& helpers, std::string_view cuda) {
  const auto has_asm = [](std::string_view code) { return code.find("asm") != std::string_view::npos; };
  return has_asm(cuda) || std::ranges::any_of(helpers, has_asm) ? Language::kPtx : Language::kIntrinsics;
}

// Bit casts only bring floats in and out. __int128 is an extension, which NVRTC takes only with a flag.
bool is_plain(const Op& op) {
  const bool names_intrinsic = !op.helpers.empty() || op.cuda.find("__") != std::string::npos;
  return !names_intrinsic || (op.feature == Feature::kCore && op.family() != "saturate");
}

}  // namespace

Language language_of(const Program& program) {
  Language language = Language::kPlainCpp;
  for_each_intrinsic(program, [&](const Intrinsic& intrinsic) {
    const IntrinsicRow& row = *intrinsic.row;
    if (row.cuda != "__syncthreads()") language = std::max(language, language_of_row(row.helpers, row.cuda));
  });
  for_each_function(program, [&](const Function& function) {
    for_each_expr(program, function.body, [&](const Expr& expr, Use) {
      if (expr.kind == Expr::Kind::kSpace) language = std::max(language, Language::kIntrinsics);
      if (expr.op != nullptr && !is_plain(*expr.op))
        language = std::max(language, language_of_row(expr.op->helpers, expr.op->cuda));
    });
  });
  return language;
}

bool Merits::outranks(const Merits& other) const {
  const auto key = [](const Merits& one) {
    return std::tuple(one.in_newest != Standing::kPresent, one.in_newest == Standing::kFixed, !one.is_silent,
                      one.language, !one.has_ordinary_inputs, ~one.hits);
  };
  return key(*this) < key(other);
}

Standing standing_on(const std::string& toolkit, std::span<const SettingStanding> standings) {
  std::vector<Standing> there;
  for (const auto& [setting, standing] : standings) {
    if (setting.toolkit == toolkit) there.push_back(standing);
  }
  return standing_of(there);
}

Standing standing_in_newest(const std::string& newest, std::span<const SettingStanding> standings,
                            const std::string& known_as) {
  for (const Bug& known : catalogued_bugs()) {
    if (known.first().id != known_as) continue;
    const ToolkitHistory history = toolkit_history(standings_of(known));
    const auto is_later = [&](const std::string& toolkit) { return is_older(newest, toolkit); };
    if (std::ranges::any_of(history.fixed, is_later) && std::ranges::none_of(history.affected, is_later))
      return Standing::kFixed;
  }
  return standing_on(newest, standings);
}

}  // namespace warpdiff
