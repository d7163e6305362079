package shop.cart

import shop.money.Money

class Cart {
    private class Line(val price: Money, val quantity: Int)

    private val lines = mutableMapOf<String, Line>()

    fun add(sku: String, price: Money, quantity: Int = 1) {
        require(quantity > 0) { "quantity must be positive" }
        val before = lines[sku]?.quantity ?: 0
        lines[sku] = Line(price, before + quantity)
    }

    fun remove(sku: String) {
        lines.remove(sku)
    }

    fun count(): Int = lines.values.sumOf { it.quantity }

    fun total(): Money = lines.values.fold(Money(0)) { sum, line -> sum + line.price * line.quantity }
}
