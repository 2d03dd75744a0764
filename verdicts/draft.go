package verdicts

import (
	"slices"

	"github.com/qaloop/qaloop/internal/markdown"
	"github.com/qaloop/qaloop/verdicts/internal/words"
)

// A draft is a run of lines that may be a verdict, or a part of one.
type draft struct {
	lines      []*line
	statements []*statement
	checks     []check
	// opener is the title or QA label that shows the lines to be QA's.
	opener       *line
	task, taskID string
	// titled means that the task is the subject of a title, not a field.
	titled bool
	// decided means that a statement gives a result.
	decided bool
}

var (
	taskLabels   = words.NewSet("task, task description, task name, task title")
	taskIDLabels = words.NewSet("task id, task number")
	testerLabels = words.NewSet("qa agent, qa tester, qa engineer, qa reviewer")
	roleLabels   = words.NewSet("reviewer, qa agent, qa tester, qa engineer, qa reviewer, reviewed by, tester, from")
)

// draftVerdicts cuts the text before every title, QA label and further task.
func (r *reader) draftVerdicts() []*draft {
	d := &draft{}
	drafts := []*draft{d}
	inside := false // whether a verdict has begun within another document
	for i, l := range r.lines {
		s := r.statements[i]
		if inside = inside && l.claim != ""; l.claim != "" && !inside {
			if inside = s.breaksInto(l.claim); !inside && !d.awaits(s) {
				continue
			}
		}
		opens := !l.past && (s.rank == rankQA && (s.result != "" && !s.loose || s.promises || s.isTitle() && !qaWords.In(s.head)) || saysQA(l, i == 0))
		isTask := !l.past && l.value != "" && (taskLabels.Has(l.label) && d.task != "" && !d.titled || taskIDLabels.Has(l.label) && d.taskID != "")
		if opens && d.opener != nil || isTask && d.decided {
			next := &draft{}
			if !opens {
				next.opener = l
			}
			d, drafts = next, push(drafts, next)
		}
		if opens && d.opener == nil {
			d.opener = l
		}
		d.add(l, s)
	}
	return drafts
}

// breaksInto reports whether a statement within another document is a verdict, and not a mention of one.
func (s *statement) breaksInto(kind Kind) bool {
	if s.rank != rankQA || s.result == "" || kind == KindEscalation {
		return false
	}
	return !s.isEntry() || kind != KindGate && s.result == Fail
}

// awaits reports whether a "Verdict:" line within another document may be the one that this draft still lacks.
func (d *draft) awaits(s *statement) bool {
	return (s.rank == rankVerdict || s.rank == rankOverall) && !d.decided && (d.opener != nil || s.claim == KindHandoff || s.word != "")
}

func (d *draft) add(l *line, s *statement) {
	d.lines = push(d.lines, l)
	if s.rank != 0 {
		d.statements = append(d.statements, s)
	}
	if l.past {
		return
	}
	d.decided = d.decided || s.template || s.result != "" && !s.loose
	switch {
	case l.value == "" || l.Header && columnOf(l.value) != otherColumn:
	case taskLabels.Has(l.label) && (d.task == "" || d.titled):
		d.task, d.titled = l.value, false
	case taskIDLabels.Has(l.label) && d.taskID == "":
		d.taskID = l.value
	}
	if s.rank == rankQA && s.promises && d.task == "" {
		d.task = taskInSubject(s.subject)
		d.titled = d.task != ""
	}
}

// rivals reports whether two drafts name different tasks.
func rivals(a, b *draft) bool {
	if a.taskID != "" && b.taskID != "" {
		return markdown.Fold(a.taskID) != markdown.Fold(b.taskID)
	}
	return a.task != "" && b.task != "" && markdown.Fold(a.task) != markdown.Fold(b.task)
}

// mergeDrafts joins each title to its result, and each result to its repeats.
func mergeDrafts(drafts []*draft) []*draft {
	merged := drafts[:1]
	for i, d := range drafts[1:] {
		last := merged[len(merged)-1]
		leads := !d.decided && i+2 < len(drafts) && !rivals(d, drafts[i+2]) && rivals(last, drafts[i+2])
		renames := !last.decided && last.titled && !d.titled
		aside := !d.decided && !d.promises() && (i+2 == len(drafts) || rivals(d, drafts[i+2]))
		if last.decided && leads || rivals(last, d) && !renames && !aside {
			merged = append(merged, d)
			continue
		}
		last.lines, last.statements = append(last.lines, d.lines...), append(last.statements, d.statements...)
		if d.task != "" && (last.task == "" || renames) {
			last.task, last.titled = d.task, d.titled
		}
		if last.taskID == "" {
			last.taskID = d.taskID
		}
		last.decided = last.decided || d.decided
	}
	return merged
}

func (d *draft) promises() bool {
	return slices.ContainsFunc(d.statements, func(s *statement) bool { return s.promises && !s.past })
}
