package shop.checkout

import kotlin.test.Test
import kotlin.test.assertEquals
import shop.catalog.Catalog
import shop.catalog.Product
import shop.money.Money

class CheckoutTest {
    private val checkout = Checkout(Catalog(listOf(Product("tea", "Green tea", Money(450)))), mapOf("TEN" to 10))

    @Test
    fun `takes a coupon off the total`() {
        assertEquals(Money(810), checkout.price(mapOf("tea" to 2), "TEN"))
    }

    @Test
    fun `ignores an unknown coupon`() {
        assertEquals(Money(450), checkout.price(mapOf("tea" to 1), "FREE"))
    }
}
