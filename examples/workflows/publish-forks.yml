# Posts the results of runs whose token is read-only. It checks nothing out, and runs none of their code.
name: Tests for forks
on: # zizmor: ignore[dangerous-triggers] it only reads an artifact, as data
  workflow_run:
    workflows: [Tests]
    types: [completed]
permissions: {}
jobs:
  publish:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      (github.event.workflow_run.head_repository.full_name != github.repository ||
       github.event.workflow_run.actor.login == 'dependabot[bot]')
    runs-on: ubuntu-latest
    permissions: { actions: read, checks: write, pull-requests: write }
    steps:
      - uses: kmp-test-action/kmp-test-action@v1
        with:
          command: publish
