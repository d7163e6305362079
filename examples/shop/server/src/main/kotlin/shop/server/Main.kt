package shop.server

import shop.api.OrderRequest
import shop.catalog.Catalog
import shop.catalog.Product
import shop.checkout.Checkout
import shop.money.Money

fun main(skus: Array<String>) {
    val catalog = Catalog(listOf(Product("tea", "Green tea", Money(450))))
    val handler = OrderHandler(Checkout(catalog, emptyMap()))
    println(handler.handle(OrderRequest(skus.groupingBy { it }.eachCount())).body)
}
