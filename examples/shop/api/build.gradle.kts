plugins { id("shop.multiplatform") }

kotlin { jvm() }
