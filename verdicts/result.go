package verdicts

import (
	"slices"
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// An outcome is what the words after a label say.
type outcome struct {
	// result is empty where the words are not a result.
	result Result
	// template marks a choice that was never made, such as "PASS / FAIL".
	template bool
	// loose marks a result that may be the start of a subject instead, as in "Failed login alerts".
	loose bool
	// doubt says why the result is Unreadable.
	doubt string
}

const lookAlikes = "it has look-alike letters from another alphabet"

// A vocabulary holds the phrases for each result.
type vocabulary struct {
	pass, fail, conditional, blocked, undecided words.Set
	// openers holds all that a result may begin with, to rule out other words at once.
	openers words.Set
}

const (
	passPhrases = "pass, passed, approve, approved, accept, accepted, ready to ship, ready to merge, ready for merge, ship it, all pass, all passed"
	failPhrases = "fail, failed, fails, failing, failure, reject, rejected, needs work, need work, needs fixes, needs fix, needs changes, needs rework, " +
		"needs revision, needs more work, no ship, no go, nogo, hold, hold for fix, hold for fixes, changes requested, changes required, changes needed, " +
		"request changes, requested changes, requesting changes, fixes required, fix required, rework, blocking, denied, " +
		"do not ship, do not merge, dont ship, dont merge, not ready, not met, unmet, not ok"
	conditionalPhrases = "conditional, conditionally, ship with, go with, concerns, waived, partial, partially, provisional, advisory"
	undecidedPhrases   = "pending, in progress, tbd, todo, wip, incomplete, inconclusive, unknown, undecided, skipped, deferred, not run, " +
		"not tested, not verified, not yet, not applicable, n/a, draft, withdrawn, revoked, retracted"
	blockedPhrases  = "blocked, could not run, cannot run, unable to test, unable to verify, cannot verify, could not verify"
	negationPhrases = "not, no, non, never, not a, not yet, not yet a, cannot, can not, cant, did not, didnt, does not, doesnt, do not, dont, " +
		"is not, isnt, has not, will not, wont, unable to, cannot be"
	hedgePhrases = "soft, weak, tentative, tentatively, provisionally, preliminary, likely, probably, probable, mostly, almost, nearly, " +
		"qualified, would, should, will, expected, assumed, maybe"
)

func newVocabulary(pass, fail string) vocabulary {
	return vocabulary{
		words.NewSet(pass), words.NewSet(fail), words.NewSet(conditionalPhrases), words.NewSet(blockedPhrases), words.NewSet(undecidedPhrases),
		words.NewSet(pass, fail, conditionalPhrases, blockedPhrases, undecidedPhrases, negationPhrases, hedgePhrases),
	}
}

var (
	verdictWords = newVocabulary(passPhrases, failPhrases)
	// checkWords are for one row or one gate, where a plain yes is enough.
	checkWords = newVocabulary(
		passPhrases+", passes, passing, met, ok, yes, go, green, true, success, satisfied, verified",
		failPhrases+", missed")

	leadIns   = words.NewSet("overall, final, qa, full, clean, hard, recommend, recommended, still, verdict, result")
	negations = words.NewSet(negationPhrases)
	hedges    = words.NewSet(hedgePhrases)

	// conditions take away from a pass wherever a clause of its sentence begins with one.
	conditionPhrases = "pending, once, except, excepting, but, however, unless, until, provided, providing, assuming, subject to, as long as, so long as, " +
		"contingent, conditional, conditionally, on condition, on the condition, only if, only after, only when, only once, awaiting, waiting, barring, modulo, " +
		"apart from, aside from, other than, do not merge, dont merge, do not ship, not yet"
	conditions = words.NewSet(conditionPhrases)
	// qualifiers do so only in the clause that comes first.
	qualifiers = words.NewSet(conditionPhrases, "if, when, after, though, although, only, partial, partially, partly, mostly, tentative, tentatively, "+
		"provisional, provisionally, preliminary, probably, maybe, for now, so far, in part, in principle, in theory, with, w/, excluding, "+
		"needs, requires, must, untested, unverified, not, i think, i guess, caveat, caveats, condition, conditions, "+
		"stale, superseded, outdated, revoked, withdrawn, retracted, expected, example, assumed, draft, tbd, "+
		"previous round, previous attempt, previous commit, previous head, previous verdict, last round")
	// gaps do so anywhere in that sentence.
	gaps = words.NewSet("not tested, not verified, not checked, not run, untested, unverified, could not test, could not verify")
	// harmless are the phrases that begin like a qualifier and take nothing away.
	harmless = words.NewSet("with no, with zero, with 0, with evidence, with all, with full, with flying, with confidence, with high confidence, " +
		"after retest, after re test, after review, after re review, not a single, not one, needs no, requires no, pending: none, conditions: none")
	// sequels may follow a result with no mark between.
	sequels = words.NewSet("for, on, at, in, as, all, and, no, by, to, across, against, with, without, after, every, zero, round, attempt, commit, head, sha, pr, " +
		"verified, confirmed, ready, cleanly, overall, again, because, due, see, via, per")
	// settled marks a failure that is history, or that was wanted.
	settled = words.NewSet("as expected, (expected), expected failure, pre existing, preexisting, is fixed, are fixed, now fixed, was fixed, were fixed, " +
		"is resolved, are resolved, now resolved, now pass, now passes, now passing, on main, on base, on the base, before the fix, before fix, " +
		"without the fix, → pass, → passed, → ✓, in round, from round, previously, non blocking, nonblocking")
)

// phrase returns the result that t begins with, and its length. The longest phrase wins.
func (v vocabulary) phrase(t words.Tokens) (result Result, length int) {
	if !v.openers.Begins(t) {
		return "", 0
	}
	for _, kind := range [...]struct {
		words.Set
		Result
	}{{v.fail, Fail}, {v.blocked, Blocked}, {v.conditional, Conditional}, {v.undecided, Unreadable}, {v.pass, Pass}} {
		if n := kind.Match(t); n > length {
			result, length = kind.Result, n
		}
	}
	modified := func(n int, as Result) {
		if n == 0 {
			return
		}
		if m := v.pass.Match(t[n:]); m > 0 && n+m >= length {
			result, length = as, n+m
		} else if m := v.fail.Match(t[n:]); m > 0 && as == Conditional {
			result, length = Fail, n+m
		}
	}
	modified(negations.Match(t), Fail)
	modified(max(hedges.Match(t), v.conditional.Match(t)), Conditional)
	return result, length
}

// read returns the result that t begins with: a failure generously, a pass strictly.
func (v vocabulary) read(t words.Tokens) outcome {
	rest := t.FromWord()
	marks := t[:len(t)-len(rest)]
	for leadIns.Begins(rest) {
		rest = rest[1:].FromWord()
	}
	result, n := v.phrase(rest)
	crossed := hasMark(marks, words.Cross)
	if n == 0 {
		if crossed {
			return outcome{result: Fail, loose: len(rest) > 0}
		}
		return outcome{}
	}
	tail := rest[n:]
	if v.offersChoice(result, tail) {
		return outcome{template: true}
	}
	runsOn := tail.IsWord(0) && !sequels.Begins(tail) && !tail.IsNumber(0) && !isHash(tail[0].Text)
	next, _ := v.phrase(tail.FromWord())
	switch {
	case result == Unreadable:
		return outcome{result: Unreadable, loose: runsOn, doubt: "it is not decided"}
	case result != Pass && next == Pass && hasMark(tail[:len(tail)-len(tail.FromWord())], words.Arrow):
		return outcome{result: Unreadable, doubt: "it gives an old result and a new one"}
	case result != Pass && next == Fail && tail.FromWord()[0].Upper:
		return outcome{result: Fail}
	case result != Pass:
		return outcome{result: result, loose: runsOn && !rest[0].Upper && n == 1}
	case slices.ContainsFunc(rest[:n], func(t words.Token) bool { return t.Disguised }):
		return outcome{result: Unreadable, doubt: lookAlikes}
	case crossed || tail.At(0) == words.Cross:
		return outcome{result: Unreadable, doubt: "it has a cross beside a pass"}
	case hasMark(marks, "~"), hasMark(marks, "!"):
		return outcome{result: Conditional}
	case runsOn && next == "" && !qualifiers.Begins(tail):
		return outcome{}
	}
	return v.afterPass(tail)
}

func hasMark(t words.Tokens, mark string) bool {
	return slices.ContainsFunc(t, func(token words.Token) bool { return token.Text == mark })
}

// offersChoice reports whether another result follows as an alternative to this one.
func (v vocabulary) offersChoice(result Result, tail words.Tokens) bool {
	other := tail.FromWord()
	between := tail[:len(tail)-len(other)]
	if other.At(0) == "or" {
		other = other[1:].FromWord()
	} else if !hasMark(between, "/") && !hasMark(between, "|") {
		return false
	}
	next, n := v.phrase(other)
	if n == 0 || other.At(n) == ":" {
		return false
	}
	return (next == Pass) != (result == Pass) || v.offersChoice(result, other[n:])
}

// afterPass looks for what takes a pass back in the words after it. A plain reason is not searched.
func (v vocabulary) afterPass(tail words.Tokens) outcome {
	first, newSentence := true, false
	for len(tail) > 0 {
		clause := tail.FromWord()
		marks := tail[:len(tail)-len(clause)]
		if first && denies(clause) {
			if clause.At(0) == "false" {
				return outcome{result: Fail}
			}
			return outcome{result: Unreadable, doubt: "it denies its own pass"}
		}
		if first && (hasMark(marks, "?") || hasMark(marks, "*")) {
			return outcome{result: Conditional}
		}
		if newSentence = newSentence || !first && hasMark(marks, "."); len(clause) == 0 {
			break
		}
		own := clause.Clause()
		attached := len(marks) == 0
		next, _ := v.phrase(clause)
		switch {
		case next == Fail && hasMark(marks, words.Arrow):
			return outcome{result: Fail}
		case v.reportsFailure(clause, attached) && !settled.In(clause):
			return outcome{result: Unreadable, doubt: "it gives a pass and a failure together"}
		case harmless.Begins(clause):
		case first && (qualifiers.Begins(clause) || next == Conditional || next == Blocked && clause[0].Upper),
			attached && hasQualifier(own), !newSentence && (conditions.Begins(clause) || gaps.In(own)):
			return outcome{result: Conditional}
		}
		// A commit, an attempt or a count may stand between a pass and its condition.
		first = first && (attached || next == Pass || len(own) <= 4 && slices.ContainsFunc(own, hasDigit))
		tail = clause[len(own):]
	}
	return outcome{result: Pass}
}

// denies reports whether t begins with a "no" or a "false" that stands by itself.
func denies(t words.Tokens) bool {
	return t.Is(0, "no", "false", "nope") && t.Is(1, "", ".", ",", ";", "!", ")", "}", words.Dash)
}

func hasQualifier(clause words.Tokens) bool {
	i := qualifiers.Index(clause)
	return i >= 0 && !harmless.Begins(clause[i:])
}

func hasDigit(t words.Token) bool {
	return strings.ContainsFunc(t.Text, func(r rune) bool { return '0' <= r && r <= '9' })
}

var (
	failures = words.NewSet("fail, fails, failed, failing, failure, failures")
	counted  = words.NewSet("test, tests, check, checks, criterion, criteria, case, cases, spec, specs, still, are, is")
	zero     = words.NewSet("no, 0, zero, none, not, never, without, nothing, previous, prior, earlier, the")
)

// reportsFailure reports whether a clause begins with FAIL or with a count of failures. An attached clause may have it anywhere.
func (v vocabulary) reportsFailure(t words.Tokens, attached bool) bool {
	for i := range t.Clause() {
		result, n := v.phrase(t[i:])
		tally := t.At(i+n) == ":" || t.At(i+n) == "="
		if result == Fail && t[i].Upper && !zero.Has(t.At(i-1)) && (!tally || t.At(i+n+1) != "0") && t.At(i+n) != "0" || countsFailures(t[i:]) {
			return true
		}
		if !attached {
			break
		}
	}
	return false
}

// countsFailures reports whether t begins like "2 tests failed".
func countsFailures(t words.Tokens) bool {
	if !t.IsNumber(0) || t.At(0) == "0" {
		return false
	}
	i := 1
	for counted.Has(t.At(i)) {
		i++
	}
	return failures.Has(t.At(i)) && (!t.IsWord(i+1) || counted.Has(t.At(i+1)) || sequels.Has(t.At(i+1)))
}

// worse returns the result that holds when a document gives both.
func worse(a, b Result) Result {
	if a == "" || a == b {
		return b
	}
	order := []Result{"", Pass, Conditional, Blocked, Unreadable, Fail}
	if slices.Index(order, a) > slices.Index(order, b) {
		return a
	}
	return b
}
