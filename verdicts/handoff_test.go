package verdicts_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/qaloop/qaloop/verdicts"
)

const (
	box      = "HANDOFF\nFrom: planner\nTo: implementer\nWhy: the plan is ready\n"
	carry    = "Carry: start in web/login.go\n"
	standard = "## Handoff\nFrom: planner\nTo: implementer\n"
	criteria = "Acceptance criteria:\n- [ ] It locks\n"
	scoped   = "# Handoff: lockout\nFrom: planning\nTo: development\nGoal: lock accounts\nExpected return: status\n"
	done     = "STATUS: DONE\nFILES CHANGED: web/login.go\n"
)

func TestRulesOnHandoffs(t *testing.T) {
	hop := func(from, to string) string {
		return "HANDOFF\nFrom: " + from + "\nTo: " + to + "\nWhy: next\n" + carry + "\n"
	}
	for _, tt := range []struct {
		rule        verdicts.Rule
		fires, near string
	}{
		{verdicts.RuleHandoffIncomplete, "## Handoff\nFrom: planner\n" + criteria, standard + criteria},
		{verdicts.RuleHandoffIncomplete, box, box + carry},
		{verdicts.RuleHandoffIncomplete, box + "Carry: <what to know>", box + "Carry:\n  start in web/login.go"},
		{verdicts.RuleSectionMissing, standard, standard + "Acceptance criteria: it locks"},
		{verdicts.RuleSectionMissing, scoped + "Depth: 2\nIn: web/", scoped + "Depth: 2\nOut: none"},
		{verdicts.RuleSectionMissing, scoped + "Out: billing/", scoped + "Out: billing/\nNesting depth: 2 of 3"},
		{verdicts.RuleSectionMissing, "STATUS: BLOCKED\nBLOCKERS:\n- none", "STATUS: BLOCKED — the database is down"},
		{verdicts.RuleVagueCarry, box + "Carry: see above, and carry on", box + "Carry: a wrong password should show an error"},
		{verdicts.RuleVagueCarry, box + "Carry: look at submit", box + "Carry: look at `submit`"},
		{verdicts.RuleSelfHandoff, hop("Code Reviewer", "@code-reviewer"), hop("reviewer", "code-reviewer")},
		{verdicts.RuleChainTooLong, hop("a", "b → c → d → e → f"), hop("a", "b → c → d → e")},
		{verdicts.RuleChainTooLong, hop("a", "b") + hop("b", "c") + hop("c", "d") + hop("d", "e"), hop("a", "b") + hop("a", "c") + hop("a", "d") + hop("a", "e")},
		{verdicts.RuleDepthExceeded, scoped + "Out: none\nNesting depth: 4/5", scoped + "Out: none\nNesting depth: 3/3"},
		{verdicts.RuleInlinedArtifact, standard + criteria + "\n```diff\n-a\n+b\n```", standard + criteria + "\n```sh\ngo test ./web\n```"},
		{verdicts.RuleInlinedArtifact, standard + criteria + "\n```\n" + strings.Repeat("a\n", 40) + "```", standard + criteria + "## Artifacts\n- docs/plan.md"},
		{verdicts.RuleSecret, box + carry + "Use " + token, box + carry + "Use the token in $GH_TOKEN"},
		{verdicts.RuleReturnMismatch, done + "TESTS RUN: none", done + "TESTS RUN:\n```\ngo test ./web\n```"},
		{verdicts.RuleReturnMismatch, done + "TESTS RUN:\n- go test → 9 passed, 1 failed", done + "TESTS RUN:\n- go test → 9 passed, 0 failed"},
		{verdicts.RuleReturnMismatch, done + "TESTS RUN:\n- go test → FAIL", done + "TESTS RUN:\n- RED: go test → FAIL\n- GREEN: go test → ok"},
		{verdicts.RuleReturnMismatch, done + "TESTS RUN:\n- test_locks → 5 failures", done + "TESTS RUN:\n- test_locks_after_5_failures\n- locks after 5 failures → ok"},
		{verdicts.RuleReturnMismatch, done + "\nMerge it once the tests pass.", done + "\nAll 42 tests pass (`go test ./...`)."},
		{verdicts.RuleOffChain, hop("debug-detective", "implementer → code-reviewer"), hop("debug-detective", "tdd-guide → implementer")},
		{verdicts.RuleOffChain, hop("debug-detective", "refactor-cleaner") + "Chain: production-bug", hop("debug-detective", "refactor-cleaner")},
		{verdicts.RuleOffChain, hop("pair-programmer", "code-reviewer") + "Chain: Feature", hop("tdd-guide", "code-reviewer") + "Chain: Feature"},
	} {
		if report := parse(t, tt.fires, verdicts.Options{}); !hasRule(report, tt.rule) {
			t.Errorf("%s does not fire on %q: %v", tt.rule, tt.fires, report.Diagnostics)
		}
		if report := parse(t, tt.near, verdicts.Options{}); len(report.Documents) == 0 || len(report.Diagnostics) > 0 {
			t.Errorf("%q has %d documents and the diagnostics %v; want it read cleanly", tt.near, len(report.Documents), report.Diagnostics)
		}
	}
	if report := parse(t, scoped+"Depth: 4", verdicts.Options{MaxNesting: 4}); hasRule(report, verdicts.RuleDepthExceeded) {
		t.Errorf("depth 4 exceeds a limit of 4: %v", report.Diagnostics)
	}
}

