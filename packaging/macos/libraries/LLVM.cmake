# The files of LLVM that the tools call, as one archive. LLVM's own build would compile four times as
# many. If a link lacks one of LLVM's functions, add its file below.

set(llvm "${SOURCES}/llvm-project/llvm")
add_library(LLVM STATIC)

function(add_llvm_sources folder)
  list(TRANSFORM ARGN REPLACE ".+" "${llvm}/lib/${folder}/\\0.cpp")
  target_sources(LLVM PRIVATE ${ARGN})
endfunction()

add_llvm_sources(BinaryFormat DXContainer Dwarf MachO Magic Wasm XCOFF)
add_llvm_sources(Bitstream/Reader BitstreamReader)
add_llvm_sources(DebugInfo/DWARF DWARFAbbreviationDeclaration DWARFAcceleratorTable
  DWARFAddressRange DWARFCFIPrinter DWARFCompileUnit DWARFContext DWARFDebugAbbrev DWARFDebugAddr
  DWARFDebugArangeSet DWARFDebugAranges DWARFDebugFrame DWARFDebugInfoEntry DWARFDebugLine
  DWARFDebugLoc DWARFDebugMacro DWARFDebugPubTable DWARFDebugRangeList DWARFDebugRnglists DWARFDie
  DWARFExpressionPrinter DWARFFormValue DWARFGdbIndex DWARFListTable DWARFTypeUnit DWARFUnit
  DWARFUnitIndex DWARFUnwindTablePrinter DWARFVerifier)
add_llvm_sources(DebugInfo/DWARF/LowLevel DWARFCFIProgram DWARFExpression DWARFUnwindTable)
add_llvm_sources(Demangle DLangDemangle Demangle ItaniumDemangle MicrosoftDemangle
  MicrosoftDemangleNodes RustDemangle)
add_llvm_sources(Object Archive Binary BuildID COFFObjectFile DXContainer Decompressor ELF
  ELFObjectFile Error MachOObjectFile MachOUniversal ObjectFile RelocationResolver SymbolicFile
  WasmObjectFile WindowsResource XCOFFObjectFile)
add_llvm_sources(Remarks BitstreamRemarkParser BitstreamRemarkSerializer RemarkFormat RemarkLinker
  RemarkParser RemarkSerializer RemarkStringTable YAMLRemarkParser YAMLRemarkSerializer)
add_llvm_sources(Support ABIBreak APFloat APInt ARMAttributeParser ARMBuildAttributes Allocator CRC
  Chrono CommandLine Compression ConvertUTF ConvertUTFWrapper DJB DataExtractor Debug DebugCounter
  ELFAttrParserCompact ELFAttributes Errno Error ErrorHandling ExponentialBackoff FormatVariadic
  FormattedStream GlobPattern HexagonAttributeParser HexagonAttributes IntegerInclusiveInterval
  IntervalMap JSON Jobserver LEB128 LineIterator MD5 ManagedStatic MemAlloc MemoryBuffer
  MemoryBufferRef NativeFormatting Optional Parallel Path Process Program RISCVAttributeParser
  RISCVAttributes RISCVISAUtils Regex SHA256 ScopedPrinter Signals SmallPtrSet SmallVector SourceMgr
  StringExtras StringMap StringRef StringSaver Threading TimeProfiler Twine Unicode UnicodeCaseFold
  VirtualFileSystem WithColor YAMLParser YAMLTraits raw_ostream xxhash)
add_llvm_sources(TargetParser ARMTargetParser ARMTargetParserCommon Host RISCVISAInfo
  SubtargetFeature Triple)
file(GLOB regex_sources "${llvm}/lib/Support/reg*.c")
target_sources(LLVM PRIVATE ${regex_sources})

# What LLVM's own configuration finds on every macOS. Its backtraces and crash handlers stay off.
include("${llvm}/../cmake/Modules/LLVMVersion.cmake")
foreach(feature IN ITEMS DECL_ARC4RANDOM DECL_FE_ALL_EXCEPT DECL_FE_INEXACT DLOPEN FUTIMENS
    GETPAGESIZE GETRUSAGE ISATTY MACH_MACH_H MALLOC_MALLOC_H MALLOC_ZONE_STATISTICS POSIX_SPAWN PREAD
    PTHREAD_GETNAME_NP PTHREAD_H PTHREAD_MUTEX_LOCK PTHREAD_RWLOCK_INIT PTHREAD_SETNAME_NP SETENV
    SIGALTSTACK STRERROR_R STRUCT_STAT_ST_MTIMESPEC_TV_NSEC SYSCONF SYSEXITS_H SYS_IOCTL_H SYS_MMAN_H
    UNISTD_H)
  set(HAVE_${feature} 1)
endforeach()
foreach(feature IN ITEMS ENABLE_THREADS ENABLE_ZLIB ENABLE_ZSTD HAS_ATOMICS ON_UNIX
    UNREACHABLE_OPTIMIZE)
  set(LLVM_${feature} 1)
endforeach()
set(LLVM_HOST_TRIPLE ${MACOS_ARCH}-apple-darwin)
set(LLVM_DEFAULT_TARGET_TRIPLE ${LLVM_HOST_TRIPLE})
set(PACKAGE_NAME LLVM)
set(PACKAGE_VERSION ${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}.${LLVM_VERSION_PATCH})
foreach(header IN ITEMS abi-breaking.h config.h llvm-config.h)
  configure_file("${llvm}/include/llvm/Config/${header}.cmake" llvm-include/llvm/Config/${header})
endforeach()

# The headers that TableGen writes are the same on every system, so the host's serve.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/host-include")
file(CREATE_LINK "${HOST_LLVM}/include/llvm" "${PROJECT_BINARY_DIR}/host-include/llvm" SYMBOLIC)
set(llvm_includes
  "${PROJECT_BINARY_DIR}/llvm-include" "${llvm}/include" "${PROJECT_BINARY_DIR}/host-include")
target_include_directories(LLVM PRIVATE ${llvm_includes})
target_link_libraries(LLVM PRIVATE z zstd)
set(common_headers algorithm functional map memory optional set string vector llvm/ADT/DenseMap.h
  llvm/ADT/STLExtras.h llvm/ADT/SmallString.h llvm/ADT/StringExtras.h llvm/Support/Error.h
  llvm/Support/FormatVariadic.h)
list(TRANSFORM common_headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
target_precompile_headers(LLVM PRIVATE ${common_headers})
set_property(SOURCE "${llvm}/lib/Demangle/RustDemangle.cpp" PROPERTY SKIP_PRECOMPILE_HEADERS ON)

configure_file(LLVMConfig.cmake.in LLVMConfig.cmake @ONLY)
install(TARGETS LLVM)
install(FILES "${PROJECT_BINARY_DIR}/LLVMConfig.cmake" DESTINATION lib/cmake/llvm)
