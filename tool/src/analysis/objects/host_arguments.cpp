#include "analysis/objects/host_arguments.h"

#include "analysis/effects/total_effects.h"
#include "analysis/rules/execution_space.h"

namespace cuctor {
namespace {

using clang::Expr;

/// Whether an expression is text of its own, that could be cut out and would keep its meaning.
bool is_self_contained(const Expr& expression) {
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression)) {
    return isa<clang::CXXTemporaryObjectExpr>(construction);
  }
  if (const auto* call = dyn_cast<clang::CXXMemberCallExpr>(&expression)) {
    if (isa_and_nonnull<clang::CXXConversionDecl>(call->getMethodDecl())) return false;
  }
  return expression.IgnoreImplicit() == &expression && !expression.hasPlaceholderType() &&
         !expression.getType()->isVoidType() && !expression.getType()->isFunctionType() &&
         !isa<clang::InitListExpr, clang::CXXParenListInitExpr, clang::CXXStdInitializerListExpr,
              clang::CXXDefaultArgExpr, clang::CXXDefaultInitExpr, clang::LambdaExpr>(expression);
}

class Splitter {
 public:
  Splitter(ProgramFlow& program, Layouts& layouts)
      : unit_(program.flows().unit()),
        graph_(program.flows().graph()),
        program_(program),
        layouts_(layouts) {}

  Split finish() { return std::move(split_); }

  /// `user` is the outermost of the implicit nodes around `expression`, which shows how its value
  /// is taken. `is_in_place` holds while the expression initializes the object or a part of it.
  void divide(const Expr& expression, const Expr& user, bool is_in_place) {
    if (split_.obstacle) return;
    Effects effects = total_effects(graph_.from(effects_of(expression, unit_)), unit_);
    if (!effects.host_only) return;
    const Reason cause = *effects.host_only;
    if (is_host_address(expression)) {
      split_.obstacle = unit_.map.reason_at(expression.getExprLoc(), Reason::host_address);
      return;
    }
    if (may_refer_to_operands(expression)) {
      const Split before = split_;
      divide_operands(expression, user, is_in_place, cause);
      if (!split_.obstacle) return;
      const std::optional<Reason> obstacle = std::exchange(split_, before).obstacle;
      if (!pass_in(expression, user, is_in_place, std::move(effects))) split_.obstacle = obstacle;
    } else if (!pass_in(expression, user, is_in_place, std::move(effects))) {
      divide_operands(expression, user, is_in_place, cause);
    }
  }

 private:
  void divide_operands(const Expr& expression, const Expr& user, bool is_in_place,
                       const Reason& cause) {
    const size_t known = split_.arguments.size();
    const bool is_implicit = expression.IgnoreImplicit() != &expression;
    const bool stays_in_place =
        is_in_place && expression.isPRValue() &&
        (is_implicit || isa<clang::InitListExpr, clang::ParenExpr, clang::CastExpr>(expression));
    for (const Expr* operand : operands_of(expression)) {
      divide(*operand, is_implicit ? user : *operand, stays_in_place);
    }
    if (split_.obstacle) return;
    split_.obstacle = split_.arguments.size() == known ? cause : own_obstacle(expression);
  }

  /// Text is copied along with a pointer to it, and nothing else is.
  bool is_host_address(const Expr& expression) const {
    Expr::EvalResult result;
    if (!is_self_contained(expression) || !expression.isPRValue() ||
        !expression.getType()->isObjectPointerType() ||
        expression.getType()->getPointeeType()->isAnyCharacterType() ||
        expression.isValueDependent() || !expression.EvaluateAsRValue(result, unit_.ast)) {
      return false;
    }
    const auto* target = dyn_cast_or_null<clang::VarDecl>(
        result.Val.getLValueBase().dyn_cast<const clang::ValueDecl*>());
    return target != nullptr && !memory_of(*target, unit_);
  }

  /// Such as a view, or one of Eigen's lazy expressions, which the device should make for itself.
  bool may_refer_to_operands(const Expr& expression) const {
    if (!is_self_contained(expression) || !expression.isPRValue() ||
        !expression.getType()->isRecordType())
      return false;
    const Part value{layouts_.of(expression.getType())};
    return has_followed_pointer(value) && !find_container(value);
  }

