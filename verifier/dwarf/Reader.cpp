#include "dwarf/Reader.h"

#include "support/Text.h"

#include <dwarf.h>

#include <mutex>

namespace dsymkit::verify {

static const Session &sessionOf(void *object) { return *static_cast<const Session *>(object); }

// The methods that we leave null differ between libdwarf 0.11 and 2.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
const Dwarf_Obj_Access_Methods_a Session::methods = {
    .om_get_section_info =
        [](void *object, Dwarf_Unsigned index, Dwarf_Obj_Access_Section_a *out, int *) {
          const Section &section = sessionOf(object).sections[index];
          *out = {};
          out->as_name = section.name;
          out->as_size = section.bytes.size();
          out->as_entrysize = 1;
          return DW_DLV_OK;
        },
    .om_get_byte_order = [](void *object) -> Dwarf_Small {
      return sessionOf(object).order == ByteOrder::Big ? DW_END_big : DW_END_little;
    },
    // Each unit's header overrides these two.
    .om_get_length_size = [](void *) -> Dwarf_Small { return 4; },
    .om_get_pointer_size = [](void *) -> Dwarf_Small { return 8; },
    .om_get_filesize =
        [](void *object) {
          Dwarf_Unsigned size = 1;
          for (const Section &section : sessionOf(object).sections)
            size += section.bytes.size();
          return size;
        },
    .om_get_section_count = [](void *object) -> Dwarf_Unsigned {
      return sessionOf(object).sections.size();
    },
    .om_load_section =
        [](void *object, Dwarf_Unsigned index, Dwarf_Small **out, int *) {
          const char *bytes = sessionOf(object).sections[index].bytes.data();
          *out = reinterpret_cast<Dwarf_Small *>(const_cast<char *>(bytes));
          return DW_DLV_OK;
        },
};
#pragma GCC diagnostic pop

Session::Session(std::initializer_list<Section> given, ByteOrder order)
    : sections{{"", {}}}, order(order) {
  // Every object is freed by its owner, so libdwarf need not track them, which is slow.
  static std::once_flag configured;
  std::call_once(configured, dwarf_set_de_alloc_flag, 0);

  for (const Section &section : given)
    if (!section.bytes.empty())
      sections.push_back(section);
  if (!call(dwarf_object_init_b, &access, nullptr, nullptr, DW_GROUPNUMBER_ANY, &debug))
    throw InputError("libdwarf finds no DWARF");
}

Session::~Session() { dwarf_object_finish(debug); }

void Session::fail(Dwarf_Error error) const {
  std::string message = error ? dwarf_errmsg(error) : "libdwarf failed without a message";
  dwarf_dealloc_error(debug, error);
  // libdwarf has dozens of codes for a failed allocation, and each has this word in its name.
  if (message.substr(0, message.find_first_of(" :(")).find("ALLOC") != std::string::npos)
    throw std::bad_alloc();
  throw InputError(message);
}

DieReader::DieReader(const Session &session, Dwarf_Die die)
    : session(&session), handle(die, dwarf_dealloc_die) {
  if (!die)
    throw InputError("a DIE is missing");
}

} // namespace dsymkit::verify