func TestLayoutsOfABox(t *testing.T) {
	want := &verdicts.Handoff{Shape: verdicts.ShapeBox, Complete: true, From: "planner", To: []string{"implementer"}, Why: "the plan is ready", Carry: "start in web/login.go"}
	for _, text := range []string{
		box + carry,
		"```text\n─────\n" + box + carry + "─────\n```",
		"Done.\n\n─────\n" + box + carry + "─────\nThanks, all.",
		"-----\n" + box + "Carry: start in\n       web/login.go\n-----",
		"┌──────────┐\n│ HANDOFF │\n│ From: planner │\n│ To: implementer │\n│ Why: the plan is ready │\n│ Carry: start in web/login.go │\n└──────────┘",
		"**Hand-off**\n- **FROM:** `planner` → `implementer` (next)\n- **Why** the plan is ready\n- **Carry** — start in `web/login.go`",
		"### 🤝 Handoff\n| From | @planner |\n| To | @implementer |\n| Why | the plan is ready |\n| Carry | start in web/login.go |",
	} {
		docs := parse(t, text, verdicts.Options{}).Documents
		if len(docs) != 1 {
			t.Errorf("%q holds %d documents", text, len(docs))
		} else if diff := cmp.Diff(want, docs[0].Handoff); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestScope(t *testing.T) {
	for out, want := range map[string][]string{
		"billing/, go.mod and ./docs/api.md.":                     {"billing/", "go.mod", "docs/api.md"},
		"**/*.sql; web/*.{ts,tsx} (generated), .github":           {"**/*.sql", "web/*.{ts,tsx}", ".github"},
		"`vendor`, `My Docs/`, Makefile — others own them":        {"vendor", "My Docs/", "Makefile"},
		"\n  - do not touch billing/\n  - anything under api\\v1": {"billing/", "api/v1"},
		"billing, infra": {"billing", "infra"},
		"billing/ — looks related but another team owns it":                                                               {"billing/"},
		"\n  - `src/billing/` directory\n  - Any changes to `package.json`\n  - Migrations (`db/migrations/`)\n  - OAuth": {"src/billing/", "package.json", "db/migrations/"},
		"changing handlers and tests, CI/CD":                                                                              nil,
	} {
		report := parse(t, scoped+"Depth: 2\n## Scope\n- Out: "+out, verdicts.Options{})
		if got := report.Documents[0].Handoff.Out; !slices.Equal(got, want) || len(report.Diagnostics) > 0 {
			t.Errorf("Out: %s gives %q with %v, want %q", out, got, report.Diagnostics, want)
		}
	}
}

func TestAnOutThatCannotBeHeldToIsReported(t *testing.T) {
	for out, want := range map[string][]string{
		"billing, any refactoring of web/login.go":          {"billing"},
		"everything except web/, docs/":                     nil,
		"billing/, infra/, go.mod (unless a test needs it)": {"billing/", "infra/"},
		"web/login.go:200-260 (reset flow)":                 nil,
		"web/login.go (lines 200-260), go.mod":              {"go.mod"},
	} {
		report := parse(t, scoped+"Depth: 2\nOut: "+out, verdicts.Options{})
		if got := report.Documents[0].Handoff.Out; !slices.Equal(got, want) || !hasRule(report, verdicts.RuleSectionMissing) {
			t.Errorf("Out: %s gives %q with %v, want %q and a warning", out, got, report.Diagnostics, want)
		}
	}
}

func TestProseInTheScope(t *testing.T) {
	for in, want := range map[string]bool{
		"web/, `src/auth/` module": false, "web/login.go:80-112": false, "none": false, "the login handler, docs/login.md": true, "login": true, "web/ except the tests": true,
	} {
		if h := parse(t, standard+"In: "+in, verdicts.Options{}).Documents[0].Handoff; !h.HasScope || h.InHasProse != want {
			t.Errorf("In: %s gives %+v; want a scope, with prose: %v", in, h, want)
		}
	}
}

func TestRoleOfAReturn(t *testing.T) {
	for _, text := range []string{"Agent: implementer\n" + done, done + "**From:** @implementer", done + "| Role | implementer |"} {
		if got := parse(t, text, verdicts.Options{}).Documents[0].Role; got != "implementer" {
			t.Errorf("%q has the role %q", text, got)
		}
	}
}

func TestFilesChanged(t *testing.T) {
	for list, want := range map[string]verdicts.Return{
		"\n- web/login.go:80-112 — lockout\n- `Makefile` (new)": {Files: []string{"web/login.go", "Makefile"}, FilesListed: true},
		" a.go, b.go": {Files: []string{"a.go", "b.go"}, FilesListed: true},
		"\n- Modified: a.go\n- old.go → new.go":    {Files: []string{"a.go", "old.go", "new.go"}, FilesListed: true},
		"\n| File | Change |\n|-|-|\n| a.go | x |": {Files: []string{"a.go"}, FilesListed: true},
		"\n```\nM a.go\nA b/c.go\n```":             {Files: []string{"a.go", "b/c.go"}, FilesListed: true},
		" none":                                    {FilesListed: true},
		"\n- a.go\n- and their tests":              {Files: []string{"a.go"}},
	} {
		if diff := cmp.Diff(&want, parse(t, "STATUS: DONE\nFILES CHANGED:"+list, verdicts.Options{}).Documents[0].Return); diff != "" {
			t.Errorf("%q (-want +got):\n%s", list, diff)
		}
	}
}

func TestWhatIsAReturnOrAHandoff(t *testing.T) {
	none := verdicts.Options{}
	wantResults(t, "done", none, done, "STATUS: DONE", "```\n"+done+"```", "Files changed: a.go\nStatus: done", "# Task 3 Report\n## Status\nDONE", "## Handoff notes\n"+done)
	wantResults(t, "conditional", none, "**Status:** DONE_WITH_CONCERNS", "STATUS: DONE, pending review")
	wantResults(t, "blocked", none, "Status: BLOCKED\nBlocker: no database")
	wantResults(t, "needs_context", none, "Status: needs_context")
	wantResults(t, "done handoff", none, done+"\n"+box+carry)
	wantResults(t, "handoff done", none, standard+"\n"+done)
	wantResults(t, "pass handoff", none, "## QA Verdict: PASS\n"+standard+criteria)
	wantResults(t, "handoff fail", none, box+carry+"\nQA Verdict: FAIL", standard+"## QA Report\nVerdict: FAIL")
	wantResults(t, "handoff", none, scoped+"## Expected Return\nSTATUS: DONE\nFILES CHANGED: the list", standard+"Context:\n- QA Verdict: PASS")
	wantResults(t, "pass", none, "## QA Verdict: PASS\nStatus: Done\nFiles changed: a.go")
	wantResults(t, "", none,
		"Status: done", "Status: DONE", "Status: blocked on review", "STATUS: DONE | BLOCKED | NEEDS_CONTEXT\nFILES CHANGED:", "## QA Report\nStatus: DONE\nTests: 4",
		"## Handoff\nThe work is in the branch.", "From: me\nTo: you", "HANDOFF\nFrom: <agent>\nTo: <next agent>", "For example:\n```\n"+box+carry+"```",
		"```\n"+done+"QA Verdict: PASS\n```", "```\n"+standard+"```",
	)
}

func TestChainsAllowHandoffs(t *testing.T) {
	feature := verdicts.Chains()[0]
	for hop, want := range map[[2]string]bool{
		{"pair-programmer", "TDD Guide"}: true, {"tdd-guide", "code-reviewer"}: true, {"code-reviewer", "implementer"}: true, {"planner", "tdd-guide"}: true,
		{"tdd-guide", "orchestrator"}: true, {"code-reviewer", "doc-updater"}: true,
		{"pair-programmer", "implementer"}: false, {"tdd-guide", "doc-updater"}: false, {"implementer", "ux-reviewer"}: false,
	} {
		if got := feature.Allows(hop[0], hop[1]); got != want {
			t.Errorf("%s allows %v: %v, want %v", feature.Name, hop, got, want)
		}
	}
}
