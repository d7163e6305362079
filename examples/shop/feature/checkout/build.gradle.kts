plugins { id("shop.multiplatform") }

kotlin {
    jvm("desktop")

    sourceSets.commonMain.dependencies {
        api(project(":core:catalog"))
        api(project(":feature:cart"))
    }
}
