// Compilers spell one type in several ways, so gdb rewrites each name, and each name that the user
// types, as its demangler would print it. An index must hold that spelling:
//
//   gcc      pair<const char*, long unsigned int>       array<int, 4>
//   clang    pair<const char *, unsigned long>          array<int, 4UL>
//   gdb      pair<char const*, unsigned long>           array<int, 4> or array<int, 4ul>
//
// This parser takes what compilers write in DW_AT_name, and prints as it goes. gdb leaves a name
// alone if it cannot parse all of it, as with a lambda or `decltype(nullptr)`, and so do we.

#include "index/GdbIndex.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace dsymkit {
namespace {

enum Keyword : unsigned {
  NoKeyword = 0,
  Const = 1 << 0,
  Volatile = 1 << 1,
  Restrict = 1 << 2,
  Int = 1 << 3,
  Signed = 1 << 4,
  Unsigned = 1 << 5,
  Char = 1 << 6,
  Short = 1 << 7,
  Long = 1 << 8,
  LongLong = 1 << 9,
  Double = 1 << 10,
  Qualifiers = Const | Volatile | Restrict,
};

Keyword keywordFor(StringRef word) {
  return llvm::StringSwitch<Keyword>(word)
      .Case("const", Const)
      .Case("volatile", Volatile)
      .Case("restrict", Restrict)
      .Case("int", Int)
      .Case("signed", Signed)
      .Case("unsigned", Unsigned)
      .Case("char", Char)
      .Case("short", Short)
      .Case("long", Long)
      .Case("double", Double)
      .Default(NoKeyword);
}

bool isWordCharacter(char letter) {
  return llvm::isAlnum(letter) || letter == '_' || letter == '$';
}

class Respeller {
public:
  Respeller(StringRef name, GdbVersion version, std::string &out)
      : rest(name), version(version), out(out) {}

  bool wholeName() { return (peekWord() == "operator" ? operatorName() : type()) && atEnd(); }
  bool dependsOnVersion() const { return hasAskedVersion; }

private:
  bool isCurrentGdb() {
    hasAskedVersion = true;
    return version == GdbVersion::Current;
  }

  bool atEnd() { return (rest = rest.ltrim(' ')).empty(); }
  char peek() { return atEnd() ? '\0' : rest.front(); }
  bool skip(StringRef token) { return !atEnd() && rest.consume_front(token); }
  bool copy(StringRef token) {
    bool found = skip(token);
    out += found ? token : "";
    return found;
  }
  StringRef peekWord() { return atEnd() ? "" : rest.take_while(isWordCharacter); }

  /// Skips the keywords that are among `wanted`, and returns them.
  unsigned keywords(unsigned wanted) {
    unsigned found = 0;
    for (StringRef word = peekWord(); keywordFor(word) & wanted; word = peekWord()) {
      Keyword keyword = keywordFor(word);
      found |= keyword == Long && (found & Long) ? LongLong : keyword;
      skip(word);
    }
    return found;
  }

  void printQualifiers(unsigned found) {
    out += found & Const ? " const" : "";
    out += found & Volatile ? " volatile" : "";
    out += found & Restrict ? " restrict" : "";
  }

  void printArithmeticType(unsigned found) {
    if (found & Unsigned)
      out += "unsigned ";
    else if ((found & Signed) && (found & Char))
      out += "signed ";
    out += found & Double     ? (found & Long ? "long double" : "double")
           : found & Char     ? "char"
           : found & Short    ? "short"
           : found & LongLong ? "long long"
           : found & Long     ? "long"
                              : "int";
  }

  /// Bounds the recursion, which a name's brackets drive.
  bool nested(bool (Respeller::*part)()) {
    constexpr unsigned maxDepth = 512;
    bool parsed = ++depth < maxDepth && (this->*part)();
    --depth;
    return parsed;
  }

  bool type() {
    unsigned qualifiers = keywords(Qualifiers);
    if (unsigned arithmetic = keywords(~Qualifiers))
      printArithmeticType(arithmetic);
    else if (!qualifiedName())
      return false;
    printQualifiers(qualifiers | keywords(Qualifiers));
    if (peek() == '(' && !atGroup())
      return depth > 0 && isCurrentGdb() && parameters();
    if (!declarator())
      return false;
    // gdb takes `unsigned __int128` and `int *__restrict` for declarations of a variable.
    if (StringRef word = peekWord(); word.starts_with("__") && (depth == 0 || isCurrentGdb())) {
      out += ' ';
      copy(word);
    }
    return true;
  }

  bool qualifiedName() {
    do {
      if (!copy("(anonymous namespace)")) {
        StringRef word = peekWord();
        if (word.empty() || llvm::isDigit(word.front()) || keywordFor(word))
          return false;
        copy(word);
      }
      if (peek() == '<' && !templateArguments())
        return false;
    } while (!rest.starts_with("::*") && copy("::"));
    return true;
  }

  bool templateArguments() {
    out += out.back() == '<' ? " " : "";
    if (!copy("<"))
      return false;
    do {
      if (!nested(&Respeller::templateArgument))
        return false;
    } while (comma());
    out += out.back() == '>' ? " " : "";
    return copy(">");
  }

  bool comma() {
    bool found = skip(",");
    out += found ? ", " : "";
    return found;
  }

