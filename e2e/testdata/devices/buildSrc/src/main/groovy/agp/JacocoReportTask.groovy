package com.android.build.gradle.internal.coverage

import org.gradle.api.DefaultTask
import org.gradle.api.file.ConfigurableFileCollection
import org.gradle.api.file.DirectoryProperty
import org.gradle.api.tasks.*

abstract class JacocoReportTask extends DefaultTask {
    @InputFiles abstract ConfigurableFileCollection getCoverageFiles()
    @Classpath abstract ConfigurableFileCollection getClassFileCollection()
    @Classpath abstract ConfigurableFileCollection getJacocoClasspath()
    @OutputDirectory abstract DirectoryProperty getOutputReportDir()

    @TaskAction
    void report() {
        File data = coverageFiles.singleFile, classes = classFileCollection.singleFile, xml = outputReportDir.file('report.xml').get().asFile
        if (!data.file) throw new IOException('no coverage data was found')
        ant.taskdef(name: 'jacoco', classname: 'org.jacoco.ant.ReportTask', classpath: jacocoClasspath.asPath)
        ant.jacoco {
            ant.executiondata { ant.file(file: data) }
            ant.structure(name: 'variant') { ant.classfiles { ant.fileset(dir: classes) } }
            ant.xml(destfile: xml)
        }
    }
}
