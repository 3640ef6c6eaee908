// The names under which a producer may index a DIE.
#pragma once

#include <string_view>

namespace dsymkit::verify {

/// Whether `candidate` is `name` without its template arguments, as `f` is for `f<int>`.
bool isTemplateStem(std::string_view candidate, std::string_view name);

/// For the Objective-C method `-[K(Category) run:]`: `run:`, or the method without its category.
bool isObjCMethodAlias(std::string_view candidate, std::string_view method);

/// The class of an Objective-C method: `K` for `-[K(Category) run:]`. Empty for any other name.
std::string_view objCClassOf(std::string_view name);

/// For the Objective-C method `-[K(Category) run:]`: `K` or `K(Category)`.
bool isObjCClassOf(std::string_view candidate, std::string_view method);

} // namespace dsymkit::verify
