package com.android.build.gradle.internal.tasks

abstract class ManagedDeviceInstrumentationTestTask extends InstrumentTestTask {
    @Override
    protected void announce(String test) {}
}
