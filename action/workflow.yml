name: logdoc
on:
  issues: { types: [opened, edited] }
  issue_comment: { types: [created, edited, deleted] }
  discussion: { types: [created, edited] }
  discussion_comment: { types: [created, edited, deleted] }
  workflow_run: { workflows: [Tests], types: [completed] } # the workflows whose failures it answers
  schedule: [{ cron: "17 4 * * 1,4" }] # keeps the built binary in the cache
  workflow_dispatch:

permissions:
  issues: write
  discussions: write
  pull-requests: write # to answer failed jobs
  actions: read # to read their logs
  contents: read # to read the configuration

concurrency: logdoc-${{ github.event.issue.number || github.event.discussion.number || github.event.workflow_run.head_sha }}

jobs:
  answer:
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/logdoc@COMMIT
