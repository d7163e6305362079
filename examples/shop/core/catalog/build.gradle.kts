plugins { id("shop.multiplatform") }

kotlin {
    jvm()
    js { nodejs() }

    sourceSets.commonMain.dependencies { api(project(":core:money")) }
}
