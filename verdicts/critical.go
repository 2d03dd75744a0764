package verdicts

import (
	"cmp"
	"slices"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

var (
	noFinding = words.NewSet("no, none, 0, zero, nothing, n/a")
	closed    = words.NewSet("fixed, resolved, closed, addressed, cleared, withdrawn, ✓")
	stillOpen = words.NewSet("not, be, partially, partly, never")
)

// openCritical returns the line of a critical finding that nothing marks as fixed, or nil.
func openCritical(lines []*line) *line {
	isClosed := func(l *line) bool {
		t := split(l.Text)
		at := closed.Index(t)
		return l.Box == markdown.Ticked || at >= 0 && !stillOpen.Has(t.At(at-1))
	}
	findings := readFindings(lines, nil)
	for i, f := range findings {
		if f.Severity != Critical || saysNoneFound(cmp.Or(f.Title, f.Actual)) {
			continue
		}
		own := lines[min(firstFrom(lines, f.Line), len(lines)-1):]
		if i+1 < len(findings) {
			own = own[:max(1, firstFrom(own, findings[i+1].Line))]
		}
		if end := slices.IndexFunc(own[1:], func(l *line) bool {
			return l.Heading > 0 || qaWords.Begins(l.head) || l.labelRank > rankStatus
		}); end >= 0 {
			own = own[:1+end]
		}
		if !own[0].isAside() && !own[0].under(closed) && !slices.ContainsFunc(own, isClosed) {
			return own[0]
		}
	}
	return nil
}

// saysNoneFound tells "No issues" and "none found" from "No lockout".
func saysNoneFound(text string) bool {
	t := split(text).FromWord()
	return noFinding.Begins(t) && (t.At(0) != "no" || findingSections.In(t) || findingNouns.In(t))
}
