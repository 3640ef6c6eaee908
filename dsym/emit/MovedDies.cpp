#include "emit/MovedDies.h"

#include "emit/FileTable.h"
#include "types/MemberInstances.h"
#include "types/SharedUnits.h"

#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

/// In a fragment, the parent of an index entry whose parent DIE is the host's.
constexpr uint32_t parentInHost = IndexEntry::unstatedParent - 1;

/// By slot, the output unit of each class and each moved piece. A member goes where its class does.
List<uint32_t> findHosts(const LinkGraph &link) {
  List<uint32_t> hosts = link.hostUnits;
  IntegerMap owners;
  for (const UnitGraph *unit : link.units)
    for (const MovedPiece &movedPiece : unit->movedPieces)
      if (movedPiece.owner != noSlot)
        owners.set(movedPiece.slot, movedPiece.owner);
  List<Slot> chain;
  for (const UnitGraph *unit : link.units)
    for (const MovedPiece &movedPiece : unit->movedPieces) {
      Slot slot = movedPiece.slot;
      for (; hosts[slot] == LinkGraph::noUnit; slot = owners.find(slot)) {
        assert(owners.find(slot) != IntegerMap::absent &&
               "a moved piece that is no member has a host");
        chain.add(slot);
      }
      while (!chain.empty())
        hosts[chain.takeLast()] = hosts[slot];
    }
  return hosts;
}

bool isAtTopOfSharedUnit(const MovedPiece &movedPiece, uint32_t host, const LinkGraph &link) {
  return movedPiece.owner == noSlot && host >= link.units.size();
}

/// Whether it was added for an instance of a member template: see MemberInstances.h.
bool isCopy(PieceRef piece, const MovedPiece &movedPiece) {
  return piece && piece->slot != movedPiece.slot;
}

/// `common` stays empty until there is a file, and is sharedUnitName once there are several.
void addFile(StringRef &common, StringRef file) {
  if (!file.empty())
    common = common.empty() || common == file ? file : sharedUnitName;
}

/// Also sorts the unit's moved pieces, so that those of one version and those of one fragment are
/// neighbours.
std::vector<Fragment> listFragments(Shard &shard, const List<uint32_t> &hosts,
                                    const LinkGraph &link) {
  std::vector<MovedPiece> &movedPieces = shard.graph->movedPieces;
  auto orderOf = [&](const MovedPiece &movedPiece) {
    uint32_t host = hosts[movedPiece.slot];
    return std::tuple(link.modelOf(host).input->encoding.version,
                      isAtTopOfSharedUnit(movedPiece, host, link) ? host : 0, movedPiece.offset);
  };
  llvm::sort(movedPieces,
             [&](const MovedPiece &a, const MovedPiece &b) { return orderOf(a) < orderOf(b); });

  std::vector<Fragment> fragments;
  for (auto [number, movedPiece] : llvm::enumerate(movedPieces)) {
    uint32_t sharedUnit = std::get<1>(orderOf(movedPiece));
    if (number == 0 || sharedUnit == 0 ||
        sharedUnit != std::get<1>(orderOf(movedPieces[number - 1])))
      fragments.push_back({&shard, hosts[movedPiece.slot], {number, number}});
    ++fragments.back().movedPieces.second;
  }
  return fragments;
}

class FragmentWriter {
public:
  void write(Shard &shard, std::span<Fragment> fragments, const MovedDies &all,
             const EmitContext &context) {
    builder.reset(shard, context);
    dies.reset();
    qualifiers.clear();
    redirects.clear();
    for (Fragment &fragment : fragments)
      writeFragment(fragment, all);
    builder.finish();
    for (Fragment &fragment : fragments)
      finishFragment(fragment);
  }

private:
  void writeFragment(Fragment &fragment, const MovedDies &all) {
    const LinkGraph &link = builder.context->link;
    dies.setVersion(link.modelOf(fragment.host).input->encoding.version);
    ShardBuilder::Checkpoint start = builder.checkpoint(SectionId::Info);
    uint32_t firstEntry = builder.collector.entries().size();
    auto [first, end] = fragment.movedPieces;
    for (const MovedPiece &movedPiece :
         std::span(builder.graph->movedPieces).first(end).subspan(first)) {
      ShardBuilder::Checkpoint startOfPiece = builder.checkpoint(SectionId::Info);
      // A method that nothing refers to is no piece.
      PieceRef piece = builder.graph->pieceAt(movedPiece.offset);
      if (isAtTopOfSharedUnit(movedPiece, fragment.host, link))
        enterScopesOf(piece.index);
      else
        dies.scope() = {parentInHost, qualifierAround(piece)};

      builder.define(movedPiece.slot);
      if (isCopy(piece, movedPiece))
        writeCopy(piece, movedPiece.slot, fragment.host, all);
      else if (piece && piece->kind == PieceKind::Class)
        writeClass(piece.index, !all.membersOf(movedPiece.slot).empty());
      else
        dies.writeSubtrees(movedPiece.offset);
      builder.finishMovedPiece(startOfPiece);
    }
    enterScopesOf(0);
    ShardBuilder::Checkpoint finish = builder.checkpoint(SectionId::Info);
    fragment.bytes = {start.size, finish.size};
    fragment.relocations = {start.relocations, finish.relocations};
    fragment.entries = {firstEntry, builder.collector.entries().size()};
  }

