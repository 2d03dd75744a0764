package verdicts

import (
	"slices"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// A check is a line of a verdict that marks one criterion as passed or failed. One that is left open is Unreadable.
type check struct {
	*line
	result Result
}

var (
	// asides are the sections whose open boxes and crosses are not criteria.
	asides = words.NewSet("follow up, follow ups, followup, followups, next steps, next step, next action, next actions, optional, suggestion, suggestions, improvement, improvements, non blocking, nonblocking, " +
		"out of scope, future, post merge, after merge, nice to have, nits, recommendations, legend, definition of done, retry instructions")
	// otherRuns are the columns that show how something else did.
	otherRuns  = words.NewSet(earlierPhrases, "before, expected, base, baseline, main, master, without, was, round, attempt, mutant, mutation, red, severity, priority, blocking")
	testLabels = words.NewSet("tests, test, test results, test suite, tests run, unit tests, integration tests, e2e, e2e tests, ci, build, lint, checks")
)

// readChecks lists the criteria that a verdict marks, in lists, tables and fields.
func readChecks(lines []*line) []check {
	var checks []check
	var header []words.Tokens
	for i, l := range lines {
		if l.Cells == nil || !l.Continues {
			header = nil
		}
		if l.Header || l.Cells != nil && !l.Continues && readColumns(l) != nil {
			for _, cell := range l.Cells {
				header = append(header, words.Split(cell, labelTokens))
			}
			continue
		}
		var result Result
		switch {
		case l.past, l.Box == markdown.Unticked && len(l.head) <= 3 && verdictWords.read(l.head).result != "" && !lines[max(0, i-1)].past:
		case l.Cells != nil:
			result = rowResult(l, header)
		default:
			result = itemResult(l)
		}
		if result != Fail && !l.past && leftOpen(l, header) {
			result = Unreadable
		}
		if result != "" && !l.isAside() {
			checks = push(checks, check{l, result})
		}
	}
	return checks
}

// isAside reports whether the line stands in a section of things to do later.
func (l *line) isAside() bool {
	for s := l.section; s != nil; s = s.section {
		// The phrase must name the section, and not be part of a feature's name.
		title := s.head.FromWord()
		at := asides.Index(title)
		if s.label == "next" || at >= 0 && (at < 2 || !title.IsWord(at-1)) && !qaWords.In(s.head[:s.labelEnd]) {
			return true
		}
	}
	return false
}

// markOf reads a cell or the end of an item as the mark of one check.
func markOf(t words.Tokens) Result {
	o := checkWords.read(t)
	rest := t.FromWord()
	marks := t[:len(t)-len(rest)]
	switch {
	case o.result == Fail && (!o.loose || hasMark(marks, words.Cross)) && rest.At(0) != "blocking" && rest.At(0) != "rejected" && rest.At(0) != "denied":
		return Fail
	case o.result == Pass && rest.At(0) != "yes", o.result == "" && hasMark(marks, words.Tick):
		return Pass
	}
	return ""
}

func rowResult(l *line, header []words.Tokens) Result {
	if len(header) > 0 && counters.Begins(header[0]) || counters.Begins(l.head) && l.head.IsNumber(1) {
		return "" // a table of rounds
	}
	if l.label != "" && tallyOfFailures(l) {
		return Fail
	}
	hasResult := slices.ContainsFunc(header, isResultColumn)
	var result Result
	for i, cell := range l.Cells {
		t := words.Split(cell, labelTokens)
		var name words.Tokens
		if i < len(header) {
			name = header[i]
		}
		isResult := isResultColumn(name)
		shouts := len(t) > 0 && (!t[0].Word || t[0].Upper && i > 0)
		if !isResult && (hasResult || otherRuns.In(name) || !shouts && (header != nil || i == 0)) {
			continue
		}
		result = worse(result, markOf(t))
	}
	if result == Fail && settled.In(split(l.Text)) || result == Pass && l.label != "" && (l.labelRank != 0 || qaWords.In(l.head)) {
		return ""
	}
	return result
}

// tallyOfFailures reports whether a field counts failures, as "Failed: 2", "passed: false" and "Tests: 9 passed, 1 failed" do.
func tallyOfFailures(l *line) bool {
	switch l.label {
	case "failed", "failing", "failures", "tests failed", "failed tests", "failing tests":
		t := words.Split(l.value, 2)
		return t.IsNumber(0) && t.At(0) != "0" || t.At(0) == "true"
	case "pass", "passed", "approved", "success", "tests pass", "tests passed", "all passed":
		return denies(split(l.value).FromWord())
	}
	return testLabels.Has(l.label) && hasFailures(split(l.value))
}

// hasFailures reports whether t counts failures somewhere, which are not history.
func hasFailures(t words.Tokens) bool {
	for i := range t {
		if countsFailures(t[i:]) {
			return !settled.In(t)
		}
	}
	return false
}

func itemResult(l *line) Result {
	switch {
	case l.Box == markdown.Unticked, l.label != "" && tallyOfFailures(l):
		return Fail
	case !l.Item && l.Box == markdown.NoBox && l.label == "" && l.head.At(0) != words.Cross && l.head.At(0) != "[",
		counters.Begins(l.head) && l.head.IsNumber(1), earlier.Begins(l.head), l.head.At(0) == "red", l.part != noPart && !l.Item && l.label != "result":
		return ""
	}
	t := l.head
	if len(t) == labelTokens {
		t = words.Append(make(words.Tokens, 0, 3*labelTokens), l.Text, lineTokens)
	}
	if t.At(0) == "[" && t.At(2) == "]" && markOf(t[:3]) != "" && !settled.In(t) {
		t = t[:3] // as in "[PASS] it prints a [FAIL] row"
	}
	var result Result
	for i := range t {
		// A mark stands at the start, or after a separator. In running text only capitals or a symbol make one.
		if i > 0 && (t[i-1].Word || t.Is(i-1, ",", ";", ".", "/")) && t[i].Text != words.Cross {
			continue
		}
		shouts := t[i].Text == words.Cross || t[i].Text == words.Tick || t[i].Upper
		if !shouts && (i == 0 || !t[i].Word) {
			continue
		}
		rest := t[i:].FromWord()
		_, n := checkWords.phrase(rest)
		ends := n > 0 && n == len(rest.Clause()) && len(rest[n:].FromWord()) == 0
		if (shouts || ends) && (n == 0 || rest.At(n) != ":" || !rest.IsNumber(n+1)) && t.At(i-1) != "=" {
			result = worse(result, markOf(t[i:]))
		}
	}
	switch {
	case result == Fail && settled.In(t), result == Pass && (!l.Item || l.labelRank != 0 || qaWords.In(t[:min(len(t), 2)])):
		result = ""
	case result == Fail && !l.Item && (l.labelRank > rankDetail || qaWords.In(l.head)):
		return "" // the verdict itself
	}
	if result == "" && l.Box == markdown.Ticked {
		return Pass
	}
	return result
}

var unverified = words.NewSet("not tested, not verified, not checked, not run, not yet, untested, unverified, partial, partially, pending, in progress, tbd, todo, inconclusive, incomplete", blockedPhrases)

// leftOpen reports whether a row or an item marks its criterion as neither passed nor failed.
func leftOpen(l *line, header []words.Tokens) bool {
	if !l.Item && l.Cells == nil || l.labelRank != 0 || l.part != noPart || counters.Begins(l.head) || earlier.Begins(l.head) || qaWords.Begins(l.head) {
		return false
	}
	// Outside a column of results it takes capitals. So does "blocked", which may be what the criterion asks for.
	says := func(t words.Tokens, isResult bool) bool {
		t = t.FromWord()
		n := unverified.Match(t)
		return n > 0 && (t[0].Upper && !t.IsWord(n) && t[n:].FromWord().At(0) != "0" || isResult && t.At(0) != "blocked")
	}
	if l.Cells == nil {
		return says(l.head, false) || says(words.Split(l.value, labelTokens), false)
	}
	if len(header) > 0 && counters.Begins(header[0]) {
		return false
	}
	hasResult := slices.ContainsFunc(header, isResultColumn)
	for i, cell := range l.Cells {
		isResult := i < len(header) && isResultColumn(header[i])
		if (isResult || !hasResult && i > 0 && (i >= len(header) || !otherRuns.In(header[i]))) && says(words.Split(cell, labelTokens), isResult) {
			return true
		}
	}
	return false
}

func isResultColumn(name words.Tokens) bool { return resultColumns.Has(name.Key()) }
