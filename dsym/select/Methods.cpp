#include "select/Methods.h"

#include "support/Buffer.h"

namespace dsymkit {
namespace {

/// False for a value that means something only in its own object.
bool writeValue(Buffer &text, const Unit &unit, const Value &value) {
  // Files have other numbers in other units, and edges stand for the references.
  if (value.spec->name == DW_AT_decl_file || value.spec->kind == ValueKind::Reference)
    return true;
  text.u16(value.spec->name);
  if (value.spec->kind == ValueKind::String) {
    text.string(unit.string(value));
    return true;
  }
  text.u64(value.number);
  if (value.spec->kind == ValueKind::Constant)
    return true;
  if (value.spec->kind != ValueKind::Block &&
      (value.spec->kind != ValueKind::Expression || !isPlainExpression(value.block())))
    return false;
  text.append(value.block());
  return true;
}

std::optional<Key> keyOf(const LinkObject &object, PieceIndex method, Buffer &text) {
  const PieceGraph &graph = object.graph;
  text.clear();
  text.u32(graph.pieces[graph.pieces[method].parent].slot);
  for (Edge edge : graph.edgesOf(method)) {
    if (edge.target == method) // its own `this`
      continue;
    const Piece &target = graph.pieces[edge.target];
    if (edge.needsThisCopy || target.isLocal() || target.kind == PieceKind::Method)
      return std::nullopt;
    text.u32(target.slot);
  }
  text.u32(noSlot);

  const DebugInfo &info = *object.input.info;
  const Unit &unit = info.unitAt(graph.pieces[method].offset, info.units().front());
  Cursor cursor = unit.cursorAt(graph.pieces[method].offset);
  size_t depth = 0;
  do {
    const Abbreviation *abbreviation = unit.readCode(cursor);
    text.u32(abbreviation ? abbreviation->tag << 16 : 0);
    if (!abbreviation) {
      --depth;
      continue;
    }
    depth += abbreviation->hasChildren;
    for (const AttributeSpec &spec : abbreviation->attributes)
      if (!writeValue(text, unit, readValue(cursor, spec)))
        return std::nullopt;
  } while (depth > 0);
  return Key::of(text.bytes());
}

/// Keys the methods of shared classes for which `wants(method, itsClass)` holds.
template <typename Wants> void keyMethods(LinkObject &object, KeyTable &slots, Wants wants) {
  std::vector<Piece> &pieces = object.graph.pieces;
  std::vector<Piece *> methods;
  std::vector<Key> keys;
  Buffer text;
  for (auto [index, piece] : llvm::enumerate(pieces)) {
    if (piece.kind != PieceKind::Method || pieces[piece.parent].isLocal() ||
        !wants(piece, pieces[piece.parent]))
      continue;
    try {
      if (std::optional<Key> key = keyOf(object, index, text)) {
        methods.push_back(&piece);
        keys.push_back(*key);
      }
    } catch (const Error &) {
      continue; // It stays local, and the damage is reported if it is ever written.
    }
  }
  for (auto [method, slot] : llvm::zip(methods, slots.intern(keys)))
    method->slot = slot;
}

} // namespace

void keyStrayMethods(const Workers &workers, LinkObjects &objects, KeyTable &slots) {
  std::vector<std::atomic<bool>> hasStrays(slots.slotLimit());
  workers.forEach(objects.size(), [&](size_t object) {
    for (const Piece &piece : objects[object].graph.pieces)
      if (piece.kind == PieceKind::Method && piece.isReferenced)
        if (const Piece &owner = objects[object].graph.pieces[piece.parent];
            !owner.isLocal() && !owner.isWinner)
          hasStrays[owner.slot].store(true, std::memory_order_relaxed);
  });
  workers.forEach(objects.size(), [&](size_t object) {
    keyMethods(objects[object], slots, [&](const Piece &method, const Piece &owner) {
      return owner.isWinner ? hasStrays[owner.slot].load(std::memory_order_relaxed)
                            : method.isReferenced;
    });
    objects[object].input.source.release();
  });
}

} // namespace dsymkit