  void writeCopy(PieceRef piece, Slot copy, uint32_t host, const MovedDies &all) {
    if (piece->kind == PieceKind::Class) {
      openPiece(piece.index, Disposition::Declared, /*isLeader=*/false, /*getsChildren=*/false);
      return;
    }
    dies.writeSubtrees(piece->offset);
    forEachTarget(*piece.unit, piece->offset, [&](PieceRef type) {
      redirects[{copy, type->slot}] = all.copyIn(host, behindTypedefs(type)->slot);
    });
  }

  /// Once references are slots, leads those of copies to copies. It also finds the types' files.
  void finishFragment(Fragment &fragment) const {
    Shard &shard = *fragment.shard;
    Slot leader = noSlot;
    uint8_t tag = 0;
    for (uint32_t i = fragment.relocations.first; i < fragment.relocations.second; ++i) {
      Relocation::Kind kind = shard.relocations[i].kind;
      uint8_t *field = shard.contributions[SectionId::Info].at(shard.relocations[i].position);
      auto number = load<uint32_t>(field);
      if (kind == Relocation::Definition)
        leader = number;
      else if (kind == Relocation::MovedCode)
        tag = shard.declarations[number].front();
      else if (kind == Relocation::Type)
        store(field, redirects.lookup_or({leader, number}, number));
      else if (kind == Relocation::MovedFile && (isClassOrEnumTag(tag) || tag == DW_TAG_typedef))
        addFile(fragment.fileOfTypes, shard.files[number].path);
    }
  }

  void writeClass(PieceIndex index, bool getsMembers) {
    if (!openPiece(index, Disposition::Written, /*isLeader=*/true, getsMembers))
      return;
    if (getsMembers) {
      builder.relocated(SectionId::Info, Relocation::Members, builder.graph->pieces[index].slot);
      builder[SectionId::Info].u32(dies.scope().entry);
    }
    dies.closeLevel();
  }

  /// Writes a scope, or a class without its nested pieces. True if that has opened a level.
  bool openPiece(PieceIndex index, Disposition disposition, bool isLeader, bool getsChildren) {
    UnitGraph &graph = *builder.graph;
    const Piece &piece = graph.pieces[index];
    bool hasSharedUnits =
        !builder.context->link.sharedUnits.empty() && graph.family != Family::Swift;
    children.clear();
    if (piece.kind == PieceKind::Class)
      graph.forEachOwnChild(index, [&](InputOffset offset, PieceIndex) {
        // A declaration needs only the template arguments that its name lacks.
        Die child = builder.unit->dieAt(offset);
        children.addIf(disposition == Disposition::Written
                           ? !hasSharedUnits || !isLeftOutOfMovedClass(graph, offset)
                           : piece.traits.hasSimpleName && isTemplateParameterTag(child.tag()),
                       offset);
        return builder.unit->endOfSubtree(offset);
      });

    bool hasChildren = getsChildren || !children.empty();
    dies.writeDie(
        piece.offset,
        (disposition == Disposition::Declared ? MakeDeclaration : 0) |
            changeOfChildren(*builder.unit->dieAt(piece.offset).abbreviation, hasChildren));
    for (InputOffset child : children) {
      auto method =
          std::ranges::lower_bound(graph.leadingMethods, child, {}, &LeadingMethod::offset);
      if (isLeader && method != graph.leadingMethods.end() && method->offset == child)
        builder.define(method->slot);
      dies.writeSubtrees(child);
    }
    return hasChildren;
  }

  /// Closes and opens scopes until those that are open are the ones around a piece.
  void enterScopesOf(PieceIndex index) {
    const List<Piece> &pieces = builder.graph->pieces;
    for (; !scopes.empty() && (index <= scopes.back() || index >= pieces[scopes.back()].end);
         scopes.takeLast())
      dies.closeLevel();
    if (scopes.empty())
      dies.scope() = {parentInHost};
    llvm::SmallVector<PieceIndex> missing;
    for (PieceIndex outer = index == 0 ? 0 : pieces[index].parent;
         outer != (scopes.empty() ? 0 : scopes.back()); outer = pieces[outer].parent)
      missing.push_back(outer);
    for (PieceIndex outer : llvm::reverse(missing)) {
      openPiece(outer, dispositionAsScope(pieces[outer]), /*isLeader=*/false,
                /*getsChildren=*/true);
      scopes.add(outer);
    }
  }

