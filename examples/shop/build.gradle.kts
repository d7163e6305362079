plugins { id("shop.base") }

dependencies {
    kover(project(":api"))
    kover(project(":core:catalog"))
    kover(project(":core:money"))
    kover(project(":feature:cart"))
    kover(project(":feature:checkout"))
    kover(project(":server"))
}

kover.reports.filters.excludes.classes("shop.server.MainKt")
