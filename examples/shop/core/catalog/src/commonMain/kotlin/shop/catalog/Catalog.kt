package shop.catalog

import shop.money.Money

class Product(val sku: String, val name: String, val price: Money)

class Catalog(private val products: List<Product>) {
    fun find(sku: String): Product? = products.firstOrNull { it.sku == sku }

    fun search(words: String): List<Product> {
        if (words.isBlank()) {
            return products
        }
        return products.filter { it.name.contains(words.trim(), ignoreCase = true) }
    }
}
