package com.android.build.gradle.tasks.factory

import org.gradle.api.tasks.Internal
import org.gradle.api.tasks.testing.Test

abstract class AndroidUnitTest extends Test {
    @Internal String variantName
}
