package greeter

fun greeting(apiLevel: Int): String = "Hello from API $apiLevel"
