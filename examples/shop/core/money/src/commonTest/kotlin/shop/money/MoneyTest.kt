package shop.money

import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith

class MoneyTest {
    @Test
    fun addsCents() {
        assertEquals(Money(350), Money(100) + Money(250))
    }

    @Test
    fun roundsHalfACentUp() {
        assertEquals(Money(13), Money(125).percent(10))
    }

    @Test
    fun refusesMoreThanTheWhole() {
        assertFailsWith<IllegalArgumentException> { Money(100).percent(101) }
    }

    @Test
    fun padsCents() {
        assertEquals("12.05", Money(1205).format())
    }
}
