package shop.cart

import kotlin.test.Test
import kotlin.test.assertEquals
import shop.money.Money

class CartTest {
    private val cart = Cart()

    @Test
    fun startsEmpty() {
        assertEquals(Money(0), cart.total())
    }

    @Test
    fun addsTwoItems() {
        cart.add("tea", Money(450))
        cart.add("tea", Money(450))
        assertEquals(2, cart.count())
    }

    @Test
    fun totalsEveryLine() {
        cart.add("tea", Money(450), quantity = 2)
        cart.add("mug", Money(900))
        assertEquals(Money(1800), cart.total())
    }
}
