#include "select/Keys.h"

#include "dwarf/Expression.h"
#include "dwarf/LineTable.h"

#include "llvm/Support/Path.h"

namespace dsymkit {
namespace {

using State = KeyScratch::State;
using Keys = KeyScratch::Keys;

// Keeps the recursion within a small stack. A type that nests deeper stays in its own unit.
constexpr unsigned maxDepth = 200;

/// How to hash a subtree, and what turned up in it.
struct Walk {
  bool keepsTypedefs = false;
  bool skipsValue = false;
  bool skipsPlace = false;

  bool sawTypedef = false;
  bool sawLocal = false;
};

bool isNamedByIdentity(uint16_t tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
         tag == DW_TAG_enumeration_type;
}

/// Which of a DIE's edges stands for an attribute.
std::optional<size_t> positionOfLink(const Abbreviation &abbreviation, uint16_t name) {
  size_t position = 0;
  for (const AttributeSpec &spec : abbreviation.attributes) {
    if (spec.isLink() && spec.name == name)
      return position;
    position += spec.isLink();
  }
  return std::nullopt;
}

class KeyMaker {
public:
  KeyMaker(const KeyInputs &inputs, KeyScratch &scratch, PieceGraph &graph)
      : inputs(inputs), scratch(scratch), text(scratch.text), graph(graph),
        lastUnit(&inputs.info.units().front()), fileHashes(inputs.info.units().size()) {}

  /// Null for a local piece.
  const Keys *keysOf(PieceIndex piece) {
    if (scratch.states[piece] == State::Unvisited)
      visit(piece);
    return scratch.states[piece] == State::Keyed ? &scratch.keys[piece] : nullptr;
  }

  void addIfDefinition(PieceIndex piece);

private:
  void visit(PieceIndex piece);
  bool makeKeys(PieceIndex piece, Keys &keys);
  bool writeClassName(PieceIndex piece, const Die &die);
  bool writeTemplateArguments(PieceIndex piece, StringRef name);
  bool isLocalArgument(PieceIndex piece);
  void writeOutline(PieceIndex piece, const Die &die);
  bool makeTypeKeys(PieceIndex piece, const Die &die, size_t start, Keys &keys);
  void writePiece(PieceIndex piece, Walk &walk);
  void writeValue(const Unit &unit, const Value &value, Walk &walk);
  void writeReference(PieceIndex from, Edge edge, Walk &walk);
  void findFileHashes(const Unit &unit);

  uint64_t hashOfFile(const Unit &unit, uint64_t number) {
    if (lastFiles.unit != &unit) [[unlikely]]
      findFileHashes(unit);
    return lastFiles.hashes[std::min<uint64_t>(number, lastFiles.hashes.size() - 1)];
  }

  bool isStaticMember(PieceIndex piece, const Abbreviation &abbreviation) const {
    return (abbreviation.tag == DW_TAG_member || abbreviation.tag == DW_TAG_variable) &&
           graph.pieces[graph.pieces[piece].parent].kind == PieceKind::Class;
  }
  const Unit &unitOf(PieceIndex piece) {
    return *(lastUnit = &inputs.info.unitAt(graph.pieces[piece].offset, *lastUnit));
  }
  [[gnu::always_inline]] Die dieOf(PieceIndex piece) {
    return unitOf(piece).dieAt(graph.pieces[piece].offset);
  }
  Key keyFrom(size_t start) const { return Key::of(text.bytes().subspan(start)); }

