#include "driver/LinkTasks.h"
#include "fs/InputWatch.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"

namespace dsymkit {
namespace {

using llvm::sys::path::extension;

bool isLinkedCode(llvm::file_magic magic) {
  using llvm::file_magic;
  return magic == file_magic::macho_executable || magic == file_magic::macho_bundle ||
         magic == file_magic::macho_dynamically_linked_shared_lib ||
         magic == file_magic::macho_kext_bundle;
}

/// Empty if the slice has none.
std::string uuidOf(const MachOFile &slice) {
  std::vector<Bytes> commands = slice.commands(macho::LC_UUID);
  return commands.empty() ? ""
                          : llvm::toHex(asText(commands[0].subspan(sizeof(macho::load_command))));
}

struct ProductSlice {
  Architecture architecture;
  std::string uuid;
  bool hasDebugMap;
  bool hasCode;
};

/// The executable of a WatchKit app has nothing but the linker's stubs.
bool hasCode(const MachOFile &slice) {
  for (const Segment &segment : slice.segments())
    for (const macho::section_64 &section : segment.sections)
      if (section.flags & macho::S_ATTR_PURE_INSTRUCTIONS && section.size != 0 &&
          !fixedName(section.sectname).contains("stub"))
        return true;
  return false;
}

/// A program or library in an archive.
struct Product {
  std::string path;
  std::vector<ProductSlice> slices;
};

/// None for any other file, such as a static library.
std::vector<ProductSlice> productSlicesOf(const std::string &path) {
  llvm::file_magic magic;
  check(llvm::identify_magic(path, magic), "cannot open it");
  if (!isLinkedCode(magic) && magic != llvm::file_magic::macho_universal_binary)
    return {};
  MappedFile file(path);
  if (llvm::any_of(universalSlices(file.bytes()), [](const Slice &slice) {
        return !isLinkedCode(llvm::identify_magic(asText(slice.bytes)));
      }))
    return {};
  std::vector<ProductSlice> slices;
  for (const MachOFile &slice : openSlices(file.bytes()))
    slices.push_back(
        {slice.architecture(), uuidOf(slice), !Binary(slice).inputs().empty(), hasCode(slice)});
  return slices;
}

/// A dSYM that cannot be read describes nothing.
std::vector<std::string> uuidsInDsym(const std::string &bundle) try {
  std::vector<std::string> uuids;
  for (const std::string &path : dwarfFilesIn(bundle))
    for (MappedFile file(path); const MachOFile &slice : openSlices(file.bytes()))
      uuids.push_back(uuidOf(slice));
  return uuids;
} catch (const Error &) {
  return {};
}

bool hasDwarfInEachSlice(const std::string &path) {
  MappedFile file(path);
  return llvm::none_of(openSlices(file.bytes()),
                       [](const MachOFile &slice) { return slice.dwarfSections().info.empty(); });
}

/// Xcode names a dSYM after the bundle whose executable it describes, or else after the file.
std::string dsymStemOf(StringRef binary) {
  StringRef bundle = parent_path(binary);
  if (bundle.ends_with("/Contents/MacOS") || filename(parent_path(bundle)) == "Versions")
    bundle = parent_path(parent_path(bundle));
  bool isExecutable =
      !extension(bundle).empty() && llvm::sys::path::stem(bundle) == filename(binary);
  return filename(isExecutable ? bundle : binary).str();
}

/// Whether a binary may be a vendor's: it is a framework or library that an application carries.
/// `path` is under Products/.
bool isEmbeddedLibrary(StringRef path) {
  bool isInApplication = false, isInFramework = false;
  for (StringRef folder : llvm::split(parent_path(path), '/')) {
    isInApplication |= extension(folder) == ".app";
    isInFramework |= isInApplication && extension(folder) == ".framework";
  }
  return isInFramework || (isInApplication && filename(parent_path(path)) == "Frameworks");
}

/// Why a product gets no dSYM, though nothing has failed.
struct NoDsym {
  std::string reason;
};

class ArchiveCompleter : JobContext {
public:
  ArchiveCompleter(const JobContext &context, const std::string &archive)
      : JobContext(context), archive(archive), productsFolder(archive + "/Products/") {}

  bool run() {
    survey();
    if (products.empty() && succeeded)
      fail("'" + archive + "' has no program or library under Products");
    for (const Product &product : products) {
      try {
        complete(product);
      } catch (const NoDsym &refusal) {
        ++lacking;
        diagnostics.warning(
            Warning(WarningId::MissingDsym, refusal.reason, "it gets no dSYM").about(product.path));
        diagnostics.flush();
      } catch (const Error &error) {
        ++lacking;
        report(error);
      }
      stopCheckingInputs(); // The next product has other objects.
    }
    say(archive + ": wrote " + Twine(written) + (written == 1 ? " dSYM; " : " dSYMs; ") +
        Twine(products.size() - lacking) + " of " + Twine(products.size()) + " binaries have one");
    return succeeded;
  }

private:
  void survey() {
    diagnostics.progress("searching the archive");
    FolderContents contents;
    searchFolder(archive, contents);
    // A link to a folder of dSYMs is as good as the folder.
    if (fs::is_symlink_file(archive + "/dSYMs"))
      searchFolder(archive + "/dSYMs", contents);
    for (const std::string &dsym : llvm::concat<std::string>(contents.dsyms, contents.linkedDsyms))
      described.insert_range(uuidsInDsym(dsym));
    for (const std::string &path : contents.files) {
      if (!path.starts_with(productsFolder))
        continue;
      try {
        auto slices =
            withContext("cannot read '" + path + "'", [&] { return productSlicesOf(path); });
        for (const ProductSlice &slice : slices)
          shipped.insert(slice.uuid);
        // Xcode asks for the dSYM of a library even if that has no code.
        bool isLibrary = isEmbeddedLibrary(StringRef(path).drop_front(productsFolder.size()));
        if (llvm::any_of(slices, [&](const ProductSlice &slice) {
              return isLibrary || slice.hasCode || slice.hasDebugMap;
            }))
          products.push_back({path, std::move(slices)});
      } catch (const Error &error) {
        report(error);
      }
    }
  }

