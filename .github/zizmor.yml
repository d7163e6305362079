rules:
  unpinned-uses:
    config:
      # The makers of the runner and of the build tools are trusted by tag, and so are this project's own releases.
      policies:
        actions/*: ref-pin
        gradle/actions/*: ref-pin
        mamba-org/setup-micromamba: ref-pin
        kmp-test-action/kmp-test-action/*: ref-pin
