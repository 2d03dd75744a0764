# A fork's pull request runs with a read-only token. This workflow does nothing but finish, which starts
# the qaloop workflow from the default branch. Nothing is passed between the two.
name: qaloop relay

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, unlocked, closed]
  pull_request_review:

permissions: {}

jobs:
  relay:
    if: github.event.pull_request.head.repo.full_name != github.repository
    runs-on: ubuntu-latest
    steps:
      - run: echo "The qaloop workflow evaluates this pull request next."
