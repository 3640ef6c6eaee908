#pragma once

#include "emit/Excerpts.h"
#include "emit/Plans.h"

namespace dsymkit {

/// Writes excerpts into the unit that is being built, in that unit's forms and with its files.
class GraftWriter {
public:
  GraftWriter(UnitBuilder &builder, Planner &planner, EntryCollector &collector)
      : builder(builder), planner(planner), collector(collector) {}

  /// Each class among them gets its own grafts in turn.
  void write(const Excerpts &all, std::span<const Excerpt> excerpts, IndexScope scope);

private:
  struct Attribute {
    uint16_t name;
    uint16_t form;
    ExcerptValue kind;
    uint64_t number;
    Bytes bytes;
  };
  /// A class whose grafted members are being written.
  struct OpenClass {
    std::span<const Excerpt> members;
    IndexScope scope;
  };

  void writeExcerpt(const Excerpts &all, Excerpt excerpt, IndexScope scope);
  void readAttributes(Cursor &cursor, const Donor &donor);
  uint16_t formFor(const Attribute &attribute) const;
  IndexScope writeDie(uint16_t tag, bool hasChildren, const Donor &donor, IndexScope parent);
  void writeValue(const Attribute &attribute, const Donor &donor, DieSummary &summary);

  UnitBuilder &builder;
  Planner &planner;
  EntryCollector &collector;
  List<OpenClass> openClasses;

  // For one excerpt.
  List<IndexScope> scopes;
  List<UnitOffset> places;
  Holes internalHoles;
  // For one DIE.
  List<Attribute> attributes;
  Buffer declaration;
};

} // namespace dsymkit
