// Package threshold holds a measured value against a threshold, both as people write them.
//
// Arithmetic is exact. Where a text can be read in several ways, there is an outcome only if all of them agree.
package threshold

import (
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// Outcome is the result of a comparison.
type Outcome int

// The outcomes.
const (
	Uncertain Outcome = iota
	Met
	Missed
)

// longest is the length of the longest text that is searched for a number.
const longest = 400

type relation int

const (
	unstated relation = iota
	exactly
	atLeast
	above
	atMost
	below
)

// relations are tried in order, so a phrase comes before any that it ends with.
var relations = []struct {
	relation      relation
	before, after []string
}{
	{atLeast, strings.Split(">=,at least,no less than,not less than,no fewer than,not below,not under,min,min.,minimum,minimum of,floor", ","), strings.Split("+,or more,or higher,or above,or greater,minimum,min", ",")},
	{atMost, strings.Split("<=,at most,no more than,not more than,no greater than,not above,not over,not exceed,up to,within,max,max.,maximum,maximum of,limit", ","), strings.Split("or less,or fewer,or lower,or below,or under,maximum,max", ",")},
	{above, strings.Split(">,above,over,more than,greater than,higher than", ","), nil},
	{below, strings.Split("<,under,below,less than,fewer than,lower than", ","), nil},
	{exactly, strings.Split("=,exactly,equals,equal to", ","), nil},
}

func (q quantity) relation() relation {
	before, after := strings.TrimRight(q.before, " :+"), strings.TrimLeft(q.after, " (")
	if before == "" && after == "" {
		return unstated
	}
	for _, r := range relations {
		for _, phrase := range r.before {
			if rest, ok := strings.CutSuffix(before, phrase); ok && (!inName(phrase[0]) || !inName(at(rest, len(rest)-1))) {
				return r.relation
			}
		}
	}
	for _, r := range relations[:2] {
		for _, phrase := range r.after {
			if rest, ok := strings.CutPrefix(after, phrase); ok && !inName(at(rest, 0)) {
				return r.relation
			}
		}
	}
	return unstated
}

// A Threshold is the range in which a value must lie.
type Threshold struct {
	quantity
	text     string
	relation relation
	// spelled marks one that is a word, such as "none". It says nothing about a value in other terms.
	spelled bool
}

var negations = words.NewSet("not, never, no, !, ≠, or equal")

// Parse reads a threshold such as "≥ 80%", "under 200 ms", "1–5" or a bare 0 or 100%.
func Parse(text string) (Threshold, error) {
	if len(text) > longest {
		return Threshold{}, errors.New("it is too long; write a direction and one number, such as >= 80%")
	}
	all, spelled := quantities(text), false
	if len(all) == 0 {
		all, spelled = quantities(inDigits(text)), true
	}
	if len(all) > 1 {
		all = slices.DeleteFunc(all, func(q quantity) bool { return q.inBrackets })
	}
	if len(all) != 1 {
		return Threshold{}, errors.New("it needs exactly one number or range, such as >= 80% or 100-200 ms")
	}
	t := Threshold{all[0], text, all[0].relation(), spelled}
	if t.relation == unstated && (t.upTo != nil || t.number.Sign() == 0 || t.isWhole()) {
		t.relation = exactly
	}
	negated := t.relation != atLeast && t.relation != atMost && negations.In(words.Split(t.before, longest))
	if t.relation == unstated || negated || t.upTo != nil && t.upTo.Cmp(t.number) < 0 {
		return Threshold{}, errors.New("it does not say which way is better; begin with >=, >, <=, < or =")
	}
	return t, nil
}

var passing = words.NewSet("pass, passes, passed, passing, green, met")

// inDigits writes "zero", "none" or "all pass" as a number. It gives "" for other words.
func inDigits(text string) string {
	switch t := words.Split(text, longest).FromWord(); {
	case t.Is(0, "zero", "none") && !t.Is(1, "set", "given", "defined", "specified", "required"):
		return "0" + text[t[0].End:]
	case t.At(0) == "all" && (len(t) == 1 || passing.In(t)):
		return "100%"
	}
	return ""
}

// WantsAll reports whether the threshold is 100%, so that a single failure misses it.
func (t Threshold) WantsAll() bool {
	return t.isWhole() && t.upTo == nil && (t.relation == exactly || t.relation == atLeast)
}

// isWhole reports whether the quantity is 100%, or a fraction such as 28/28.
func (q quantity) isWhole() bool {
	return q.unit.dimension == percent && q.number.Cmp(hundred) == 0 || q.outOf != nil && q.outOf.Cmp(q.number) == 0
}

var hundred = big.NewRat(100, 1)

// Compare holds a measured value against the threshold.
func (t Threshold) Compare(value string) Outcome {
	return t.compareAny(value, func(quantity) bool { return true })
}

var (
	changes  = words.NewSet("up, down, by, was, from, previously, baseline, target, threshold, limit, +, dropped, rose, gained, lost")
	trailing = words.NewSet("faster, slower, more, less, higher, lower, better, worse, above, below, over main, margin, headroom, improvement, increase, decrease, drop")
	findings = words.NewSet("found, open, remain, remaining, left, error, errors, failure, failures, failed, failing, violation, violations")
)

// CompareProse is Compare for evidence, in which a number may be about something else. Name is what is measured.
func (t Threshold) CompareProse(evidence, name string) Outcome {
	subject := words.Split(name+" "+t.after, longest)
	return t.compareAny(evidence, func(q quantity) bool {
		before, after := words.Split(q.before, longest), words.Split(q.after, longest).Clause()
		after = after[:min(len(after), 3)]
		switch {
		case changes.Has(before.At(len(before) - 1)), before.At(len(before)-1) == "+", trailing.Begins(after):
			return false
		case q.unit.dimension == duration && isLengthOfRun(before, after, subject):
			return false
		case q.outOf != nil:
			return t.relation != below && t.relation != atMost && !findings.In(after)
		case q.unit.dimension != count:
			return q.unit.dimension == t.unit.dimension
		}
		alone := len(after) == 0 && (len(before) == 0 || before.Is(len(before)-1, "=", ":", "(", words.Dash))
		counted := findings.In(after) && t.relation != atLeast && t.relation != above || q.number.Sign() == 0 && t.number.Sign() == 0
		last := before[max(0, len(before)-1):]
		return alone || t.unit.dimension == count && t.outOf == nil && (counted || shareWord(after, subject) || len(after) == 0 && shareWord(last, subject))
	})
}

var runs = words.NewSet("run, runs, soak, test, tests, window, benchmark, session")

// isLengthOfRun reports whether a duration between these words says how long something else was measured, as in
// "the 10 min soak test" and "a run of 5 min".
func isLengthOfRun(before, after, subject words.Tokens) bool {
	if before.Is(len(before)-1, "of", "for", "over") {
		before = before[:len(before)-1]
	}
	run := before[max(0, len(before)-1):]
	if i := runs.Index(after); i == 0 || i == 1 && !after.Is(0, "in", "on", "per", "for", "at", "under", "across", "over", "during", "by", "from") {
		run = after[:i+1]
	}
	return runs.In(run) && !shareWord(run, subject)
}

func shareWord(a, b words.Tokens) bool {
	stem := func(t words.Token) string { return strings.TrimRight(t.Text, "iesy") }
	return slices.ContainsFunc(a, func(x words.Token) bool {
		return len(x.Text) > 2 && x.Word && slices.ContainsFunc(b, func(y words.Token) bool { return stem(x) == stem(y) })
	})
}

// compareAny is compareOne, mindful that beside a decimal comma 1,250 and 1.250 may each mean the other.
func (t Threshold) compareAny(text string, relevant func(quantity) bool) Outcome {
	if len(text) > longest {
		return Uncertain
	}
	outcome := t.compareOne(text, relevant)
	// What looks like one in the value may be a list, as in "shards 1,2", so it excuses no miss.
	if hasDecimalComma(t.text) || outcome == Met && hasDecimalComma(text) {
		if other, err := Parse(otherWay(t.text)); err != nil || other.compareOne(otherWay(text), relevant) != outcome {
			return Uncertain
		}
	}
	return outcome
}

// compareOne compares the one number of text that is in the threshold's terms, if there is just one.
func (t Threshold) compareOne(text string, relevant func(quantity) bool) Outcome {
	all := quantities(text)
	several := len(all) > 1
	all = prefer(all, func(q quantity) bool { return t.unit.dimension != count && q.unit.dimension == t.unit.dimension })
	all = prefer(all, func(q quantity) bool { return !q.inBrackets })
	if len(all) != 1 || !relevant(all[0]) || several && all[0].unit.dimension != t.unit.dimension && all[0].outOf == nil {
		return Uncertain
	}
	value := all[0]
	outcome := Uncertain
	for i, reading := range t.readings(value) {
		if next := reading.compare(); i == 0 {
			outcome = next
		} else if next != outcome {
			return Uncertain
		}
	}
	return outcome
}

// prefer keeps the quantities that are wanted, unless none is.
func prefer(all []quantity, wanted func(quantity) bool) []quantity {
	if !slices.ContainsFunc(all, wanted) {
		return all
	}
	return slices.DeleteFunc(all, func(q quantity) bool { return !wanted(q) })
}
