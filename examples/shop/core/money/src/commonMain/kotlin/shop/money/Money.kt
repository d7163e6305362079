package shop.money

data class Money(val cents: Int) {
    operator fun plus(other: Money): Money = Money(cents + other.cents)

    operator fun minus(other: Money): Money = Money(cents - other.cents)

    operator fun times(count: Int): Money = Money(cents * count)

    fun percent(share: Int): Money {
        require(share in 0..100) { "not a percentage: $share" }
        return Money((cents * share + 50) / 100)
    }

    fun format(): String {
        if (cents < 0) {
            return "-" + Money(-cents).format()
        }
        return "${cents / 100}." + (cents % 100).toString().padStart(2, '0')
    }
}
