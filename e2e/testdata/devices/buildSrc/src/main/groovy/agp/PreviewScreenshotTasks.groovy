package com.android.compose.screenshot.tasks

import org.gradle.api.tasks.testing.Test

abstract class PreviewScreenshotUpdateTask extends Test {}

abstract class PreviewScreenshotValidationTask extends Test {}
