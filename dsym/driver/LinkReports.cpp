#include "driver/LinkTasks.h"
#include "input/Object.h"
#include "macho/MapYaml.h"

#include "llvm/Support/FormatVariadic.h"

namespace dsymkit {
namespace {

std::string describeType(uint8_t type) {
  using namespace macho;
  static constexpr std::pair<uint8_t, StringRef> names[] = {
      {N_GSYM, "N_GSYM"},    {N_FNAME, "N_FNAME"}, {N_FUN, "N_FUN"},     {N_STSYM, "N_STSYM"},
      {N_LCSYM, "N_LCSYM"},  {N_BNSYM, "N_BNSYM"}, {N_PC, "N_PC"},       {N_AST, "N_AST"},
      {N_OPT, "N_OPT"},      {N_RSYM, "N_RSYM"},   {N_SLINE, "N_SLINE"}, {N_ENSYM, "N_ENSYM"},
      {N_SSYM, "N_SSYM"},    {N_SO, "N_SO"},       {N_OSO, "N_OSO"},     {N_LIB, "N_LIB"},
      {N_LSYM, "N_LSYM"},    {N_BINCL, "N_BINCL"}, {N_SOL, "N_SOL"},     {N_PARAMS, "N_PARAM"},
      {N_VERSION, "N_VERS"}, {N_OLEVEL, "N_OLEV"}, {N_PSYM, "N_PSYM"},   {N_EINCL, "N_EINCL"},
      {N_ENTRY, "N_ENTRY"},  {N_LBRAC, "N_LBRAC"}, {N_EXCL, "N_EXCL"},   {N_RBRAC, "N_RBRAC"},
      {N_BCOMM, "N_BCOMM"},  {N_ECOMM, "N_ECOMM"}, {N_ECOML, "N_ECOML"}, {N_LENG, "N_LENG"},
      {N_UNDF, "UNDF"},      {N_ABS, "ABS"},       {N_SECT, "SECT"},     {N_PBUD, "PBUD"},
      {N_INDR, "INDR"}};
  uint8_t kind = type & N_STAB ? type : type & N_TYPE;
  const auto *found = llvm::find_if(names, [&](const auto &name) { return name.first == kind; });
  std::string name = found == std::end(names) ? hex(kind) : found->second.str();
  if (type & N_STAB)
    return name;
  return llvm::formatv("{0,-4} {1,-4} {2}", type & N_PEXT ? "PEXT" : "", name,
                       type & N_EXT ? "EXT" : "");
}

void printSymbolsOf(llvm::raw_ostream &out, const MachOFile &file, StringRef path) {
  const std::string rule(70, '-');
  out << rule << "\nSymbol table for: '" << path << "' (" << file.architecture().name() << ")\n"
      << rule << "\nIndex    n_strx   n_type             n_sect n_desc n_value\n"
      << "======== -------- ------------------ ------ ------ ----------------\n";
  for (uint32_t index = 0; index < file.symbolCount(); ++index) {
    Symbol symbol = file.symbol(index);
    out << llvm::formatv("[{0,6}] {1:x-8} {2:x-2} ({3,-13}) {4:x-2}     {5:x-4}   {6:x-16}", index,
                         symbol.n_strx, symbol.n_type, describeType(symbol.n_type), symbol.n_sect,
                         symbol.n_desc, symbol.n_value);
    if (StringRef name = file.nameOf(symbol); !name.empty())
      out << " '" << name << "'";
    out << "\n";
  }
  out << "\n\n";
}

/// Gives each entry its symbols, and drops the objects that cannot be read.
void resolveEntries(const Workers &workers, DebugMap &map, SliceContext &slice,
                    Diagnostics &diagnostics) {
  std::deque<InputObject> objects;
  for (const MapEntry &entry : map.entries)
    objects.emplace_back(slice, entry);
  workers.forEach(objects.size(), [&](size_t i) {
    try {
      if (objects[i].entry.type == macho::N_OSO)
        objects[i].entry.listed = objects[i].open();
    } catch (const Error &error) {
      objects[i].warnings.emplace_back(idOf(error, WarningId::UnreadableObject), error.what());
      objects[i].file.reset();
    }
  });
  map.entries.clear();
  for (InputObject &object : objects) {
    object.reportWarnings(diagnostics);
    if (object.file || object.entry.type != macho::N_OSO)
      map.entries.push_back(std::move(object.entry));
  }
}

} // namespace

void printSymbols(const std::string &path, const Options &options) {
  withContext("cannot read '" + path + "'", [&] {
    MappedFile file(path);
    for (const MachOFile &slice : openSlices(file.bytes()))
      if (isWanted(slice.architecture(), options))
        printSymbolsOf(llvm::outs(), slice, path);
  });
}

void printDebugMaps(const JobContext &context, const std::string &path) {
  const auto &[options, workers, diagnostics] = context;
  LinkInput input(path, options);
  for (DebugMap &map : input.maps()) {
    SliceContext slice{map, options.engine.input};
    reportMapWarnings(map, diagnostics);
    resolveEntries(workers, map, slice, diagnostics);
    printDebugMap(llvm::outs(), map);
  }
}

void printStatistics(llvm::raw_ostream &out, std::vector<Contribution> contributions) {
  const std::string rule = std::string(79, '-') + "\n";
  auto printRow = [&](const Contribution &row) {
    // dsymutil's measure of change: the difference over the mean of the two sizes.
    double mean = double(row.inputSize + row.outputSize) / 2;
    double change = mean == 0 ? 0 : (double(row.outputSize) - double(row.inputSize)) / mean;
    out << llvm::formatv("{0,-45} {1,10}b  {2,10}b {3,8:P}\n", filename(row.path).take_back(45),
                         row.inputSize, row.outputSize, change);
  };
  llvm::sort(contributions, [](const Contribution &a, const Contribution &b) {
    return std::tie(b.outputSize, a.path) < std::tie(a.outputSize, b.path);
  });
  out << ".debug_info section size (in bytes)\n"
      << rule << llvm::formatv("{0,-50} Object         dSYM   Change\n", "Filename") << rule;
  Contribution total{"Total"};
  for (const Contribution &row : contributions) {
    printRow(row);
    total.inputSize += row.inputSize;
    total.outputSize += row.outputSize;
  }
  out << rule;
  printRow(total);
  out << rule << "\n";
}

} // namespace dsymkit
