package verdicts

import (
	"slices"
	"strings"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

var (
	qaWords = words.NewSet("qa, quality assurance")
	qaNouns = words.NewSet("verdict, result, results, status, decision, outcome, review, report, sign off, signoff, gate, check, summary, verification, " +
		"assessment, retest, re test, recheck, re check, re review, test, final, agent verdict")
	counters = words.NewSet("attempt, round, iteration, cycle, try")
	// adjectives may stand before QA in any line.
	adjectives = words.NewSet("nexus, final, overall, independent, automated, auto, manual, visual, functional, technical, re, updated, update, revised, new, current, " +
		"latest, official, formal, round, attempt, of")
	// sentenceWords before QA show that the line talks about a verdict, and is not one.
	sentenceWords = words.NewSet(earlierPhrases, "the, a, an, your, his, her, their, its, this, that, i, we, you, it, if, when, once, until, unless, after, before, for, to, from, "+
		"with, without, about, of the, on, by, is, was, be, not, no, need, needs, needed, require, requires, required, await, awaiting, waiting, pending, "+
		"expect, expected, expecting, want, wanted, target, goal, desired, predicted, likely, proposed, suggested, draft, example, sample, template, e g, "+
		"post, write, say, says, said, reply, response, responding, request, requesting, address, addressing, addressed, addresses, fix, fixes, fixed, fixing, "+
		"ready, please, pre, self, fake, mock, parse, todo, quote, re:, →")
	// notReports after QA make a title that of some other text.
	notReports = words.NewSet("handoff, hand off, plan, checklist, instructions, template, request, requested, guide, guidelines, process, steps, needed, required, " +
		"feedback loop, feedback addressed, findings addressed, fixes, follow up, response, history")

	separators = words.NewSet(":, —, =, →, |")
)

// labelled reads a line that begins with a label from the options.
func (r *reader) labelled(l *line) statement {
	if len(r.verdictLabels) == 0 {
		return statement{}
	}
	for _, end := range l.labelEnds() {
		label := l.head[:end]
		for i := range label {
			if counters.Has(label.At(i)) && label.IsNumber(i+1) {
				label = label[:i]
				break
			}
		}
		if slices.Contains(r.verdictLabels, markdown.Fold(label.Key())) {
			return statement{rank: rankQA, said: l.after(end)}
		}
	}
	return statement{}
}

// labelEnds lists the places at which a label from the options may end.
func (l *line) labelEnds() []int {
	var ends []int
	for i := 1; i <= len(l.head); i++ {
		if l.isTitle() || separators.Has(l.head.At(i)) || i == l.labelEnd && l.Bold != "" {
			ends = append(ends, i)
		}
	}
	return ends
}

// after returns the text after the first n tokens, and after the separator that follows them.
func (l *line) after(n int) string {
	if separators.Has(l.head.At(n)) {
		n++
	}
	if n == 0 {
		return l.Text
	}
	return l.Text[l.head[n-1].End:]
}

// qaLabelled reads a line that begins with a label such as "QA Verdict", "Final QA (round 2)" or "QA report".
func qaLabelled(l *line) statement {
	t := l.head
	at := qaWords.Index(t)
	if at < 0 || l.Cells != nil && int(t[at].Start) >= len(l.Cells[0]) || at > l.labelEnd && retellsWork(l) {
		return statement{}
	}
	before := t[:at]
	named := slices.DeleteFunc(slices.Clone(before), func(t words.Token) bool { return !t.Word || adjectives.Has(t.Text) || hasDigit(t) })
	setOff := l.isTitle() && separators.Has(t.At(at-1)) && t.At(at-1) != words.Arrow && !earlier.In(before) && !sentenceWords.Begins(before.FromWord()[max(0, len(before.FromWord())-2):])
	if !setOff && (sentenceWords.In(before) || len(named) > 3 || !l.isTitle() && (hasMark(before, ".") || hasMark(before, ","))) {
		return statement{}
	}
	s := statement{rank: rankQA}
	end, noun := qaLabelEnd(t, at+qaWords.Match(t[at:]))
	s.promises = noun == "verdict"
	if s.promises && (t.At(end) == "for" || t.At(end) == "on") {
		if colon := slices.IndexFunc(t[end:], func(t words.Token) bool { return t.Text == ":" }); colon > 0 {
			end += colon
		} else if l.isTitle() {
			end++
		}
	}
	s.said = l.after(end)
	if notReports.Begins(t[end:]) {
		return statement{}
	}
	if !separators.Has(t.At(end)) && end != l.labelEnd {
		// With no separator, only a title or capitals set a verdict apart from a sentence.
		rest := t[end:].FromWord()
		known := verdictWords.read(split(s.said))
		shouts := len(rest) > 0 && rest[0].Upper && known.result != "" && !known.loose && !t.IsWord(end+1)
		if !l.isTitle() && (len(named) > 0 || !shouts && !announcesFailure(l, end)) {
			return statement{}
		}
	} else if end == len(t) && !l.isTitle() && !s.promises {
		return statement{}
	}
	switch numbered := l.Ordered || len(before) > 0 && t.IsNumber(0) && (t.At(1) == "." || t.At(1) == ")" || t.IsNumber(1)) && len(t[0].Text) <= 2; {
	case numbered && resultInTitle(t).result != "":
		s.template = true
	case l.Item && counters.In(before):
		return statement{} // one of a list of rounds
	case len(named) > 0 && !l.isTitle() && (!s.promises || hasMark(before, ":")):
		s.hint = "other words stand before its label"
	}
	return s
}

// qaLabelEnd passes over the words that may follow QA in a label, and returns the last noun among them.
func qaLabelEnd(t words.Tokens, i int) (end int, noun string) {
	for {
		switch rest := t[i:]; {
		case qaNouns.Begins(rest):
			if i += qaNouns.Match(rest); noun != "verdict" {
				noun = t.At(i - 1)
			}
		case counters.Begins(rest) && rest.IsNumber(1):
			i += 2
		case rest.At(0) == "#" && rest.IsNumber(1), (rest.At(0) == "of" || rest.At(0) == "/") && t.IsNumber(i-1) && rest.IsNumber(1):
			i += 2
		case rest.At(0) == "]":
			i++
		case rest.At(0) == "(" && hasMark(rest, ")") && verdictWords.read(rest).result == "" && !sentenceWords.Begins(rest[1:]):
			i += 1 + slices.IndexFunc(rest, func(t words.Token) bool { return t.Text == ")" })
		default:
			return i, noun
		}
	}
}

var plainLabels = map[string]rank{
	"verdict": rankVerdict, "review verdict": rankVerdict, "test verdict": rankVerdict,
	"result": rankResult, "decision": rankResult, "outcome": rankResult, "gate": rankResult, "gate decision": rankResult, "gate status": rankResult,
	"status": rankStatus, "recommendation": rankDetail, "conclusion": rankDetail,
}

// plainLabelled reads a line such as "Verdict: PASS", which is a verdict only in a text that is known to be QA's.
func plainLabelled(l *line) statement {
	label := l.unnumberedLabel()
	overall := false
	for _, adjective := range [...]string{"final ", "overall ", "updated ", "revised "} {
		if rest, ok := strings.CutPrefix(label, adjective); ok {
			label, overall = rest, true
		}
	}
	s := statement{rank: plainLabels[label], said: l.value, promises: label == "verdict"}
	if label == "overall" || overall && s.rank > rankDetail {
		s.rank = rankOverall
	}
	if s.rank == 0 || sentenceWords.In(l.head[:min(l.labelEnd, 4)]) && l.Cells == nil {
		return statement{}
	}
	return s
}

// saysQA reports whether the line is the title of a QA report. A text's first line may be one without being a heading.
func saysQA(l *line, first bool) bool {
	at := qaWords.Index(l.head)
	if at < 0 || l.past || l.isEntry() || notReports.In(l.head[at:min(len(l.head), at+3)]) {
		return false
	}
	before := l.head[:at]
	if cut := slices.IndexFunc(before, func(t words.Token) bool { return t.Text == words.Dash || t.Text == ":" }); cut >= 0 && qaNouns.Begins(l.head[at+1:]) {
		before = before[cut:]
	}
	return !sentenceWords.In(before) && (l.isTitle() || first && len(l.head) < labelTokens/2 && at < 3 && qaNouns.Begins(l.head[at+1:]))
}

// hasUnknownLabel reports whether a line is like "QA Ergebnis: FAIL", a verdict in all but one word or mark.
func hasUnknownLabel(l *line) bool {
	t := l.head.FromWord()
	if t.At(0) != "qa" || !t.IsWord(1) || !t.Is(2, ":", ";") || l.past || l.isEntry() || l.isTitle() || !mayState(l) || notReports.Begins(t[1:]) || t.At(2) == ":" && qaNouns.Begins(t[1:]) {
		return false
	}
	o := verdictWords.read(t[3:])
	return (o.result == Pass || o.result == Fail) && !o.loose && t[3:].FromWord().IsWord(0) && t[3:].FromWord()[0].Upper
}
