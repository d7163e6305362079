plugins { id("shop.multiplatform") }

kotlin {
    jvm()
    js { nodejs() }
    linuxX64()

    sourceSets.commonMain.dependencies { api(project(":core:money")) }
}
