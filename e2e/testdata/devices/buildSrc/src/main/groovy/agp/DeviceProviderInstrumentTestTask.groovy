package com.android.build.gradle.internal.tasks

import org.gradle.api.GradleException

abstract class DeviceProviderInstrumentTestTask extends InstrumentTestTask {
    @Override
    protected void announce(String test) {
        List<String> command = [System.getenv('ANDROID_HOME') + '/platform-tools/adb', '-s', System.getenv('ANDROID_SERIAL'), 'shell', 'log', '-t', 'TestRunner', test]
        if (new ProcessBuilder(command).tap { environment().putAll(System.getenv()) }.start().waitFor() != 0) {
            throw new GradleException('com.android.builder.testing.api.DeviceException: No connected devices!')
        }
    }
}
