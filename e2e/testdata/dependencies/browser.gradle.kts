
// Appended to a module of the shop, to give it browser tests. Kotlin's own Karma is a fork that only GitHub serves.
kotlin { js { browser() } }
rootProject.extensions.getByType<org.jetbrains.kotlin.gradle.targets.js.nodejs.NodeJsRootExtension>().versions.karma.version = "6.4.4"
