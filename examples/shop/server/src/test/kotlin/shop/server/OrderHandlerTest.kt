package shop.server

import kotlin.test.Test
import kotlin.test.assertEquals
import shop.api.OrderRequest
import shop.catalog.Catalog
import shop.catalog.Product
import shop.checkout.Checkout
import shop.money.Money

class OrderHandlerTest {
    private val handler = OrderHandler(Checkout(Catalog(listOf(Product("tea", "Green tea", Money(450)))), emptyMap()))

    @Test
    fun `prices an order`() {
        assertEquals("13.50", handler.handle(OrderRequest(mapOf("tea" to 3))).body)
    }

    @Test
    fun `answers 404 for an unknown product`() {
        assertEquals(404, handler.handle(OrderRequest(mapOf("pot" to 1))).status)
    }
}