  bool templateArgument() {
    if (copy("&"))
      return qualifiedName();
    if (peek() != '(' || rest.starts_with("(anonymous namespace)"))
      return peek() == '-' || peek() == '\'' || llvm::isDigit(peek()) ? literal(/*isCast=*/false)
                                                                      : type();
    if (!skip("(&"))
      return copy("(") && type() && copy(")") && literal(/*isCast=*/true);
    out += '&';
    return qualifiedName() && skip(")");
  }

  bool literal(bool isCast) {
    if (peek() == '\'')
      return character(isCast);
    copy("-");
    StringRef number = peekWord();
    StringRef digits = number.rtrim("uUlL");
    if (digits.empty() || !llvm::isDigit(digits.front()))
      return false;
    skip(number);
    out += digits;
    if (StringRef suffix = number.drop_front(digits.size()); !isCast) {
      bool isUnsigned = suffix.contains_insensitive('u');
      out += isUnsigned ? "u" : "";
      out.append(suffix.size() - isUnsigned, 'l');
    }
    return true;
  }

  /// Such as 'a', '\n' or '\012'. gdb does not read '\xfd'.
  bool character(bool isCast) {
    size_t end = rest.find('\'', rest.starts_with("'\\") ? 3 : 2);
    if (end == StringRef::npos)
      return false;
    StringRef quoted = rest.take_front(end + 1);
    StringRef text = quoted.drop_front().drop_back();
    unsigned code = uint8_t(text.front());
    if (text.consume_front("\\")) {
      size_t control = StringRef("abtnvfr").find(text.front());
      if (text.getAsInteger(8, code) && text.size() > 1)
        return false;
      if (!llvm::isDigit(text.front()))
        code = control == StringRef::npos ? text.front() : '\a' + control;
    }
    skip(quoted);
    out += isCast ? "" : "(char)";
    out += isCurrentGdb() ? std::to_string(code) : quoted.str();
    return text.size() <= 3;
  }

  /// Whether a member pointer's `Class::*` comes next.
  bool atMemberPointer() {
    if (peekWord().empty() && !rest.starts_with("(anonymous namespace)"))
      return false;
    int brackets = 0;
    for (auto [position, letter] : llvm::enumerate(rest)) {
      brackets += (letter == '<' || letter == '(') - (letter == '>' || letter == ')');
      if (brackets < 0 || (brackets == 0 && llvm::is_contained({',', '*', '&'}, letter)))
        return letter == '*' && rest.take_front(position).ends_with("::");
    }
    return false;
  }

  /// What follows a type's name: `*const`, `(&)[3]` or `(Class::*)(int) const`.
  bool declarator() {
    while (true) {
      if (atMemberPointer()) {
        out += out.back() == '(' ? "" : " ";
        if (!qualifiedName() || !copy("::*"))
          return false;
      } else if (!copy("*") && !copy("&")) {
        break;
      }
      printQualifiers(keywords(Qualifiers));
    }
    bool isInGroup = std::exchange(opensGroup, false);
    if (peek() != '(')
      return peek() != '[' || bounds();
    if (!atGroup())
      return false;
    out += isInGroup ? "" : " ";
    opensGroup = true;
    if (!copy("(") || !nested(&Respeller::declarator) || !copy(")"))
      return false;
    return peek() == '(' ? parameters() : bounds();
  }

  /// Whether the parenthesis that comes next holds a declarator, and not parameters.
  bool atGroup() {
    StringRef start = rest;
    skip("(");
    bool isGroup = peek() == '*' || peek() == '&' || atMemberPointer();
    rest = start;
    return isGroup;
  }

  bool parameters() {
    if (!skip("(void)") && !skip("()")) {
      copy("(");
      do {
        if (!copy("...") && !nested(&Respeller::type))
          return false;
      } while (comma());
      if (!copy(")"))
        return false;
    } else {
      out += "()";
    }
    printQualifiers(keywords(Qualifiers));
    return true;
  }

  bool bounds() {
    out += ' ';
    while (copy("["))
      if ((peek() != ']' && !literal(/*isCast=*/false)) || !copy("]"))
        return false;
    return out.back() == ']';
  }

  bool operatorName() {
    copy("operator");
    if (StringRef word = peekWord(); word == "new" || word == "delete") {
      out += ' ';
      copy(word);
      copy("[]");
    } else if (!word.empty()) {
      out += ' ';
      return type();
    } else {
      constexpr llvm::StringLiteral longestFirst[] = {
          "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--",
          "->",  "()",  "[]",  "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "+",  "-",
          "*",   "/",   "%",   "^",  "&",  "|",  "~",  "!",  "=",  "<",  ">",  ","};
      if (llvm::none_of(longestFirst, [&](StringRef symbol) { return copy(symbol); }))
        return false;
    }
    return isCurrentGdb() && (atEnd() || templateArguments());
  }

  StringRef rest;
  GdbVersion version;
  std::string &out;
  bool hasAskedVersion = false;
  unsigned depth = 0;
  /// The next declarator is the one inside parentheses.
  bool opensGroup = false;
};

} // namespace

bool appendGdbSpelling(StringRef name, GdbVersion version, std::string &out) {
  size_t start = out.size();
  Respeller respeller(name, version, out);
  if (!respeller.wholeName()) {
    out.resize(start);
    out += name;
  }
  return respeller.dependsOnVersion();
}

} // namespace dsymkit
