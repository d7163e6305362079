package shop.server

import shop.api.OrderReply
import shop.api.OrderRequest
import shop.checkout.Checkout

class OrderHandler(private val checkout: Checkout) {
    fun handle(request: OrderRequest): OrderReply {
        if (request.isEmpty()) {
            return OrderReply(400, "empty order")
        }
        return try {
            OrderReply(200, checkout.price(request.quantities, request.coupon).format())
        } catch (refused: IllegalArgumentException) {
            OrderReply(404, refused.message.orEmpty())
        }
    }
}
