# kmp-test in GitLab CI. The exit code fails the job, and GitLab reads the merged JUnit file.
test:
  image: eclipse-temurin:17-jdk
  before_script:
    - apt-get update -qq && apt-get install -y -qq curl git
    - curl -fsSL https://raw.githubusercontent.com/kmp-test-action/kmp-test-action/v1/scripts/install.sh | sh -s /usr/local/bin
  script:
    - kmp-test parallel --merged-junit junit.xml --evidence evidence.zip
  coverage: '/^Coverage: [\d.]+%/'
  artifacts:
    when: always
    paths: [evidence.zip]
    reports: { junit: junit.xml }