  const KeyInputs &inputs;
  KeyScratch &scratch;
  Buffer &text;
  PieceGraph &graph;
  const Unit *lastUnit;
  std::vector<std::vector<uint64_t>> fileHashes;
  struct {
    const Unit *unit = nullptr;
    std::span<const uint64_t> hashes;
  } lastFiles;
  unsigned depth = 0;
};

void KeyMaker::visit(PieceIndex piece) {
  // Only damaged input has a cycle that passes through no class. It finds this piece local.
  scratch.states[piece] = State::Local;
  if (depth == maxDepth)
    return;
  ++depth;
  size_t start = text.size();
  if (makeKeys(piece, scratch.keys[piece]))
    scratch.states[piece] = State::Keyed;
  text.truncate(start);
  --depth;
}

bool KeyMaker::makeKeys(PieceIndex piece, Keys &keys) {
  PieceIndex parent = graph.pieces[piece].parent;
  if (parent == noPiece) {
    keys = {};
    return canShareTypes(unitOf(piece), inputs.options);
  }
  const Keys *scope = keysOf(parent);
  if (!scope || graph.pieces[piece].kind == PieceKind::Method)
    return false;
  size_t start = text.size();
  text.write(scope->spelled);

  Die die = dieOf(piece);
  uint16_t tag = die.tag();
  if (graph.pieces[parent].parent == noPiece && !hasOneDefinitionRule(*die.unit) &&
      tag != DW_TAG_module && tag != DW_TAG_base_type &&
      (die.has(HasName) || isNamedByIdentity(tag)))
    return false;

  if (tag == DW_TAG_namespace || tag == DW_TAG_module) {
    if (!die.has(HasName))
      return false;
    text.u16(tag);
    text.string(die.text(DW_AT_name));
  } else if (isNamedByIdentity(tag)) {
    if (!writeClassName(piece, die))
      return false;
  } else if (isType(Tag(tag)) || tag == DW_TAG_template_alias || tag == DW_TAG_APPLE_property) {
    return makeTypeKeys(piece, die, start, keys);
  } else {
    bool isMember = graph.pieces[parent].kind == PieceKind::Class;
    if (!die.has(IsDeclaration) || !(isMember || die.has(IsExternal)))
      return false;
    // Only the units that use a static member's value record it.
    Walk walk{.skipsValue = isStaticMember(piece, *die.abbreviation)};
    graph.pieces[piece].isDeclaration = walk.skipsValue && !die.has(HasConstValue);
    writePiece(piece, walk);
    if (walk.sawLocal)
      return false;
  }
  keys.spelled = keys.canonical = keyFrom(start);
  return true;
}

bool KeyMaker::writeClassName(PieceIndex piece, const Die &die) {
  graph.pieces[piece].isDeclaration = die.has(IsDeclaration);
  // `class X;` may declare a `struct X`.
  text.u16(die.tag() == DW_TAG_class_type ? uint16_t(DW_TAG_structure_type) : die.tag());
  StringRef name = die.text(DW_AT_name);
  if (name.empty()) {
    // Nothing tells one lambda from another on the same line.
    if (die.tag() == DW_TAG_class_type || die.has(IsDeclaration))
      return false;
    graph.pieces[piece].needsDefinition = true;
    writeOutline(piece, die);
    return true;
  }
  // A declaration lists no template arguments, so only its name shows a local one.
  if (die.has(IsDeclaration) && name.contains('(') &&
      (name.contains("(anonymous ") || name.contains("(lambda ") || name.contains("(unnamed ")))
    return false;
  text.string(name);
  return writeTemplateArguments(piece, name);
}

bool KeyMaker::writeTemplateArguments(PieceIndex piece, StringRef name) {
  // A full name spells the arguments, and must match a declaration that has only the name.
  bool isFullName = name.ends_with(">");
  Walk walk;
  graph.forEachChild(piece, [&](PieceIndex child) {
    if (graph.pieces[child].kind != PieceKind::TemplateParameter)
      return;
    if (isFullName) {
      walk.sawLocal |= isLocalArgument(child);
    } else {
      graph.pieces[piece].hasSimpleName = true;
      writePiece(child, walk);
    }
  });
  return !walk.sawLocal;
}

bool KeyMaker::isLocalArgument(PieceIndex piece) {
  size_t start = text.size();
  Walk walk;
  const Abbreviation &abbreviation = *dieOf(piece).abbreviation;
  if (abbreviation.hasChildren || abbreviation.has(HasExpression | HasSectionOffset | HasAddress))
    writePiece(piece, walk);
  else
    for (Edge edge : graph.edgesOf(piece))
      writeReference(piece, edge, walk);
  text.truncate(start);
  return walk.sawLocal;
}

/// Stands in for a missing name. It follows no reference, as those may lead back to the class.
void KeyMaker::writeOutline(PieceIndex piece, const Die &die) {
  text.u8(0);
  text.u64(hashOfFile(*die.unit, die.find(DW_AT_decl_file, ValueKind::Constant).number));
  for (uint16_t attribute : {DW_AT_decl_line, DW_AT_decl_column, DW_AT_byte_size})
    text.u64(die.find(attribute, ValueKind::Constant).number);
  die.unit->forEachInSubtree(
      graph.pieces[piece].offset, [&](const Abbreviation &child, Cursor &cursor, uint32_t level) {
        if (level == 1 && (child.tag == DW_TAG_member || child.tag == DW_TAG_enumerator))
          text.string(Die{die.unit, &child, cursor}.text(DW_AT_name));
        child.skip(cursor);
      });
}

// The spelled key keeps every typedef. Otherwise a typedef of a typedef of the same name, as clang
// writes for std::string, would be merged with its own target.
bool KeyMaker::makeTypeKeys(PieceIndex piece, const Die &die, size_t start, Keys &keys) {
  Walk walk{.keepsTypedefs = true};
  writePiece(piece, walk);
  if (walk.sawLocal)
    return false;
  keys.spelled = keys.canonical = keyFrom(start);

  if (die.tag() == DW_TAG_typedef || die.tag() == DW_TAG_template_alias) {
    keys.canonical = {};
    if (std::optional<size_t> link = positionOfLink(*die.abbreviation, DW_AT_type)) {
      const Keys *aliased = keysOf(graph.edgesOf(piece)[*link].target);
      if (!aliased)
        return false;
      keys.canonical = aliased->canonical;
    }
  } else if (walk.sawTypedef) {
    // The text ends with a key for each edge, and nothing else in it changes.
    text.truncate(text.size() - graph.edgesOf(piece).size() * sizeof(Key));
    walk.keepsTypedefs = false;
    for (Edge edge : graph.edgesOf(piece))
      writeReference(piece, edge, walk);
    keys.canonical = keyFrom(start);
  }
  return true;
}

void KeyMaker::writePiece(PieceIndex piece, Walk &walk) {
  for (Edge edge : graph.edgesOf(piece))
    __builtin_prefetch(&scratch.keys[edge.target]);
  const Unit &unit = unitOf(piece);
  auto writeDie = [&](const Abbreviation &abbreviation, Cursor &cursor, uint32_t level) {
    // No attribute is numbered 0, so this also ends the DIE before.
    text.u64(uint64_t(level) << 32 | uint32_t(abbreviation.tag) << 16);
    for (const AttributeSpec &spec : abbreviation.attributes)
      writeValue(unit, readValue(cursor, spec), walk);
  };
  unit.forEachInSubtree(graph.pieces[piece].offset, writeDie,
                        /*descends=*/!holdsPieces(graph.pieces[piece].kind));
  for (Edge edge : graph.edgesOf(piece))
    writeReference(piece, edge, walk);
}

[[gnu::always_inline]] inline void KeyMaker::writeValue(const Unit &unit, const Value &value,
                                                        Walk &walk) {
  uint16_t name = value.spec->name;
  // Whether a template argument counts as defaulted depends on how the unit first spelled it.
  if (name == DW_AT_sibling || name == DW_AT_default_value ||
      (walk.skipsValue && name == DW_AT_const_value) ||
      (walk.skipsPlace && (name == DW_AT_decl_file || name == DW_AT_decl_line)))
    return;
  if (value.spec->kind == ValueKind::Constant) {
    uint64_t number = name == DW_AT_decl_file ? hashOfFile(unit, value.number) : value.number;
    uint8_t *record = text.extend(sizeof name + sizeof number);
    store(record, name);
    return store(record + sizeof name, number);
  }
  text.u16(name);
  switch (value.spec->kind) {
  case ValueKind::String:
    return text.string(unit.string(value));
  case ValueKind::Reference:
    return;
  case ValueKind::Expression:
    walk.sawLocal |= !isPlainExpression(value.block());
    [[fallthrough]];
  case ValueKind::Block:
    text.uleb(value.number);
    return text.append(value.block());
  default:
    walk.sawLocal = true;
  }
}

void KeyMaker::writeReference(PieceIndex from, Edge edge, Walk &walk) {
  if (edge.needsThisCopy && edge.target == from) // a function type names its own `this`
    return text.write(Key{});
  const Keys *keys = edge.needsThisCopy ? nullptr : keysOf(edge.target);
  if (!keys) {
    walk.sawLocal = true;
    return;
  }
  walk.sawTypedef |= keys->spelled != keys->canonical;
  text.write(walk.keepsTypedefs ? keys->spelled : keys->canonical);
}

/// Of the last component only: units reach one header by different paths.
[[gnu::noinline]] void KeyMaker::findFileHashes(const Unit &unit) {
  std::vector<uint64_t> &hashes = fileHashes[inputs.info.numberOf(unit)];
  if (hashes.empty()) {
    if (unit.lineTable)
      for (StringRef path : LineHeader(unit, *unit.lineTable).fileNames)
        hashes.push_back(llvm::xxh3_64bits(llvm::sys::path::filename(path)));
    hashes.push_back(0);
  }
  lastFiles = {&unit, hashes};
}

void KeyMaker::addIfDefinition(PieceIndex piece) {
  const Abbreviation &abbreviation = *dieOf(piece).abbreviation;
  bool isMember = isStaticMember(piece, abbreviation);
  if (graph.pieces[piece].isDeclaration || !(isMember || isNamedByIdentity(abbreviation.tag)))
    return;
  Walk walk;
  bool isTemplate = false;
  graph.forEachChild(piece, [&](PieceIndex child) {
    isTemplate |= graph.pieces[child].kind == PieceKind::TemplateParameter;
    if (graph.pieces[child].isLayout())
      writePiece(child, walk);
  });
  // An `extern template` moves an instance's place, in the units that see it.
  walk.skipsPlace = isTemplate;
  writePiece(piece, walk);
  if (walk.sawLocal)
    text.write(Key{inputs.objectNumber, piece});
  graph.definitions.push_back({piece, isMember, keyFrom(0)});
  text.clear();
}

} // namespace

void assignKeys(const KeyInputs &inputs, KeyScratch &scratch, KeyTable &slots, PieceGraph &graph) {
  scratch.states.assign(graph.pieces.size(), State::Unvisited);
  scratch.keys.resize_for_overwrite(graph.pieces.size());
  scratch.text.clear();
  scratch.sharedKeys.clear();
  scratch.sharedPieces.clear();

  constexpr size_t prefetchDistance = 16;
  const uint8_t *info = inputs.info.sections().info.bytes.data();
  KeyMaker maker(inputs, scratch, graph);
  for (PieceIndex index = 0; index < graph.pieces.size(); ++index) {
    if (size_t ahead = index + prefetchDistance; ahead < graph.pieces.size())
      __builtin_prefetch(info + graph.pieces[ahead].offset.value);
    Piece &piece = graph.pieces[index];
    if (piece.kind == PieceKind::Scope || piece.kind == PieceKind::Method || piece.isLayout())
      continue;
    const Keys *keys = maker.keysOf(index);
    if (!keys)
      continue;
    const Piece &parent = graph.pieces[piece.parent];
    piece.isUnderDeclaration = parent.isDeclaration || parent.isUnderDeclaration;
    maker.addIfDefinition(index);
    scratch.sharedKeys.push_back(keys->spelled);
    scratch.sharedPieces.push_back(index);
  }
  for (auto [piece, slot] : llvm::zip(scratch.sharedPieces, slots.intern(scratch.sharedKeys)))
    graph.pieces[piece].slot = slot;
}

} // namespace dsymkit
