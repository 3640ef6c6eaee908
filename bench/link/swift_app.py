"""Generates an app in Swift, Objective-C, C and C++, and builds it for arm64 macOS with swiftc.

Debian packages no large Swift source, so the Swift is generated: modules of features, each with a
model, an async store, a screen and a view, whose members are drawn at random. A feature uses the
types of an earlier module. The first module is optimised as a whole, and the rest are compiled
file by file at -Onone.

swiftc is slow, so only one team's modules are compiled. Each of their names holds the word Team00,
and the other teams get copies of the objects with another number in that word.
"""

import random
from pathlib import Path

from bench import ROOT
from bench.build import shell_line
from bench.link.corpus import Corpus

NAME = "swift-app"
MODULES = 3  # of each team
TEAMS = 20
FIRST_TEAM = "Team00"
AREAS = ["Account", "Billing", "Catalog", "Delivery", "Inventory", "Messaging", "Search", "Support"]
THINGS = ["Subscription", "Notification", "Attachment", "Preference", "Transaction", "Suggestion"]
WORDS = ["title", "owner", "count", "price", "notes", "state", "score", "label", "range", "limit"]
TYPES = ["Int", "String", "Double", "Bool", "[String]", "Int?", "[String: Int]", "Set<Int>"]

SHARED = """
public protocol Model: Hashable, Sendable {
  var id: Int { get }
  func describe() -> [String]
}
public protocol Source<Item>: Sendable {
  associatedtype Item: Model
  func load(page: Int) async throws -> [Item]
}
public enum Loading<Value> { case idle, running(Double), done(Value), failed(any Error) }
public struct NotFound: Error {
  public let id: Int
  public init(id: Int) { self.id = id }
}
@inlinable public func grouped<T: Model, K: Hashable>(_ items: [T], by key: (T) -> K) -> [K: [T]] {
  items.reduce(into: [:]) { groups, item in groups[key(item), default: []].append(item) }
}

public protocol View {}
public struct Text: View { let text: String; public init(_ text: String) { self.text = text } }
public struct Pair<First: View, Second: View>: View { let first: First; let second: Second }
public enum Either<First: View, Second: View>: View { case first(First), second(Second) }
public struct Padding { public init() {} }
public struct Font { public init() {} }
public struct Modified<Content: View, Modifier>: View { let content: Content; let how: Modifier }
extension View {
  public func with<M>(_ how: M) -> Modified<Self, M> { Modified(content: self, how: how) }
}
@resultBuilder public enum Builder {
  public static func buildPartialBlock<A: View>(first: A) -> A { first }
  public static func buildPartialBlock<A, B>(accumulated: A, next: B) -> Pair<A, B> {
    Pair(first: accumulated, second: next)
  }
  public static func buildEither<A, B>(first: A) -> Either<A, B> { .first(first) }
  public static func buildEither<A, B>(second: B) -> Either<A, B> { .second(second) }
}
public struct Stack<Content: View>: View {
  let content: Content
  public init(@Builder content: () -> Content) { self.content = content() }
}
"""

FEATURE = """
public struct {name}: Model {{
  public let id: Int
{fields}
  public func describe() -> [String] {{ [{descriptions}].filter {{ !$0.isEmpty }} }}
}}

public enum {name}Event: Hashable {{
  case added({name}), removed(id: Int)
{cases}
}}

public actor {name}Store: Source {{
  var items: [Int: {name}] = [:]
  var history: [{name}Event] = []

  public func load(page: Int) async throws -> [{name}] {{
    await Task.yield()
    return Array(items.values.sorted {{ $0.id < $1.id }}.dropFirst(page * 20).prefix(20))
  }}
  public func apply(_ event: {name}Event) throws {{
    switch event {{
    case .added(let item): items[item.id] = item
    case .removed(let id): if items.removeValue(forKey: id) == nil {{ throw NotFound(id: id) }}
{handlers}
    }}
    history.append(event)
  }}
}}

public final class {name}Screen<S: Source<{name}>> {{
  let source: S
  public private(set) var state = Loading<[{name}]>.idle
  public var observers: [(Loading<[{name}]>) -> Void] = []
  public init(source: S) {{ self.source = source }}

  public func refresh(pages: Int) async {{
    do {{
      var all: [{name}] = []
      for page in 0..<pages {{
        state = .running(Double(page) / Double(pages))
        all += try await source.load(page: page)
      }}
      state = .done(all)
    }} catch {{ state = .failed(error) }}
    observers.forEach {{ $0(state) }}
  }}
  public func sections() -> [(String, Int)] {{
    guard case .done(let all) = state else {{ return [] }}
    return grouped(all) {{ $0.{key} }}.map {{ ("\\($0.key)", Set($0.value).count) }}
  }}
}}

public struct {name}Page: View {{
  let item: {name}
  @Builder public var body: some View {{
{rows}
  }}
}}
"""

ROW = """    Stack {{
      Text("{word}").with(Font())
      if item.id > {limit} {{ Text("\\(item.{word})").with(item) }} \
else {{ Text("").with(Padding()) }}
    }}.with(Padding())"""

