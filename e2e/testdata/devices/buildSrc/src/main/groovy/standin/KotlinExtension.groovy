package standin

class KotlinExtension {
    enum Platform { Native }

    List<Map<String, Object>> targets = [
        [name: 'iosSimulatorArm64', platformType: Platform.Native, konanTarget: [name: 'ios_simulator_arm64'], compilations: [], testRuns: []],
    ]
}
