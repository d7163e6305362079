plugins {
    id("shop.base")
    id("org.jetbrains.kotlin.jvm")
}

dependencies {
    implementation(project(":api"))
    implementation(project(":feature:checkout"))
    testImplementation(libs.kotlin.test)
}

tasks.test { useJUnitPlatform() }
