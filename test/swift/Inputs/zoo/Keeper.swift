// Closures, async functions, and calls to and from C.
import Scales

public struct Keeper<Charge: Animal> {
  public var charges: [Charge]

  public func feed(_ food: Charge.Food) -> Int {
    var total = 0
    charges.forEach { charge in total += charge.eat(food) }
    return total
  }
}

public actor Kitchen {
  var stock: [Fish] = []
  public func take() async throws -> Fish {
    await Task.yield()
    try Task.checkCancellation()
    return stock.popLast() ?? mascot
  }
}

public func serve(_ cat: Cat, from kitchen: Kitchen) async throws -> Int {
  let fish = try await kitchen.take()
  let eaten = Keeper(charges: [cat]).feed(fish)
  await Task.yield()
  return eaten + fish.grams
}

@_cdecl("zoo_weigh")
public func weigh(_ grams: Int32) -> Int32 {
  var reading = Reading(grams: grams, tare: 2)
  return scales_net(&reading)
}
