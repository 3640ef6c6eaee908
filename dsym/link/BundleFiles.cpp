#include "link/Assemble.h"

#include "bundle/RelocationMap.h"
#include "bundle/Remarks.h"
#include "macho/DsymLayout.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/TimeProfiler.h"

namespace dsymkit {
namespace {

BundleFile resourceFile(const Twine &path, Bytes contents) {
  BundleFile file{("Resources/" + path).str(), Chunks(1)};
  file.contents.front().append(contents);
  return file;
}

void mapPathsIn(llvm::json::Value &value, const PrefixMap &prefixMap) {
  if (llvm::json::Array *array = value.getAsArray()) {
    for (llvm::json::Value &element : *array)
      mapPathsIn(element, prefixMap);
  } else if (llvm::json::Object *object = value.getAsObject()) {
    for (auto &member : *object)
      mapPathsIn(member.second, prefixMap);
  } else if (auto mapped = prefixMap.mapText(value.getAsString().value_or(""))) {
    value = llvm::json::fixUTF8(*mapped);
  }
}

/// Maps the destination of each file in the resource to its source.
void listFiles(const EmbeddedResource &resource, std::map<std::string, std::string> &sources) {
  if (!fs::is_directory(resource.source)) {
    if (resource.destination.empty())
      fail("cannot embed '" + resource.source +
           "': its destination is the Resources folder itself");
    sources[resource.destination] = resource.source;
    return;
  }
  std::error_code code;
  for (fs::recursive_directory_iterator entry(resource.source, code), end; !code && entry != end;
       entry.increment(code)) {
    StringRef relative = StringRef(entry->path()).drop_front(resource.source.size()).ltrim('/');
    if (!fs::is_directory(entry->path()))
      sources[prepend(resource.destination, relative)] = entry->path();
  }
  check(code, "cannot embed '" + resource.source + "'");
}

class FileMaker {
public:
  FileMaker(const SliceInputs &inputs, Diagnostics &diagnostics)
      : map(inputs.map), objects(inputs.objects), options(inputs.options),
        diagnostics(diagnostics) {}

  void addSwiftInterfaces() {
    std::map<StringRef, StringRef> paths;
    llvm::StringSet<> conflicts;
    for (const InputObject &object : objects.all()) {
      for (const auto &[name, path] : object.interfaces) {
        StringRef earlier = std::exchange(paths[name], path);
        if (!earlier.empty() && earlier != path && conflicts.insert(name).second)
          object.warn(diagnostics, {WarningId::SwiftInterface,
                                    "the Swift module " + name + " has two interfaces, '" +
                                        earlier + "' and '" + path + "'",
                                    "the last one found is kept"});
      }
    }
    for (auto [name, path] : paths) {
      std::string source = prepend(options.input.prependPath, path);
      try {
        if (name.contains('/'))
          fail("the module's name is not a file name");
        MappedFile file(source);
        // Its header has the compiler's flags.
        std::optional<std::string> mapped = options.input.prefixMap.mapText(asText(file.bytes()));
        files.push_back(
            resourceFile("Swift/" + map.architecture.family() + "/" + name + ".swiftinterface",
                         mapped ? asBytes(*mapped) : file.bytes()));
      } catch (const Error &error) {
        diagnostics.warning(Warning(WarningId::SwiftInterface, "cannot copy the Swift interface '" +
                                                                   source + "': " + error.what())
                                .naming(source));
      }
    }
  }

  /// An object's section only names the file that holds its remarks.
  void addRemarks() {
    RemarkFile remarks(options.remarks.prependPath, options.remarks.dropsThoseWithoutLocation);
    forEachSection("__remarks", WarningId::Remarks, [&](const macho::section_64 &, Bytes contents) {
      withContext("its remarks are left out", [&] { remarks.add(asText(contents)); });
    });
    if (remarks.empty())
      return;
    std::string text = remarks.contents(options.remarks.writesYaml, options.input.prefixMap);
    files.push_back(resourceFile("Remarks/" + options.binaryName + sliceSuffix(), asBytes(text)));
  }

