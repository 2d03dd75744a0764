package verdicts

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// A rank says how surely a label introduces the verdict. The highest in a document decides.
type rank uint8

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