  Qualifier qualifierAround(PieceRef piece) {
    if (!piece || builder.context->accelerator != Accelerator::Apple)
      return {0, Qualifier::Unknown};
    const List<Piece> &pieces = builder.graph->pieces;
    llvm::SmallVector<PieceIndex> missing;
    PieceIndex outer = piece->parent;
    for (; outer != 0 && !qualifiers.contains(outer); outer = pieces[outer].parent)
      missing.push_back(outer);
    Qualifier qualifier = qualifiers.lookup(outer);
    for (PieceIndex scope : llvm::reverse(missing))
      qualifiers[scope] = qualifier =
          builder.collector.qualifierInside(builder.unit->dieAt(pieces[scope].offset), qualifier);
    return qualifier;
  }

  ShardBuilder builder;
  DieWriter dies{builder};
  List<PieceIndex> scopes;
  List<InputOffset> children;
  /// By the slots of a copy and of a type that it names, the slot that it names instead.
  llvm::DenseMap<std::pair<Slot, Slot>, Slot> redirects;
  /// By piece, for its children.
  llvm::DenseMap<PieceIndex, Qualifier> qualifiers;
};

/// Classes may nest to any depth, so this keeps a stack of its own.
class FragmentCopier {
public:
  explicit FragmentCopier(ShardBuilder &builder)
      : builder(builder), out(builder[SectionId::Info]) {}

  void copy(Fragments fragments, uint32_t parentEntry) {
    for (open.push_back({fragments, parentEntry}); !open.empty();) {
      Progress &top = open.back();
      if (top.fragments.empty()) {
        open.pop_back();
        continue;
      }
      if (!std::exchange(top.isBegun, true))
        begin(top);
      if (std::optional<Progress> members = copyUntilMembers(top))
        open.push_back(*members);
      else
        end(top);
    }
    for (auto [position, target] : internalReferences)
      store(out.at(position), load<uint32_t>(target));
  }

private:
  /// How far the first of some fragments has been copied.
  struct Progress {
    Fragments fragments;
    uint32_t parentEntry;
    bool isBegun = false;
    uint32_t position = 0, relocation = 0;
    /// Where its entries are among the host's.
    uint32_t firstEntry = 0;

    const Fragment &fragment() const { return *fragments.front(); }
    uint8_t *at(uint32_t offset) const {
      return fragment().shard->contributions[SectionId::Info].at(offset);
    }
    uint32_t entryInHost(uint32_t entry) const {
      return entry == parentInHost  ? parentEntry
             : entry > parentInHost ? entry
                                    : entry - fragment().entries.first + firstEntry;
    }
  };

  void begin(Progress &progress) {
    const Fragment &fragment = progress.fragment();
    progress.position = fragment.bytes.first;
    progress.relocation = fragment.relocations.first;
    progress.firstEntry = builder.collector.entries().size();
    const CollectedEntries &index = fragment.shard->index;
    for (uint32_t i = fragment.entries.first; i < fragment.entries.second; ++i) {
      IndexEntry entry = index.entries[i];
      entry.parent = progress.entryInHost(entry.parent);
      builder.collector.addMoved(entry, index.names[entry.name]);
    }
  }

  std::optional<Progress> copyUntilMembers(Progress &progress) {
    const Shard &origin = *progress.fragment().shard;
    while (progress.relocation < progress.fragment().relocations.second) {
      Relocation relocation = origin.relocations[progress.relocation++];
      uint8_t *field = progress.at(relocation.position);
      auto number = load<uint32_t>(field);
      out.append({progress.at(progress.position), field});
      progress.position = relocation.position + 4;

      switch (relocation.kind) {
      case Relocation::MovedCode:
        // From now on the field says where the DIE went.
        store(field, builder.infoOffset());
        builder.writeCode(builder.codeFor(origin.declarations[number]));
        break;
      case Relocation::MovedFile:
        out.uleb(builder.lineTable ? number : 0);
        break;
      case Relocation::MovedDie:
        internalReferences.emplace_back(out.size(), progress.at(number));
        builder.offsetInto(SectionId::Info, SectionId::Info, 0);
        break;
      case Relocation::Definition:
        builder.define(number);
        break;
      case Relocation::Members:
        progress.position += 4;
        return Progress{builder.context->movedDies->membersOf(number),
                        progress.entryInHost(load<uint32_t>(field + 4))};
      case Relocation::ForeignDie:
        builder.foreignReference(origin.foreignDies[number]);
        break;
      default:
        assert(relocation.kind >= Relocation::Type && relocation.kind <= Relocation::LineString &&
               "any other field of a moved DIE means the same in every shard");
        builder.relocated(SectionId::Info, relocation.kind, number);
      }
    }
    return std::nullopt;
  }

