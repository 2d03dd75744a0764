# Every key of version 1. Files like this one are in use: never change it.
version: 1
max_attempts: 5
tasks: single
maintainers: [maintainer, "@acme/leads"]
reviewers:
  writers: false
  allow: [reviewer, "qa-agent[bot]", "@acme/qa"]
  allow_author: [dev]
  approvals: true
  required:
    - {role: security-reviewer, from: ["sec[bot]"], paths: ["auth/**"]}
verdicts:
  labels: [Agent Review]
  conditional: fail
  require_commit: true
  carry_over: false
gate:
  required: {labels: [phase-end], paths: [migrations/], branches: ["release/*"]}
  labels: [Release Checklist]
  criteria:
    - {name: Coverage, threshold: ">= 80%", check: coverage}
    - name: Changelog
escalation: {assignees: [maintainer], labels: [stuck]}
only: {authors: ["dev-agent[bot]"], labels: [agent], branches: ["agent/**"]}
skip: {authors: ["dependabot[bot]"], paths: ["**/*.md"]}
rules:
  finding-incomplete: error
  pass-without-evidence: off
handoffs: {max_nesting: 2, max_chain: 4, max_runs: 10, advisor: planner}
agents: []
