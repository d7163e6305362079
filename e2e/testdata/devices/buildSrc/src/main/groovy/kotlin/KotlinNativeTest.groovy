package org.jetbrains.kotlin.gradle.targets.nativ_.tasks

import org.gradle.api.provider.Property
import org.gradle.api.tasks.Input
import org.gradle.api.tasks.Internal
import org.gradle.api.tasks.options.Option
import org.gradle.api.tasks.testing.Test

// The real one is no Test. This one borrows its machinery, to have events and reports.
abstract class KotlinNativeTest extends Test {
    @Internal String targetName = 'iosSimulatorArm64'
}

abstract class KotlinNativeSimulatorTest extends KotlinNativeTest {
    @Input
    @Option(option = 'device', description = 'The simulator to run on')
    abstract Property<String> getDevice()

    @Override
    void executeTests() {
        List<String> command = ['sh', '-c', 'xcrun simctl spawn --standalone "$0" test.kexe', device.get()]
        assert new ProcessBuilder(command).tap { environment().putAll(System.getenv()) }.start().waitFor() == 0
        super.executeTests()
    }
}