  void complete(const Product &product) {
    std::vector<ProductSlice> missing;
    llvm::copy_if(product.slices, std::back_inserter(missing), [&](const ProductSlice &slice) {
      return isWanted(slice.architecture, options) &&
             (slice.uuid.empty() || !described.contains(slice.uuid));
    });
    if (missing.empty())
      return;
    bool mayBeVendors =
        isEmbeddedLibrary(StringRef(product.path).drop_front(productsFolder.size()));
    Options linkOptions = options;
    linkOptions.architectures.clear();
    for (const ProductSlice &slice : missing) {
      if (slice.uuid.empty())
        throw NoDsym{"it has no UUID, by which a dSYM is found"};
      if (!slice.hasDebugMap && !mayBeVendors)
        throw NoDsym{
            "it is stripped or was built without -g, so only its own build can make its dSYM"};
      linkOptions.architectures.push_back(slice.architecture.name());
    }
    linkOptions.output = freePathFor(product, missing.front().uuid);
    linkOptions.ignored.push_back({WarningId::NoDebugMap});

    bool hasDwarf = link(product, linkOptions, mayBeVendors);
    for (const ProductSlice &slice : missing)
      described.insert(slice.uuid);
    ++written;
    say("wrote " + linkOptions.output + (hasDwarf ? "" : ", with symbols only"));
  }

  /// Two products may have one name, as a framework has in an app and in its watch app.
  std::string freePathFor(const Product &product, const std::string &uuid) const {
    std::string stem = archive + "/dSYMs/" + dsymStemOf(product.path);
    std::array paths{stem + ".dSYM", stem + "-" + uuid + ".dSYM"};
    for (const std::string &path : paths) {
      if (!fs::exists(statusOf(path)))
        return path;
      if (llvm::none_of(uuidsInDsym(path), [&](StringRef each) { return shipped.contains(each); }))
        throw NoDsym{"'" + path + "' is damaged or from another build, and must be removed first"};
    }
    throw NoDsym{"other dSYMs have both of the names that it could get"};
  }

  /// Returns whether the dSYM has DWARF. Once a dSYM is there, no later run replaces it, and Xcode
  /// asks for no other. So one that lacks what the program was built with would hide that loss.
  bool link(const Product &product, const Options &linkOptions, bool mayBeVendors) {
    diagnostics.clearProgress();
    Diagnostics own = linkOptions.makeDiagnostics();
    bool hasDwarf = false;
    makeDsym({linkOptions, workers, own}, product.path, [&](const std::string &dwarfFile) {
      for (WarningId id : {WarningId::MissingObject, WarningId::StaleObject,
                           WarningId::UnreadableObject, WarningId::Dsymutil})
        if (own.hasWarned(id))
          throw NoDsym{"its objects are not as they were linked (--ignore " + nameOf(id).str() +
                       " accepts that)"};
      hasDwarf = hasDwarfInEachSlice(dwarfFile);
      if (!hasDwarf && !mayBeVendors)
        throw NoDsym{"its objects give no debug info"};
    });
    return hasDwarf;
  }

  void report(const Error &error) {
    diagnostics.error(describeFailure(error));
    succeeded = false;
  }

  void say(const Twine &line) const {
    diagnostics.clearProgress();
    if (!options.quiet)
      llvm::outs() << line << "\n";
    flushStandardOutput();
  }

  const std::string &archive;
  std::string productsFolder;

  std::vector<Product> products;
  /// The UUIDs of the products, and those that have a dSYM.
  llvm::StringSet<> shipped, described;
  size_t written = 0, lacking = 0;
  bool succeeded = true;
};

} // namespace

bool updateFolder(const JobContext &context, const std::string &folder) {
  if (!context.options.output.empty())
    fail("cannot use -o to update the folder '" + folder + "'");
  FolderContents contents;
  searchFolder(folder, contents);
  if (contents.dsyms.empty())
    fail("'" + folder + "' is not a dSYM bundle, and holds none");
  bool succeeded = true;
  for (const std::string &dsym : contents.dsyms) {
    try {
      makeDsym(context, dsym);
    } catch (const Error &error) {
      context.diagnostics.error(describeFailure(error));
      stopCheckingInputs();
      succeeded = false;
    }
  }
  return succeeded;
}

bool completeArchive(const JobContext &context, const std::string &archive) {
  const Options &options = context.options;
  if (!options.output.empty() || options.isFlat || options.discardsOutput ||
      options.inputsAreYaml || options.wantsAssembly)
    fail("cannot use -o, --flat, --no-output, -y or -S with the archive '" + archive + "'");
  // An unknown option, say, must stop the run before any dSYM is written.
  if (options.warningsAreErrors && context.diagnostics.warningCount() > 0)
    fail("'" + archive + "' was not changed, because of --werror");
  return ArchiveCompleter(context, archive).run();
}

} // namespace dsymkit
