package shop.checkout

import shop.cart.Cart
import shop.catalog.Catalog
import shop.money.Money

class Checkout(private val catalog: Catalog, private val coupons: Map<String, Int>) {
    fun price(quantities: Map<String, Int>, coupon: String? = null): Money {
        val cart = Cart()
        for ((sku, quantity) in quantities) {
            val product = requireNotNull(catalog.find(sku)) { "unknown product: $sku" }
            cart.add(sku, product.price, quantity)
        }
        val total = cart.total()
        return total - total.percent(coupons[coupon] ?: 0)
    }
}
