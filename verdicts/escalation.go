package verdicts

import (
	"strings"

	"github.com/qaloop/qaloop/verdicts/internal/words"
)

var (
	escalationTitles = words.NewSet("escalation report")
	rootCauseLabels  = words.NewSet("root cause, root cause analysis, root causes")
)

func isEscalationTitle(l *line) bool {
	at := escalationTitles.Index(l.head)
	return at >= 0 && at < 4 && l.isTitle() && !l.past && !sentenceWords.In(l.head[:at]) && !l.head.IsNumber(0)
}

// readEscalation reports whether the lines, of which the first is the title, are an escalation report.
func (r *reader) readEscalation(lines []*line) bool {
	if _, task := field(lines, taskLabels); isPlaceholder(task) {
		return true // a template, whose lines are nothing else either
	}
	cause, _ := entries(lines, rootCauseLabels)
	r.add(Document{
		Kind: KindEscalation, Line: lines[0].Number, Attempt: readAttempt(lines),
		Task: fieldValue(lines, taskLabels), TaskID: fieldValue(lines, taskIDLabels), Role: fieldValue(lines, roleLabels),
		RootCause: keep(strings.Join(cause, " ")),
	}, lines, len(r.report.Diagnostics))
	return true
}
