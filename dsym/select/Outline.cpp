#include "select/Outline.h"

#include "dwarf/Expression.h"
#include "select/Shapes.h"

namespace dsymkit {
namespace {

/// Returns the value's size, and whether it is an expression that may name a DIE.
[[gnu::noinline]] std::pair<uint64_t, bool>
scanOtherValue(const Unit &unit, const AttributeSpec &spec, uint32_t offset, Outline &outline) {
  Cursor cursor = unit.cursorAt(InputOffset(offset));
  Value value = readValue(cursor, spec);
  if (spec.isLink())
    outline.references.push_back(unit.findTarget(value).value_or(Outline::nowhere));
  return {cursor.offset() - offset,
          spec.kind == ValueKind::Expression && !isPlainExpression(value.block())};
}

/// Scans one unit. All of it is inlined into run(), so that the cursor stays in registers.
class UnitScanner {
public:
  UnitScanner(const Unit &unit, Shapes &shapes, const InputOptions &options, Outline &outline)
      : unit(unit), shapes(shapes), outline(outline), nodes(outline.nodes),
        cursor(unit.cursorAt(unit.firstDie)), unitBegin(unit.begin.value), unitSize(unit.size()),
        shapesByCode(&shapes[unit.abbreviations->firstNumber()]),
        denseCodes(unit.abbreviations->isDense() ? unit.abbreviations->size() : 0),
        inScope(canShareTypes(unit, options) ? InSharedScope : InUnsharedScope),
        wantsVariablesInFunctions(options.keepsFunctionForStatic) {}

  [[gnu::always_inline]] void run() {
    PieceIndex parent = noPiece;
    Setting setting = inScope;
    do {
      InputOffset offset(cursor.offset());
      Shape *shape = readCode();
      if (!shape) {
        nodes[parent].end = nodes.size();
        parent = nodes[parent].parent;
        setting = parent == noPiece ? inScope : settingIn(nodes[parent].kind);
        continue;
      }
      PieceIndex piece = nodes.size();
      PieceKind kind = shape->kindIn[setting];
      // push_back() would build it on the stack first, and reading that back stalls.
      nodes.emplace_back() = {offset,
                              parent,
                              piece + 1,
                              uint32_t(outline.references.size()),
                              uint32_t(outline.expressionHolders.size()),
                              kind};
      outline.indexer.append(offset, /*startsPiece=*/true, piece + 1);
      if (shape->role != Role::None)
        outline.rootCandidates.emplace_back() = {offset, piece, shape->role, false};
      scanValues(offset, *shape);
      if (shape->hasChildren && holdsPieces(kind)) {
        parent = piece;
        setting = settingIn(kind);
      } else if (shape->hasChildren) {
        scanInterior(piece, isCode(shape->role));
      }
    } while (parent != noPiece);

    while (!cursor.atEnd())
      if (cursor.u8() != 0)
        cursor.reject("data follows the unit's last DIE");
  }

private:
  Setting settingIn(PieceKind kind) const { return kind == PieceKind::Class ? InClass : inScope; }

  /// Steps over the DIEs below the first of a piece.
  [[gnu::always_inline]] void scanInterior(PieceIndex piece, bool isFunction) {
    constexpr uint32_t noFunction = UINT32_MAX;
    // Of the outermost function that is open.
    uint32_t functionDepth = isFunction ? 0 : noFunction;
    for (uint32_t depth = 1; depth > 0;) {
      InputOffset offset(cursor.offset());
      Shape *shape = readCode();
      if (!shape) {
        functionDepth = --depth == functionDepth ? noFunction : functionDepth;
        continue;
      }
      outline.indexer.append(offset, /*startsPiece=*/false, piece + 1);
      bool isInFunction = functionDepth != noFunction;
      if (shape->role != Role::None && (!isInFunction || mayBeRootInFunction(shape->role)))
          [[unlikely]] {
        outline.rootCandidates.push_back({offset, piece, shape->role, isInFunction});
        if (!isInFunction && shape->hasChildren && isCode(shape->role))
          functionDepth = depth;
      }
      scanValues(offset, *shape);
      depth += shape->hasChildren;
    }
  }

  bool mayBeRootInFunction(Role role) const {
    return role == Role::Variable ? wantsVariablesInFunctions : role != Role::Label;
  }

  /// Null for the entry that ends a list of siblings.
  [[gnu::always_inline]] Shape *readCode() {
    uint64_t code = cursor.uleb();
    if (code == 0)
      return nullptr;
    if (code <= denseCodes) [[likely]]
      return &shapesByCode[code - 1];
    return &shapes[unit.abbreviationFor(code, cursor.offset()).number];
  }

  [[gnu::always_inline]] void scanValues(InputOffset die, Shape &shape) {
    ++shape.useCount;
    scanRun(shape.leading);
    bool mayNameDies = shape.hasLocationList;
    for (const Stride &stride : std::span(shape.strides, shape.strideCount)) {
      if (stride.kind == Stride::Uleb) {
        cursor.uleb();
      } else if (stride.kind == Stride::Exprloc) {
        mayNameDies |= !isPlainExpression(cursor.bytes(cursor.uleb()));
      } else if (stride.kind == Stride::Other) [[unlikely]] {
        auto [size, isUnplain] = scanOtherValue(unit, *stride.spec, cursor.offset(), outline);
        cursor.skip(size);
        mayNameDies |= isUnplain;
      }
      scanRun(stride.after);
    }
    if (mayNameDies)
      outline.expressionHolders.push_back(die);
  }

  [[gnu::always_inline]] void scanRun(const FixedRun &run) {
    cursor.skip(run.size);
    auto inUnit = load<uint32_t>(cursor.position() - run.referenceFromEnd);
    outline.references.push_back(inUnit < unitSize ? InputOffset(unitBegin + inUnit)
                                                   : Outline::nowhere);
    outline.references.pop_back_n(!run.hasReference);
  }

  const Unit &unit;
  Shapes &shapes;
  Outline &outline;
  llvm::SmallVectorImpl<Outline::Node> &nodes;
  Cursor cursor;
  uint32_t unitBegin;
  uint32_t unitSize;
  Shape *shapesByCode;
  uint32_t denseCodes;
  Setting inScope;
  bool wantsVariablesInFunctions;
};

} // namespace

std::vector<uint32_t> scanObject(const DebugInfo &info, const InputOptions &options,
                                 Outline &outline) {
  outline.nodes.clear();
  outline.references.clear();
  outline.expressionHolders.clear();
  outline.rootCandidates.clear();
  outline.indexer.reset(info.sections().info.size());

  Shapes shapes(info);
  for (const Unit &unit : info.units()) {
    if (!isUnitType(Tag(unit.root().tag())))
      unit.rejectDie(unit.firstDie, "the first DIE is not a unit");
    UnitScanner(unit, shapes, options, outline).run();
  }
  if (!llvm::isUInt<30>(outline.nodes.size()))
    fail("the object has more than the limit of 2^30 DIEs outside functions");
  outline.nodes.push_back({InputOffset(info.sections().info.size()), noPiece, 0,
                           uint32_t(outline.references.size()),
                           uint32_t(outline.expressionHolders.size()), PieceKind::Subtree});
  return shapes.useCounts();
}

} // namespace dsymkit
