// Protocols, classes, generics and enums with payloads.
public protocol Animal {
  associatedtype Food
  var name: String { get }
  func eat(_ food: Food) -> Int
}

public struct Fish { public var grams: Int }

public enum Mood {
  case asleep
  case hungry(hours: Int)
  case playing(with: String, minutes: Double)
}

public class Cat: Animal {
  public let name: String
  public var mood = Mood.asleep
  public init(name: String) { self.name = name }
  public func eat(_ food: Fish) -> Int {
    if case .hungry(let hours) = mood { return food.grams * hours }
    return 0
  }
}

public final class Lion: Cat {
  var pride: [Cat] = []
  public override func eat(_ food: Fish) -> Int { super.eat(food) + pride.count }
}

public indirect enum Family<Member> {
  case child(Member)
  case parents(Family, Family)

  public func count() -> Int {
    switch self {
    case .child: return 1
    case .parents(let left, let right): return left.count() + right.count()
    }
  }
}

public var mascot = Fish(grams: 7)