  void end(Progress &progress) {
    const Fragment &fragment = progress.fragment();
    out.append({progress.at(progress.position), progress.at(fragment.bytes.second)});
    for (IndexEntry &entry : builder.collector.entries().subspan(
             progress.firstEntry, fragment.entries.second - fragment.entries.first))
      entry.die = load<UnitOffset>(progress.at(entry.die.value));
    progress = {progress.fragments.subspan(1), progress.parentEntry};
  }

  ShardBuilder &builder;
  Buffer &out;
  llvm::SmallVector<Progress, 4> open;
  /// Each is a field of the host, and the MovedCode of its target.
  llvm::SmallVector<std::pair<uint32_t, const uint8_t *>> internalReferences;
};

} // namespace

void Fragment::numberFiles(FileTable &files) const {
  for (uint32_t i = relocations.first; i < relocations.second; ++i)
    if (Relocation relocation = shard->relocations[i]; relocation.kind == Relocation::MovedFile) {
      uint8_t *field = shard->contributions[SectionId::Info].at(relocation.position);
      store<uint32_t>(field, files.numberOf(shard->files[load<uint32_t>(field)]));
    }
}

MovedDies::MovedDies(const Workers &workers, std::span<Shard> shards, const EmitContext &context) {
  llvm::TimeTraceScope trace("Encode moved DIEs");
  std::vector<Shard *> moving;
  std::vector<const Source *> sources;
  for (Shard &shard : shards)
    if (shard.kind == Shard::MovedDies) {
      moving.push_back(&shard);
      sources.push_back(shard.graph->source);
    }
  if (moving.empty())
    return;

  List<uint32_t> hosts = findHosts(context.link);
  fragments.resize(moving.size());
  workers.forEach(moving.size(),
                  [&](size_t i) { fragments[i] = listFragments(*moving[i], hosts, context.link); });
  groupFragments(context.link);
  if (!context.link.sharedUnits.empty()) {
    for (const Shard *shard : moving)
      for (const MovedPiece &movedPiece : shard->graph->movedPieces)
        if (PieceRef piece = shard->graph->pieceAt(movedPiece.offset);
            movedPiece.owner == noSlot && isCopy(piece, movedPiece))
          copies.set(uint64_t(hosts[movedPiece.slot]) << 32 | piece->slot, movedPiece.slot);
  }

  SourceReleaser releaser(sources);
  workers.forEachWith<FragmentWriter>(moving.size(), [&](size_t i, FragmentWriter &writer) {
    withContext(sources[i]->name(),
                [&] { writer.write(*moving[i], fragments[i], *this, context); });
    moving[i]->graph->movedPieces = {};
    releaser.finished(i);
  });
}

void MovedDies::groupFragments(const LinkGraph &link) {
  uint32_t groupCount = 0;
  std::vector<std::pair<uint32_t, const Fragment *>> all;
  for (const std::vector<Fragment> &ofShard : fragments)
    for (const Fragment &fragment : ofShard) {
      const MovedPiece &movedPiece = fragment.shard->graph->movedPieces[fragment.movedPieces.first];
      uint64_t place = isAtTopOfSharedUnit(movedPiece, fragment.host, link)
                           ? keyOf(AtTop, fragment.host)
                       : movedPiece.owner != noSlot ? keyOf(Member, movedPiece.owner)
                                                    : keyOf(Replacement, movedPiece.slot);
      for (uint64_t key : {place, keyOf(InUnit, fragment.host)})
        all.emplace_back(groupNumbers.findOrAdd(key, [&] { return groupCount++; }), &fragment);
    }
  groups = {groupCount, [&](auto add) {
              for (auto [group, fragment] : all)
                add(group, fragment);
            }};
}

StringRef MovedDies::nameOf(uint32_t sharedUnit) const {
  StringRef name;
  for (const Fragment *fragment : inUnit(sharedUnit))
    addFile(name, fragment->fileOfTypes);
  return name.empty() ? sharedUnitName : name;
}

void MovedDies::clear() {
  for (const std::vector<Fragment> &ofShard : fragments) {
    Shard &shard = *ofShard.front().shard;
    Shard emptied(shard.kind, *shard.graph, shard.outputUnit);
    emptied.strings = std::move(shard.strings);
    emptied.lineStrings = std::move(shard.lineStrings);
    emptied.warnings = std::move(shard.warnings);
    shard = std::move(emptied);
  }
}

void copyFragments(ShardBuilder &builder, Fragments fragments, IndexScope scope) {
  if (!fragments.empty())
    FragmentCopier(builder).copy(fragments, scope.entry);
}

} // namespace dsymkit
