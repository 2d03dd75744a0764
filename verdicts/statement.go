package verdicts

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// A rank says how surely a label introduces the verdict. The highest in a document decides.
type rank int

const (
	// rankDetail is the result of one part of a report.
	rankDetail rank = iota + 1
	rankStatus
	rankResult
	rankVerdict
	rankOverall
	// rankQA needs no title: "QA Verdict:", or a label from the options.
	rankQA
)

// A statement is a line that gives a verdict's result, or promises to.
type statement struct {
	*line
	outcome
	rank rank
	// promises marks a label after which an unknown result is a fault, such as "QA Verdict".
	promises bool
	// said is the text after the label, and subject the part of it that names the work.
	said, subject string
	// word is the result, if it is one that the options declare.
	word string
	// hint says why a pass was not taken, if the author may have meant it.
	hint string
}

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

// readStatement returns what the line at i says of a verdict. Its rank is 0 if it says nothing.
func (r *reader) readStatement(i int) statement {
	s := r.readLabelled(i)
	if s.result == "" && !s.template {
		if later := r.laterSentence(r.lines[i]); later.rank != 0 {
			return later
		}
	}
	return s
}

// readLabelled reads the line at i by the label that it begins with.
func (r *reader) readLabelled(i int) statement {
	l := r.lines[i]
	if l.label == "" && r.verdictLabels == nil && !qaWords.In(l.head) || !mayState(l) {
		return statement{}
	}
	s := r.labelled(l)
	if s.rank == 0 {
		s = qaLabelled(l)
	}
	if s.rank == 0 {
		s = plainLabelled(l)
	}
	if s.rank == 0 {
		return s
	}
	s.line = l
	if s.said = strings.TrimSpace(s.said); !s.template {
		s.readValue()
	}
	if s.promises && s.result == "" {
		r.readDeclaredWord(&s)
	}
	if s.rank == rankQA && !s.promises && !l.isTitle() {
		// After a bare "QA:" anything may follow, as in "qa: pass, failure and retry checklists".
		s.loose = (s.loose || !standsAlone(s.said)) && split(s.said).FromWord().At(0) != "failed"
	}
	next := r.lines[i+1:]
	if s.result == "" && !s.template && len(split(s.said).FromWord()) == 0 {
		s.outcome, next = resultBelow(next)
	}
	if s.result == Pass && len(next) > 0 && takesBack(next[0]) {
		s.result = Conditional
	}
	if s.result == Pass && r.lines[len(r.lines)-len(next)-1].Alert {
		// Alerts also hold tips on what to post.
		if s.rank < rankVerdict {
			s.rank = rankDetail
		} else {
			s.hint = "it stands inside an alert"
		}
	}
	if i > 0 && l.Continues && !l.isEntry() && isUnfinished(r.lines[i-1]) {
		return statement{}
	}
	return s
}

// mayState is false for a box to tick, a mention in code or quotation marks, and a row that is no field.
func mayState(l *line) bool {
	if l.Cells != nil {
		return l.label != "" && (!l.Header || columnOf(l.value) == otherColumn || verdictWords.read(split(l.value)).result != "")
	}
	first, _ := utf8.DecodeRuneInString(l.Text)
	return l.Box == markdown.NoBox && (l.isTitle() || !l.StartsInCode && !isQuote(first))
}

func (r *reader) readDeclaredWord(s *statement) {
	said := split(s.said).FromWord().Clause().Key()
	for _, word := range r.options.VerdictWords {
		if said != "" && said == split(word).Key() && isPrintable(word) {
			s.outcome, s.word, s.subject = outcome{result: Blocked}, strings.ToLower(word), ""
		}
	}
}

// isPrintable keeps a caller's word out of a report unless it is plain text, as all else there is.
func isPrintable(word string) bool {
	return utf8.ValidString(word) && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsPrint(r) })
}

// standsAlone reports whether a result is set apart from the words after it, by capitals or by a mark.
func standsAlone(said string) bool {
	t := split(said).FromWord()
	result, n := verdictWords.phrase(t)
	return n == 0 || t[0].Upper || t.At(n) != "," && (!t.IsWord(n) || result != Pass || t.At(n) == "with" || t.At(n) == "at")
}

func isUnfinished(l *line) bool {
	last := l.Text[strings.LastIndexByte(l.Text, ' ')+1:]
	return !l.isField() && unfinished.Has(last)
}

var laterConditions = words.NewSet("provided, assuming, subject to, as long as, contingent, conditional on, on condition, only if, pending, except, unless, but only, do not merge")

// takesBack reports whether the line after a pass puts a condition on it.
func takesBack(l *line) bool {
	t := l.head.FromWord()
	if len(t) == 0 || l.isEntry() || l.isField() && isNothing(l.value) && l.value != "" || t.At(2) == "0" {
		return false
	}
	runsOn := unicode.IsLower(rune(l.Text[t[0].Start])) && !l.isField()
	return laterConditions.Begins(t) || runsOn && qualifiers.Begins(t) && !harmless.Begins(t)
}

// resultBelow reads a result that stands alone beneath its label, and returns the lines after it.
func resultBelow(lines []*line) (outcome, []*line) {
	for len(lines) > 0 && lines[0].Box == markdown.Unticked && verdictWords.read(lines[0].head).result != "" {
		if lines = lines[1:]; len(lines) == 0 || lines[0].Box == markdown.NoBox {
			return outcome{template: true}, nil
		}
	}
	if len(lines) == 0 || len(lines[0].Cells) > 1 {
		return outcome{}, nil
	}
	first := lines[0]
	o := verdictWords.read(split(first.Text))
	switch {
	case isPlaceholder(first.Text) && o.result == "":
		return outcome{template: true}, nil
	case o.loose, first.isField() && split(first.value).IsNumber(0), first.Item && first.value != "" && len(lines) > 1 && lines[1].Item:
		return outcome{}, nil // a tally, or the first of a list of checks
	case first.Item && first.Box == markdown.NoBox && len(lines) > 1 && lines[1].Item && verdictWords.read(lines[1].head).result != "":
		return outcome{template: true}, nil
	}
	return o, lines[1:]
}

// readValue reads the result at the start of what was said, or else after a subject.
func (s *statement) readValue() {
	t := split(s.said)
	if s.outcome = verdictWords.read(t); s.template || s.result != "" && !s.loose {
		return
	}
	if isPlaceholder(s.said) {
		s.template = true
		return
	}
	s.subject = s.said
	if s.rank != rankQA || !s.promises && !s.isTitle() {
		return
	}
	for i := 1; i < min(len(t), 2*labelTokens); i++ {
		if !separators.Has(t.At(i-1)) && t.At(i-1) != "(" && t.At(i-1) != "[" && t.At(i-1) != words.Tick && t.At(i) != words.Cross {
			continue
		}
		o := verdictWords.read(t[i:])
		if o.result == Pass && (earlier.In(t[:i]) || conditions.In(t[:i]) || hedges.In(t[:i]) || negations.In(t[:i]) || failures.In(t[:i]) && t[failures.Index(t)].Upper) {
			continue
		}
		if o.template || o.result != "" && !o.loose {
			s.outcome, s.subject = o, s.said[:t[i-1].End]
			if !t[i-1].Word {
				s.subject = s.said[:t[i-1].Start]
			}
			return
		}
	}
	if s.result == "" && s.promises && verdictWords.reportsFailure(t.FromWord(), true) {
		s.outcome = outcome{result: Fail, loose: true}
	}
}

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
