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

} // namespace

void keyMethods(LinkObject &object, std::vector<PieceIndex> &methods, KeyTable &slots) {
  std::vector<Key> keys;
  Buffer text;
  for (PieceIndex method : std::exchange(methods, {})) {
    try {
      if (std::optional<Key> key = keyOf(object, method, text)) {
        methods.push_back(method);
        keys.push_back(*key);
      }
    } catch (const Error &) {
      continue; // It stays local, and the damage is reported if it is ever written.
    }
  }
  for (auto [method, slot] : llvm::zip(methods, slots.intern(keys)))
    object.graph.pieces[method].slot = slot;
}

} // namespace dsymkit
