package com.android.build.gradle.internal.dependency

import org.gradle.api.artifacts.transform.*
import org.gradle.api.file.FileSystemLocation
import org.gradle.api.provider.Provider
import org.gradle.api.tasks.Classpath

abstract class IdentityTransform implements TransformAction<TransformParameters.None> {
    @InputArtifact @Classpath abstract Provider<FileSystemLocation> getInputArtifact()

    @Override
    void transform(TransformOutputs outputs) {
        outputs.file(inputArtifact)
    }
}