OBJECTIVE_C = """
#include <stdlib.h>
__attribute__((objc_root_class)) @interface {name}Cell
@property int row;
@property (assign) {name}Cell *next;
- (int)heightWithScale:(int (^)(int))scale;
@end
@implementation {name}Cell
- (int)heightWithScale:(int (^)(int))scale {{
  return scale(abs(self.row)) + [self.next heightWithScale:^(int x) {{ return scale(x) / 2; }}];
}}
@end
"""

C = """
#include <stdio.h>
#include <time.h>
void log_{name}(FILE *file, const struct tm *when) {{ fprintf(file, "%d", when->tm_hour); }}
"""

CPP = """
#include <functional>
#include <map>
#include <string>
#include <vector>
struct {name}Index {{
  std::map<std::string, std::vector<int>> rows;
  void visit(const std::string &word, const std::function<void(int)> &use);
}};
void {name}Index::visit(const std::string &word, const std::function<void(int)> &use) {{
  for (int row : rows[word]) use(row);
}}
"""


def feature(name: str, earlier_models: list[str], chance: random.Random) -> str:
    members = {word: chance.choice(TYPES) for word in chance.sample(WORDS, chance.randint(3, 8))}
    if earlier_models:
        members["related"] = f"[{chance.choice(earlier_models)}]"
    changing = list(members.items())[: chance.randint(1, 4)]
    return FEATURE.format(
        name=name,
        key=next(iter(members)),
        fields="\n".join(f"  public var {word}: {kind}" for word, kind in members.items()),
        descriptions=", ".join(f"String(describing: {word})" for word in members),
        rows="\n".join(ROW.format(word=word, limit=chance.randrange(99)) for word in members),
        cases="\n".join(f"  case {word}(id: Int, {kind})" for word, kind in changing),
        handlers="\n".join(
            f"    case .{word}(let id, let value): items[id]?.{word} = value"
            for word, _ in changing
        ),
    )


def swift_module(
    corpus: Corpus, name: str, files: dict[str, str], imports: list[Path], is_optimized: bool
) -> list[Path]:
    """Adds the step that builds a module. Returns its .swiftmodule, and then its objects."""
    folder = corpus.root / NAME / "swift"
    # The step runs a copy, so that another checkout finds the module up to date.
    script = corpus.source(NAME, "swiftc.py", (ROOT / "scripts/macho_swiftc.py").read_text())
    sources = [corpus.source(NAME, f"{file}.swift", text) for file, text in files.items()]
    flags = ["-dwarf-version=5", "-suppress-warnings", *(["-O", "-wmo"] if is_optimized else [])]
    module = folder / f"{name}.swiftmodule"
    objects = [folder / f"{stem}.o" for stem in ([name] if is_optimized else files)]
    compiler: list[str | Path] = ["python3", script, "--module", name, "--out", folder]
    corpus.step(module, [script, *sources, *imports], [*compiler, *sources, *flags], objects)
    return [module, *objects]


def copy_for_team(corpus: Corpus, file: Path, number: int) -> Path:
    team = f"Team{number:02}"
    copy = file.with_name(file.name.replace(FIRST_TEAM, team))
    rename = shell_line(["env", "LC_ALL=C", "sed", f"s/{FIRST_TEAM}/{team}/g", file])
    return corpus.shell_step(copy, [file], f"{rename} > {shell_line([copy])}")


def build(work: Path) -> Path:
    corpus = Corpus(work / "corpus")
    chance = random.Random(0)
    built = {"Shared": swift_module(corpus, "Shared", {"Shared": SHARED}, [], is_optimized=True)}
    imported = "Shared"
    models: list[str] = []
    for number in range(MODULES):
        module = f"{chance.choice(AREAS)}Feature{number}{FIRST_TEAM}"
        names = [f"{area}{chance.choice(THINGS)}Record{number}{FIRST_TEAM}" for area in AREAS]
        header = f"import Shared\nimport {imported}\n"
        files = {name: header + feature(name, models, chance) for name in names}
        built[module] = swift_module(corpus, module, files, built[imported][:1], number == 0)
        imported, models = module, names

    def compiled(file: str, text: str) -> Path:
        return corpus.compile(NAME, corpus.source(NAME, file, text), ["-O2", "-gdwarf-5"])

    shared = [*built.pop("Shared"), compiled("main.c", "int main(void) { return 0; }\n")]
    swift = [file for module in built.values() for file in module]
    others = [
        compiled(FIRST_TEAM + file, text.format(name=FIRST_TEAM))
        for file, text in (("Cell.m", OBJECTIVE_C), ("Log.c", C), ("Index.cpp", CPP))
    ]
    inputs = [*shared, *swift, *others]
    for number in range(1, TEAMS):
        originals = swift if number % 3 else swift + others
        inputs += [copy_for_team(corpus, file, number) for file in originals]

    modules = [file for file in inputs if file.suffix == ".swiftmodule"]
    flags = [word for module in modules for word in ("-add_ast_path", str(module))]
    corpus.link(NAME, [file for file in inputs if file.suffix == ".o"], flags, depends=modules)
    corpus.run()
    return corpus.root / NAME / NAME
