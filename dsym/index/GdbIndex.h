// The writer of .gdb_index: records in, bytes out.
#pragma once

#include "dwarf/Lists.h"
#include "support/Buffer.h"

#include <vector>

namespace dsymkit {

/// gdb has come to parse more names, and to print characters as numbers.
enum class GdbVersion : uint8_t { Gdb13, Current };

/// Appends gdb's spelling of a C or C++ name. If gdb would not parse the name, that is the name as
/// it stands. True if the other version may spell it differently.
bool appendGdbSpelling(StringRef name, GdbVersion version, std::string &out);

/// A name with all its scopes, as in `std::vector<int>::size`, in gdb's spelling.
struct GdbName {
  StringRef text;
  uint32_t hash = 0;
};

/// Goes on from the hash of a name's start to that of the start followed by `text`.
uint32_t extendGdbHash(uint32_t hash, StringRef text);

struct GdbSymbol {
  enum Kind : uint8_t { Type = 1, Variable = 2, Function = 3, Other = 4 };
  /// gdb needs each unit that has a function's code or a variable's storage. Of the many units that
  /// describe anything else, it needs one. C lets one name be a tag here and a typedef there.
  enum Role : uint8_t { InEachUnit, Tag, Typedef, Constant, Declaration };

  const GdbName *name = nullptr;
  Kind kind = Type;
  Role role = InEachUnit;
  bool isStatic = false;
};

struct GdbUnit {
  uint64_t offset = 0;
  /// Only a compile unit has these two.
  uint64_t size = 0;
  llvm::SmallVector<AddressRange, 2> addresses;
  /// Only a type unit has these two.
  uint64_t typeOffset = 0;
  uint64_t signature = 0;
  std::vector<GdbSymbol> symbols;
  /// The function that the program starts in, if the unit marks one, and then its language.
  const GdbName *main = nullptr;
  uint16_t language = 0;
};

struct GdbUnits {
  std::vector<GdbUnit> compileUnits, typeUnits;
  /// Some compile units list the symbols of the type units in their split files.
  bool standInForTypeUnits = false;
  /// Asks for version 9, which has a sixth table with the name of `main`.
  bool namesMain = false;
};

Buffer writeGdbIndex(const GdbUnits &units);

} // namespace dsymkit
