package standin

class AndroidExtension {
    Map<String, List<String>> buildTypes, productFlavors
    String testBuildType
    List<Map<String, Object>> sourceSets
}
