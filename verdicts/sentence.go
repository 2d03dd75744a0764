package verdicts

import (
	"regexp"
	"slices"
	"strings"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// announcesFailure reports whether the tokens from i, which follow a QA label with no separator, say that QA failed:
// "QA FAILED at 9f3c2ab" and "QA failed: no lockout" do, whereas "QA failed on staging once" is a story.
func announcesFailure(l *line, i int) bool {
	t := l.head[i:]
	result, n := verdictWords.phrase(t)
	if result != Fail || l.Text[t[0].Start-1] != ' ' || denies(t[n:].FromWord()) || t.At(n) == ":" && t.At(n+1) == "0" {
		return false
	}
	if t[0].Upper {
		return endsResult(t[n:])
	}
	return !l.Item && t.Is(0, "failed", "rejected") && (t.Is(1, "", ":", ".", "!", words.Dash) || t.Is(1, "at", "on", "@") && isHash(t.At(2)))
}

// endsResult reports whether the tokens after a result leave it standing by itself.
func endsResult(tail words.Tokens) bool { return !tail.IsWord(0) || sequels.Begins(tail) }

// qaSentence matches the end of a sentence, where the next begins with QA.
var qaSentence = regexp.MustCompile(`(?:[.!?] |。 ?)([^\w"'“‘(]{0,4}(?i:final |overall )?(?:QA|qa)\b)`)

// laterSentence reads a verdict that begins a later sentence of a line, as in "Done testing. QA Verdict: FAIL".
func (r *reader) laterSentence(l *line) statement {
	if !strings.Contains(l.Text, "QA") && !strings.Contains(l.Text, "qa") || l.Cells != nil || l.Box != markdown.NoBox || retellsWork(l) ||
		slices.ContainsFunc(l.Code, func(code string) bool { return qaWords.In(split(code)) }) {
		return statement{}
	}
	var found statement
	for _, at := range qaSentence.FindAllStringSubmatchIndex(l.Text, labelTokens) {
		if before := l.Text[:at[2]]; strings.HasSuffix(before, "e.g. ") || strings.HasSuffix(before, "i.e. ") {
			continue
		}
		sentence := newLine(&markdown.Line{Text: l.Text[at[2]:]}, &r.sentences)
		s := qaLabelled(&sentence)
		said := split(s.said)
		_, n := verdictWords.phrase(said.FromWord())
		if s.outcome = verdictWords.read(said); s.loose || !endsResult(said.FromWord()[n:]) {
			continue
		}
		switch s.line, s.hint = l, "other words stand before its label"; {
		case s.result == Fail:
			return s
		case s.result == Pass && s.promises:
			found = s
		}
	}
	return found
}

// retellsWork reports whether the line is a part of a finding, whose words are about the work and not about the review.
func retellsWork(l *line) bool {
	return l.part == expectedPart || l.part == actualPart || l.part == fixPart || l.part == filesPart || isNumberedFinding(l)
}
