// Package verdicts reads the documents that AI agents post on pull requests, as they really write them:
// Markdown in, typed documents and diagnostics out. It does no I/O.
//
// [Parse] gives a [Report]: a [Document] for each QA verdict, phase gate, escalation report, handoff and return in a
// text, and a [Diagnostic] for each fault. [Options] adapt it to a repository, and [Rules] lists what it checks.
// All functions are safe for concurrent use.
//
// It reads a FAIL generously and a PASS strictly, and computes a gate's result from its rows.
package verdicts
