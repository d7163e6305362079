package shop.api

class OrderRequest(val quantities: Map<String, Int>, val coupon: String? = null) {
    fun isEmpty(): Boolean = quantities.values.all { it == 0 }
}

class OrderReply(val status: Int, val body: String)
