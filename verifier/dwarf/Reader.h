// libdwarf behind owning types that throw InputError.
#pragma once

#include "support/Cursor.h"

#include <libdwarf.h>

#include <memory>
#include <vector>

namespace dsymkit::verify {

/// A Dwarf_Debug over sections that are already in memory. Use it from one thread.
class Session {
public:
  struct Section {
    const char *name;
    std::string_view bytes;
  };

  Session(std::initializer_list<Section> sections, ByteOrder order);
  Session(const Session &) = delete;
  Session &operator=(const Session &) = delete;
  ~Session();

  Dwarf_Debug get() const { return debug; }

  /// Calls a libdwarf function, adding its error argument. False means DW_DLV_NO_ENTRY.
  template <typename Function, typename... Arguments>
  bool call(Function function, Arguments... arguments) const {
    Dwarf_Error error = nullptr;
    int status = function(arguments..., &error);
    if (status == DW_DLV_ERROR)
      fail(error);
    return status == DW_DLV_OK;
  }

  /// The result of a function whose last argument before the error receives it.
  template <typename Result, typename Function, typename... Arguments>
  Result query(Function function, Arguments... arguments) const {
    Result result{};
    call(function, arguments..., &result);
    return result;
  }

private:
  [[noreturn]] void fail(Dwarf_Error error) const;
  static const Dwarf_Obj_Access_Methods_a methods;

  std::vector<Section> sections;
  ByteOrder order;
  Dwarf_Obj_Access_Interface_a access{this, &methods};
  Dwarf_Debug debug = nullptr;
};

class Attribute {
public:
  Attribute(const Session &session, Dwarf_Attribute attribute)
      : session(&session), handle(attribute, dwarf_dealloc_attribute) {}

  explicit operator bool() const { return handle != nullptr; }

  uint16_t form() const { return query<Dwarf_Half>(dwarf_whatform); }
  uint64_t offset() const { return query<Dwarf_Off>(dwarf_global_formref); }

private:
  template <typename Result, typename Function> Result query(Function function) const {
    return session->query<Result>(function, handle.get());
  }

  const Session *session;
  std::unique_ptr<Dwarf_Attribute_s, void (*)(Dwarf_Attribute)> handle;
};

class DieReader {
public:
  DieReader(const Session &session, Dwarf_Die die);

  uint64_t offset() const { return session->query<Dwarf_Off>(dwarf_dieoffset, handle.get()); }
  uint16_t tag() const { return session->query<Dwarf_Half>(dwarf_tag, handle.get()); }

  Attribute attribute(uint16_t name) const {
    return {*session, session->query<Dwarf_Attribute>(dwarf_attr, handle.get(), name)};
  }

  /// A string attribute, or null. It points into the section, and so outlives the session.
  const char *text(uint16_t name) const {
    return session->query<char *>(dwarf_die_text, handle.get(), name);
  }

private:
  const Session *session;
  std::unique_ptr<Dwarf_Die_s, void (*)(Dwarf_Die)> handle;
};

} // namespace dsymkit::verify
