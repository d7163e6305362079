pluginManagement {
    includeBuild("build-logic")
    repositories { mavenCentral() }
}

dependencyResolutionManagement {
    repositories { mavenCentral() }
}

rootProject.name = "shop"

include(":api", ":core:catalog", ":core:money", ":feature:cart", ":feature:checkout", ":server")
