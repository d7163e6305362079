plugins { id("shop.multiplatform") }

kotlin {
    jvm()
    js { nodejs() }
    linuxX64()
}