  bool pass_in(const Expr& expression, const Expr& user, bool is_in_place, Effects effects) {
    if (!is_self_contained(expression) || effects.device_only || effects.unsized_memory ||
        expression.getType()->isIncompleteType()) {
      return false;
    }
    const Part value{layouts_.of(expression.getType())};
    using Kind = Layout::Kind;
    if (find_followed(value, Kind::vtable) || find_followed(value, Kind::function) ||
        find_followed(value, Kind::long_double) || find_hidden_pointer(value)) {
      return false;
    }
    // The device gets a copy. It must not be able to tell, by a move or by a write.
    const clang::QualType type = expression.getType();
    if (is_in_place && type->isRecordType() &&
        (!type.isTriviallyCopyableType(unit_.ast) || has_followed_pointer(value))) {
      return false;
    }
    if (expression.isLValue()) {
      const clang::QualType reached = type->isArrayType() && user.getType()->isPointerType()
                                          ? user.getType()->getPointeeType()
                                      : user.isLValue() ? user.getType()
                                                        : clang::QualType();
      if (!reached.isNull() && !unit_.ast.getBaseElementType(reached).isConstQualified()) {
        return false;
      }
    }
    const std::optional<Span> span = unit_.tokens.span(expression.getSourceRange());
    if (!span) return false;
    program_.evaluate(expression, effects);
    split_.arguments.push_back({*span, expression.isLValue(), value.type, std::move(effects),
                                conversion_of(expression, user)});
    return true;
  }

  /// A constant, or a bit-field, converts in ways that a variable of its type does not.
  std::string conversion_of(const Expr& expression, const Expr& user) const {
    const clang::QualType target = user.getType().getCanonicalType().getUnqualifiedType();
    const bool is_converted = target->isBuiltinType() && target->isArithmeticType() &&
                              user.isPRValue() &&
                              !unit_.ast.hasSameUnqualifiedType(target, expression.getType());
    return is_converted && (user.isEvaluatable(unit_.ast) || expression.refersToBitField())
               ? target.getAsString(unit_.ast.getPrintingPolicy())
               : "";
  }

  /// The operands that are evaluated exactly once whenever `expression` is, in that order.
  std::vector<const Expr*> operands_of(const Expr& expression) const {
    if (const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(&expression)) {
      return {choice->getCond()};
    }
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression)) {
      if (binary->isLogicalOp()) return {binary->getLHS()};
      if (binary->isAssignmentOp()) return {};
    }
    // The address of a copy is not the address that was asked for.
    const auto* unary = dyn_cast<clang::UnaryOperator>(&expression);
    if (isa<clang::LambdaExpr>(expression) || (unary && unary->getOpcode() == clang::UO_AddrOf)) {
      return {};
    }
    std::vector<const Expr*> operands;
    for (const clang::Stmt* child : expression.children()) {
      if (const auto* operand = dyn_cast_or_null<Expr>(child)) operands.push_back(operand);
    }
    const auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression);
    const bool is_call = construction != nullptr ? !construction->isListInitialization()
                                                 : isa<clang::CallExpr>(expression);
    if (is_call && unit_.passes.evaluates_right_to_left) {
      std::reverse(operands.begin() + (construction != nullptr ? 0 : 1), operands.end());
    }
    return operands;
  }

  /// What keeps `expression` off the device even with its operands passed in.
  std::optional<Reason> own_obstacle(const Expr& expression) {
    const std::vector<const Expr*> operands = operands_of(expression);
    return total_effects(graph_.from(effects_of(expression, unit_, operands)), unit_).host_only;
  }

  const Unit& unit_;
  CallGraph& graph_;
  ProgramFlow& program_;
  Layouts& layouts_;
  Split split_;
};

}  // namespace

Split split_initializer(const Expr& initializer, ProgramFlow& program, Layouts& layouts) {
  Splitter splitter(program, layouts);
  splitter.divide(initializer, initializer, true);
  return splitter.finish();
}

}  // namespace cuctor
