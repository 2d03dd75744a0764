package verdicts

import (
	"strings"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

const earlierPhrases = "previous, previously, prior, earlier, last, old, older, original, initial, former, superseded, stale, outdated, past"

var (
	earlier     = words.NewSet(earlierPhrases)
	rounds      = words.NewSet("verdict, verdicts, round, rounds, attempt, attempts, run, runs, result, results, review, reviews, report, reports, qa, comment, gate, time")
	history     = words.NewSet("history, timeline, changelog, change log, superseded, archived, for reference, example, examples, example output, example verdict, template, sample output")
	remarkWords = words.NewSet("findings, finding, issues, feedback, failures, defects, blockers, comments")
	// quoting ends a lead-in whose next lines are somebody else's words, or words that are yet to be said.
	quoting = words.NewSet("example, e g, for instance, template, this format, following format, such as, like this, like so, said, says, wrote, posted, reported, quote, quoting, " +
		"reply with, respond with, comment with, answer with, post, " +
		"should say, should be, would be, will be, must be, expect, hoping for, waiting for, wait for, will say, would say")
	supposing = words.NewSet("if, once, when, until, example, for example")
	// unfinished ends a line whose sentence goes on in the next.
	unfinished = words.NewSet("the, a, an, post, posts, posted, say, says, said, write, writes, be, is, was, with, as, of, for, to, get, gets, got, not, no, until, if, once, when")
)

// placeInSections links each line to the heading or lead-in above it, and marks what only retells the past.
func placeInSections(lines []*line) {
	var open []*line
	for i, l := range lines {
		for len(open) > 0 && !holds(open[len(open)-1], l, lines[i-1]) {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			l.section = open[len(open)-1]
		}
		for s := l.section; s != nil && !l.past; s = s.section {
			l.past = s.retells(l)
		}
		if (l.Heading > 0 || l.Summary || l.isLeadIn()) && len(open) < 2*markdown.MaxNesting {
			open, l.retold = append(open, l), retellingOf(l)
		}
	}
}

// holds reports whether the section that owner opens goes on to l, given that it holds the line before.
func holds(owner, l, before *line) bool {
	switch {
	case owner.Summary:
		return l.Folded > owner.Folded || l.Folded == owner.Folded && !l.Summary && l.Folded > 0
	case l.Folded < owner.Folded:
		return false
	case owner.Heading > 0:
		return l.Heading == 0 || l.Heading > owner.Heading || l.Folded > owner.Folded
	case owner.Item:
		return l.Depth > owner.Depth
	case before == owner:
		return !l.isLeadIn() && l.Heading == 0 && (owner.code == "" || l.isEntry()) || quotes(owner, l)
	}
	return l.Heading == 0 && (l.Depth > owner.Depth || l.Cells != nil || l.Continues && !l.isField())
}

// quotes reports whether a lead-in announces l, which directly follows it, as words that are not the author's own verdict.
func quotes(leadIn, l *line) bool {
	if l.Number > leadIn.Number+2 || l.Item || !strings.HasSuffix(leadIn.Text, ":") || leadIn.code != "" {
		return false
	}
	t := split(leadIn.Text)
	return supposing.Begins(t) || quoting.In(t[max(0, len(t)-4):])
}

// A retelling says which lines of a section are history or an example.
type retelling uint8

const (
	retellsNothing retelling = iota
	// retellsFindings is for earlier findings. One whose box is still open stands in this round too.
	retellsFindings
	retellsAll
)

// retells reports whether the section that l opens holds inner as history or as an example.
func (l *line) retells(inner *line) bool {
	return l.retold == retellsAll || l.retold == retellsFindings && inner.isEntry() && inner.Box != markdown.Unticked ||
		l.Heading == 0 && !l.Summary && quotes(l, inner)
}

// retellingOf reads the title of a section.
func retellingOf(s *line) retelling {
	title := s.head
	if s.Heading > 0 || s.Summary {
		// The subject of a title may be anything, as in "QA Verdict: order history".
		title = title[:s.labelEnd]
		if qaWords.In(title) && !earlier.In(title) && !history.Has(title[qaWords.Index(title)+1:].Key()) {
			return retellsNothing
		}
	}
	when := earlier.Index(title)
	switch last := len(title.Clause()) - 1; {
	case when >= 0 && rounds.In(title[when:min(len(title), when+3)]),
		history.Has(title.Key()), history.Has(title.At(last)) && (rounds.In(title) || failures.In(title)):
		return retellsAll
	case when >= 0 && when < 3 && remarkWords.In(title):
		return retellsFindings
	}
	return retellsNothing
}
