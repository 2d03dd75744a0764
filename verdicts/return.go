package verdicts

import (
	"slices"
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

var (
	statusLabels  = words.NewSet("status, final status, return status, task status")
	changedLabels = words.NewSet("files changed, changed files, files modified, modified files, files touched, files created, files created modified, files added")
	testsLabels   = words.NewSet("tests run, tests, test, test results, tests executed, testing, test summary, test evidence, checks, checks run, checks evidence, tdd evidence")
	blockerLabels = words.NewSet("blockers, blocker, blocked by, blocked on, blocking, missing context, context needed, needs, questions, question, reason")
	proofLabels   = words.NewSet("verification, evidence, validation")
	returnTitles  = words.NewSet("return, receipt, report")

	returnStatuses = []struct {
		words.Set
		Result
	}{
		{words.NewSet("done with concerns, complete with concerns"), Conditional},
		{words.NewSet("done, complete, completed"), Done},
		{words.NewSet("blocked"), Blocked},
		{words.NewSet("needs context, need context, needs more context"), NeedsContext},
	}
)

func statusIn(t words.Tokens) (Result, int) {
	for _, status := range returnStatuses {
		if n := status.Match(t); n > 0 {
			return status.Result, n
		}
	}
	return "", 0
}

func statusValue(lines []*line) string {
	if l := lines[0]; l.value == "" && len(lines) > 1 && l.Cells == nil {
		return lines[1].Text
	}
	return lines[0].value
}

// returnStatus returns the status of a return that the first line gives, if it gives one.
func returnStatus(lines []*line) Result {
	l := lines[0]
	if !statusLabels.Has(l.label) || l.past || l.Box != 0 || l.StartsInCode {
		return ""
	}
	t := split(statusValue(lines)).FromWord()
	result, n := statusIn(t)
	rest := t[n:].FromWord()
	if rest.At(0) == "or" {
		rest = rest[1:]
	}
	if other, _ := statusIn(rest); other != "" && other != result {
		return "" // a choice in a template
	}
	if result == Done && qualifiers.Begins(rest) && !harmless.Begins(rest) && (t.IsWord(n) || conditions.Begins(rest)) {
		return Conditional
	}
	return result
}

// readReturn reports whether the lines, of which the first is a status, are a return. Its other parts may come before them.
func (r *reader) readReturn(before, lines []*line, underQA bool) bool {
	status := lines[0]
	result := returnStatus(lines)
	if result == "" {
		return false
	}
	all := lines
	if !underQA {
		all = slices.Concat(before, lines)
	}
	files, hasFiles := entries(all, changedLabels)
	tests, hasTests := entries(all, testsLabels)
	blockers, hasBlockers := entries(all, blockerLabels)
	value := split(statusValue(lines)).FromWord()
	_, length := statusIn(value)
	shouted := status.head.FromWord()[0].Upper && value[0].Upper
	titled := len(before) > 0 && before[0].isTitle() && returnTitles.In(before[0].head)
	// "Status: done" is common in any text. It takes the protocol's spelling or one of its parts to make a return.
	if underQA && (!shouted || !hasFiles) || !shouted && !hasFiles && length == 1 && (!value[0].Upper || !hasTests && !hasBlockers && !titled) {
		return false
	}
	ret := &Return{Tests: tests, Blockers: blockers}
	var prose bool
	ret.Files, prose = codeIn(all).listedPaths(append(files, codeUnder(all, changedLabels)...))
	ret.FilesListed = hasFiles && !prose
	ret.Tests = append(ret.Tests, codeUnder(all, testsLabels)...)
	if rest := value[length:].FromWord(); len(blockers) == 0 && len(rest) > 0 && result != Done && status.value != "" {
		ret.Blockers = []string{keep(strings.TrimRight(status.value[rest[0].Start:], ")"))}
	}
	since := len(r.report.Diagnostics)
	r.checkReturn(all, status, result, ret)
	r.add(Document{
		Kind: KindReturn, Line: status.Number, Result: result, Return: ret, Commit: commitField(all).hash,
		Task: fieldValue(all, taskLabels), TaskID: fieldValue(all, taskIDLabels), Role: agentName(fieldValue(all, returnerLabels)),
	}, all, since)
	return true
}

var returnerLabels = words.NewSet("from, agent, role")

// codeUnder returns the lines of the code blocks that stand directly under these labels.
func codeUnder(lines []*line, labels words.Set) []string {
	var all []string
	for _, l := range lines {
		if !labels.Has(l.label) {
			continue
		}
		for text := range strings.Lines(l.code) {
			if text = strings.Join(strings.Fields(text), " "); text != "" {
				all = append(all, keep(text))
			}
		}
	}
	return all
}

var redFirst = words.NewSet("red, before, initially, at first, then")

func (r *reader) checkReturn(lines []*line, status *line, result Result, ret *Return) {
	// A return that is only its status and its parts has nowhere else to give these.
	elsewhere := slices.ContainsFunc(lines, func(l *line) bool {
		return l != status && l.Number >= status.Number && (l.Heading > 0 || !l.isEntry() && !l.Continues && l.label == "") && !blockerLabels.Has(l.label) && len(l.head) > 1
	})
	if result == Blocked && len(ret.Blockers) == 0 && !elsewhere {
		r.flag(status.Number, RuleSectionMissing, "the return is BLOCKED and names no blocker; add a line such as \"BLOCKERS: the staging database refuses the migration\"")
	}
	if result != Done {
		return
	}
	proof, _ := entries(lines, proofLabels)
	_, hasTests := entries(lines, testsLabels)
	if len(ret.Tests) == 0 && (hasTests || len(proof) == 0 && !slices.ContainsFunc(lines, tellsOfTests)) {
		r.flag(status.Number, RuleReturnMismatch, "the return is DONE and lists no tests; add a line such as \"TESTS RUN: go test ./web → ok\"")
	}
	if i := slices.IndexFunc(ret.Tests, isFailingTest); i >= 0 {
		r.flag(status.Number, RuleReturnMismatch, "the return is DONE, but %s fails; fix it, or return BLOCKED", quote(ret.Tests[i]))
	}
}

var testsPass = words.NewSet("tests pass, tests passed, tests passing, test passes, test passed, tests are passing, tests are green, tests green, tests still pass, tests all pass, suite passes, suite is green")

// tellsOfTests reports whether a line heads the tests, or says in prose that they pass.
func tellsOfTests(l *line) bool {
	if l.Heading > 0 {
		return testWords.In(l.head) || proofLabels.In(l.head)
	}
	t := split(l.Text)
	at := testsPass.Index(t)
	return at >= 0 && !negations.In(t[max(0, at-3):at]) && !supposing.In(t[:at])
}

func isFailingTest(text string) bool {
	t := split(text)
	if settled.In(t) || redFirst.In(t) {
		return false
	}
	// In "locks after 5 failures → ok" the count is part of the test's name.
	last := len(t) - 1
	named := last > 0 && t.Is(last-1, words.Arrow, words.Dash, ":", "|", words.Range) && markOf(t[last:]) == Pass && !verdictWords.pass.In(t[:last])
	for i := range t {
		inName := t[i].Start > 0 && text[t[i].Start-1] == '_'
		marked := !t.IsWord(i-1) && t.At(i-1) != "/" && failures.Begins(t[i:]) && (t[i].Upper || i == len(t)-1) && t.At(i+2) != "0" && t.At(i+1) != "0"
		if !inName && (marked || !named && countsFailures(t[i:])) || t[i].Text == words.Cross {
			return true
		}
	}
	return false
}
