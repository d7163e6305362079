package shop.catalog

import kotlin.test.Ignore
import kotlin.test.Test
import kotlin.test.assertEquals
import kotlin.test.assertNull
import shop.money.Money

class CatalogTest {
    private val catalog = Catalog(listOf(Product("tea", "Green tea", Money(450)), Product("mug", "Café mug", Money(900))))

    @Test
    fun unknownSkuIsNull() {
        assertNull(catalog.find("pot"))
    }

    @Test
    fun searchIgnoresCase() {
        assertEquals(listOf("tea"), catalog.search("GREEN").map { it.sku })
    }

    // Ignored on purpose, so that the example has a skipped test to report.
    @Ignore
    @Test
    fun searchIgnoresAccents() {
        assertEquals(listOf("mug"), catalog.search("cafe").map { it.sku })
    }
}
