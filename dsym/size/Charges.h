// Charges each DIE with its own bytes and with what it uses in other sections.
#pragma once

#include "size/Account.h"
#include "size/DieTable.h"

namespace dsymkit::sizes {

/// Adds all the bytes of the accounts to the report's rows, unless those are sections.
void chargeDwarf(Accounts &accounts, Report &report);

class Charges {
public:
  Charges(const DebugInfo &info, Accounts &accounts, Report &report);

  void toDie(DieIndex die, uint64_t bytes) {
    addToRow(rows[die], bytes);
    report.removableByShrink += isRedundant[die] ? bytes : 0;
    report.removableForBacktraces += isInBacktraces[die] ? 0 : bytes;
  }
  /// For strings, which may stay when their first user goes.
  void stringToDie(DieIndex die, uint64_t bytes) { addToRow(rows[die], bytes); }
  /// For what belongs to no DIE. It goes to the row `kind`, unless the rows are units.
  void toUnit(const Unit &unit, const char *kind, uint64_t bytes);

  /// Runs `read`. If that meets damage, what it has not claimed of `account` counts as unreadable.
  template <typename Read> void attempt(Account &account, Read read) {
    try {
      read();
    } catch (const Error &error) {
      account.isDamaged = true;
      report.noteDamage(error.what());
    }
  }

  bool isDiscarded(const Unit &unit, uint64_t address) const {
    return address < accounts.lowestCodeAddress ||
           address >= llvm::maxUIntN(unit.encoding.addressSize * 8) - 1;
  }

  const DebugInfo &info;
  Accounts &accounts;
  Report &report;
  const DieTable dies;
  /// Whether a DIE describes discarded code, or repeats the definition of a type.
  std::vector<bool> isRedundant;
  /// Whether a DIE is a function with code, or is needed for the name of one.
  std::vector<bool> isInBacktraces;

private:
  void group();
  void markForBacktraces(DieIndex die);
  void addToRow(RowId row, uint64_t bytes) {
    if (report.groupBy != GroupBy::Section)
      report.rows[row].bytes += bytes;
  }

  /// By DIE.
  std::vector<RowId> rows;
  std::vector<RowId> unitRows;
};

// The passes, in the order that decides who is the first user of a string.
void chargeDies(Charges &charges);
void chargeLineTables(Charges &charges);
void chargeUnitTables(Charges &charges);
void chargeIndexes(Charges &charges);

} // namespace dsymkit::sizes