  /// A profiler needs them to relate samples to source, and the linker leaves them out.
  void addPseudoProbes() {
    auto concatenate = [&](StringRef name) {
      Buffer all;
      forEachSection(name, WarningId::PseudoProbes,
                     [&](const macho::section_64 &section, Bytes contents) {
                       if (section.nreloc != 0)
                         fail(name + " is left out, because it has relocations");
                       all.append(contents);
                     });
      return all;
    };
    Buffer probes = concatenate("__probes");
    Buffer descriptors = concatenate("__probe_descs");
    if (probes.empty() && descriptors.empty())
      return;
    files.push_back(resourceFile("Profiling/pseudo_probes" + sliceSuffix(), probes.bytes()));
    files.push_back(
        resourceFile("Profiling/pseudo_probe_descs" + sliceSuffix(), descriptors.bytes()));
  }

  void addCacheConfigs() {
    std::vector<std::string> configs = map.cacheConfigs;
    if (configs.empty())
      return;
    if (!options.input.prefixMap.empty()) {
      for (std::string &text : configs) {
        llvm::json::Value config = unwrap(llvm::json::parse(text));
        mapPathsIn(config, options.input.prefixMap);
        text = llvm::formatv("{0}", config);
      }
    }
    files.push_back(
        resourceFile("CASConfigs.json", asBytes("[\n" + llvm::join(configs, ",\n") + "\n]\n")));
  }

  void addEmbeddedResources() {
    llvm::StringSet<> taken{(dwarfFolder.drop_front() + "/" + options.binaryName).str(),
                            relocationMapPath(map.architecture, options.binaryName)};
    for (const BundleFile &file : files)
      taken.insert(file.path);
    std::map<std::string, std::string> sources;
    for (const EmbeddedResource &resource : options.resources)
      listFiles(resource, sources);
    for (const auto &[destination, source] : sources) {
      withContext("cannot embed '" + source + "'",
                  [&] { files.push_back(resourceFile(destination, MappedFile(source).bytes())); });
      if (taken.contains(files.back().path))
        fail("cannot embed a resource as " + files.back().path + ", which the link itself writes");
    }
  }

  std::vector<BundleFile> files;

private:
  /// Calls `use(header, contents)` for each object that has the section. An Error is a warning.
  template <typename Use> void forEachSection(StringRef name, WarningId id, Use use) const {
    for (const InputObject &object : objects.all()) {
      if (!object.file || object.file->fileType() != macho::MH_OBJECT)
        continue;
      for (const Segment &segment : object.file->segments()) {
        for (const macho::section_64 &section : segment.sections) {
          try {
            if (fixedName(section.sectname) == name && section.size != 0)
              use(section, object.file->contents(section));
          } catch (const Error &error) {
            object.warn(diagnostics, {id, error.what()});
          }
        }
      }
    }
  }

  /// Tells apart the files of a universal program's slices.
  std::string sliceSuffix() const {
    std::string triple = map.architecture.triple();
    return options.sliceCount > 1 ? "-" + triple.substr(0, triple.find('-')) : "";
  }

  const DebugMap &map;
  const InputObjects &objects;
  const EngineOptions &options;
  Diagnostics &diagnostics;
};

} // namespace

std::vector<BundleFile> makeBundleFiles(const SliceInputs &inputs, Diagnostics &diagnostics) {
  llvm::TimeTraceScope trace("Make bundle files");
  FileMaker maker(inputs, diagnostics);
  maker.addSwiftInterfaces();
  maker.addRemarks();
  maker.addPseudoProbes();
  if (inputs.map.isFirstSlice) {
    maker.addCacheConfigs();
    maker.addEmbeddedResources();
  }
  return std::move(maker.files);
}

} // namespace dsymkit
