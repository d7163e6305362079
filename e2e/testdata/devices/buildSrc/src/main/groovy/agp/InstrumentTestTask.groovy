package com.android.build.gradle.internal.tasks

import groovy.xml.XmlUtil
import org.gradle.api.DefaultTask
import org.gradle.api.GradleException
import org.gradle.api.file.ConfigurableFileCollection
import org.gradle.api.file.DirectoryProperty
import org.gradle.api.provider.MapProperty
import org.gradle.api.provider.Property
import org.gradle.api.tasks.*

// Runs the methods whose names start with "test" in this JVM, and writes the report as the real task does.
abstract class InstrumentTestTask extends DefaultTask {
    @Internal String variantName
    @Internal boolean ignoreFailures
    @InputFiles abstract ConfigurableFileCollection getClasses()
    @Input abstract MapProperty<String, String> getRunnerArguments()
    @Internal abstract Property<Object> getTestData()
    @OutputDirectory abstract DirectoryProperty getResultsDir()
    @OutputDirectory abstract DirectoryProperty getAdditionalTestOutputDir()

    // An Error stands for a crash of the app's process.
    protected boolean crashed

    protected abstract void announce(String test)

    @TaskAction
    void runTests() {
        File results = resultsDir.get().asFile
        results.deleteDir()
        results.mkdirs()
        Map<String, String> arguments = runnerArguments.get()
        ClassLoader loader = new URLClassLoader(classes.files*.toURI()*.toURL() as URL[], (ClassLoader) null)
        List<String> cases = []
        classes.asFileTree.visit { element ->
            if (element.directory) return
            Class<?> type = loader.loadClass((element.path - '.class').replace('/', '.'))
            for (String name : type.declaredMethods*.name.sort()) {
                List<String> wanted = arguments.get('class')?.tokenize(',')
                boolean inShard = !arguments.numShards || Math.abs(name.hashCode()) % (arguments.numShards as int) == arguments.shardIndex as int
                boolean matches = (type.name + '#' + name) =~ arguments.getOrDefault('tests_regex', '')
                if (!crashed && name.startsWith('test') && inShard && matches && (wanted == null || type.name in wanted || type.name + '#' + name in wanted)) {
                    cases.add(runTest(type, name))
                }
            }
        }
        if (crashed) cases.add('<system-err>Test run failed to complete. Instrumentation run failed due to Process crashed.</system-err>')
        new File(results, 'TEST-kmp-test(AVD) - 14-_app-.xml').text = "<testsuites><testsuite name='any'>${cases.join('\n')}</testsuite></testsuites>"
        if (cases.any { String text -> text.contains('<failure>') }) throw new GradleException('There were failing tests. See the report at: file:///')
    }

    protected String runTest(Class<?> type, String name) {
        announce("started: $name($type.name)")
        String failure = ''
        try {
            type.getMethod(name).invoke(type.getConstructor().newInstance())
        } catch (java.lang.reflect.InvocationTargetException thrown) {
            crashed = thrown.cause.class == Error
            failure = '<failure>' + (crashed ? '' : XmlUtil.escapeXml(([thrown.cause] + thrown.cause.stackTrace.take(3).toList()).join('\nat '))) + '</failure>'
        }
        "<testcase name='$name' classname='$type.name' time='0.01'>$failure</testcase>"
    }
}
